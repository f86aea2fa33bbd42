"""The simple rates that theorists write, and how likely each is before any data is seen.

Judging growth, naming the rate in a table and proposing a repair all take their models from here.
Each prior is a weight beside 1, which is that of a whole or half power with no log.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from greedybounds.core.arrays import Array


class Rate(NamedTuple):
    """x^power (log x)^log_power, where x grows toward the limit. Rates compare as tuples do."""

    power: float
    log_power: float


_SIZES = [Fraction(text) for text in ("1/4", "1/3", "1/2", "2/3", "3/4", "1", "3/2", "2")]
POWERS = sorted([Fraction(0), *_SIZES, *(-size for size in _SIZES), Fraction(3)])
LOG_POWERS = (Fraction(0), Fraction(1, 2), Fraction(1), Fraction(2))
LOG_LOG = 0.001  # as a power of the log, it stands for log log x, which is slower than any
# The powers of a log that a bound "up to log factors" may hide.
HIDDEN_LOG_POWERS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0)
PRIOR_BY_DENOMINATOR = {1: 1.0, 2: 1.0, 3: 0.29, 4: 0.22, 5: 0.105, 6: 0.105, 8: 0.064, 10: 0.064}
# By how much a lower-order term's exponent is lower. Under a ratio that rises, a gap below 1/4
# could not be told from a logarithm. A ratio that falls may hide any gap.
PRIOR_BY_RISING_GAP = {1 / 4: 0.02, 1 / 3: 0.05, 1 / 2: 0.2, 1.0: 0.15, 2.0: 0.05}
PRIOR_BY_FALLING_GAP = {1 / 6: 0.03, 1 / 3: 0.07, 1 / 2: 0.2, 1.0: 0.15, 2.0: 0.05}


@dataclass(frozen=True)
class Priors:
    """They were set on the tuning sets in scripts/statements."""

    log: float = 0.22  # for each whole power of a log factor
    added_constant: float = 0.1  # the measurement is a constant plus a power, as regret often is
    mistake: float = 0.27  # multiplies the prior of any part that differs from the stated rate
    wrong_power: float = 0.7  # the ratio to the stated rate goes as some power
    typical_power: float = 0.4  # the scale of a Cauchy prior on that power
    needless_log: float = 0.5  # the stated rate has a log that the measurement lacks
    slow_plateau: float = 0.003  # the ratio nears its limit like a slowly converging series
    slight_growth: float = 0.01  # as that of log log x, or of a power that mimics the stated log
    # Weights at or above 1 mark rivals that a pass must rule out, since on a short range they
    # look just like the stated rate.
    look_alike: float = 3.0


PRIORS = Priors()


def prior_of_log(power: float) -> float:
    """Return the prior of (log x)^power. A half power is half as likely as the next whole one."""
    whole = math.ceil(abs(power))
    return PRIORS.log**whole * (1.0 if whole == abs(power) else 0.5)


def penalty(prior: Array | float) -> Array:
    """Return a prior on the scale of a sum of squared standard errors."""
    return np.asarray(-2 * np.log(prior))


def penalty_of_powers(powers: Array) -> Array:
    """Return the penalty of each power, by its denominator."""
    fits = [np.isclose(powers * each, np.round(powers * each)) for each in PRIOR_BY_DENOMINATOR]
    return penalty(np.select(fits, list(PRIOR_BY_DENOMINATOR.values()), 1.0))
