"""Evidence that a mean is above 0, from betting on each run (Waudby-Smith and Ramdas, 2024).

A gambler starts with 1, and stakes a fixed share of their wealth on each run. If the mean is 0 or
less the game is fair at best, so the wealth ever reaches 1 / a with a chance of at most a (Ville's
inequality). That holds however often the runs are looked at, and whatever their upper tail.
"""

import numpy as np
from scipy.special import logsumexp

from greedybounds.core.arrays import Array

# The best share is unknown, so the wealth is divided among these. Much of it goes to staking all,
# which suits a blatant excess, and to staking nothing, so that a fair game loses little.
_STAKES = np.r_[0.0, 0.5 ** np.arange(12, 0, -1), 0.999]
_WEIGHTS = np.r_[0.25, np.full(12, 0.4 / 12), 0.35]


def log_wealth(gains: Array, largest_loss: float) -> float:
    """Return the log of the wealth. No run may lose more than ``largest_loss``."""
    returns = np.clip(gains / largest_loss, -1, 1e300)
    by_stake = np.log1p(np.multiply.outer(_STAKES, returns)).sum(axis=1)
    return float(logsumexp(by_stake, b=_WEIGHTS))
