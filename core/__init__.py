"""The bandit: norms, estimators, both algorithms, adversaries and the simulator."""

from typing import TYPE_CHECKING

import lazy_loader

# `core.loops` loads on first use, as it needs numba, which is slow to load.
if TYPE_CHECKING:
    from greedybounds.core import loops as loops
else:
    __getattr__, _, _ = lazy_loader.attach(__name__, submodules=["loops"])
