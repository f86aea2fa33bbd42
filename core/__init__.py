"""The bandit: norms, estimators, both algorithms, adversaries and the simulator."""

from typing import TYPE_CHECKING

import lazy_loader

# These load on first use, as they need numba, which is slow to load.
if TYPE_CHECKING:
    from greedybounds.core import loops as loops
    from greedybounds.core import normals as normals
else:
    __getattr__, _, _ = lazy_loader.attach(__name__, submodules=["loops", "normals"])
