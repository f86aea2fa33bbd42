"""Graham's bound for scheduling the longest job first.

Setting: any 9 jobs, on m = 4 equal machines. From the longest down, each job goes to the machine
with the least load. The makespan is the largest load.
Guarantee: the makespan is at most 4/3 - 1/(3m) times the best possible. The constant is sharp.
Source: Graham, SIAM Journal on Applied Mathematics 1969.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from greedybounds import Box, Theorem


@njit
def best_makespan(jobs: NDArray[np.float64], m: int) -> float:
    """Add one machine at a time. The bits of an index say which jobs are in a set."""
    loads = np.zeros(1)
    for job in jobs:
        loads = np.concatenate((loads, loads + job))
    best = loads.copy()
    for _ in range(m - 1):
        for whole in range(len(loads) - 1, 0, -1):
            part, least = whole, best[whole]
            while part > whole // 2:  # the new machine may as well take the set's last job
                least = min(least, max(loads[part], best[whole ^ part]))
                part = (part - 1) & whole
            best[whole] = least
    return float(best[-1])


def relative_makespan(jobs: NDArray[np.float64], m: int) -> float:
    loads = np.zeros(m)
    for job in np.sort(jobs)[::-1]:
        loads[loads.argmin()] += job
    return float(loads.max() / best_makespan(jobs, m)) if jobs.any() else 1.0


THEOREM = Theorem(
    id="gallery/longest-job-first",
    title="Scheduling the longest job first is within a third of the best.",
    statement="relative_makespan <= 4 / 3 - 1 / (3 * m)",
    measure=relative_makespan,
    over={"m": 4},
    forall={"jobs": Box((9,), 0.0, 1.0)},
    source="Graham, 1969",
)
