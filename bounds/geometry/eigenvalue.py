"""A bracket on the restricted eigenvalue: the infimum of |Zu|^2 / n over unit u in the cone."""

from collections.abc import Callable

import numpy as np
import scipy  # which loads its optimisers only when they are used

from greedybounds.bounds.geometry.certificate import certified_re
from greedybounds.bounds.geometry.width import cone_projection
from greedybounds.core.arrays import Array, unit
from greedybounds.core.norms import Norm

_STARTS = 3  # random directions to descend from
_STEPS = 80  # of ADMM, from each start


def re_bracket(
    rows: Array, norm: Norm, theta: Array, *, rng: np.random.Generator
) -> tuple[float, float]:
    """Return a certified lower bound, and an upper one that a direction in the cone attains."""
    # The problem is not convex, so descend from several starts and keep the best direction.
    curvature = rows.T @ rows / len(rows)
    values, vectors = np.linalg.eigh(curvature)
    # An adversary adds one huge eigenvalue, which would stall gradient steps. It does not slow
    # implicit steps (ADMM), so the second largest sets their length.
    stiffness = max(values[-2:][0], 1e-12 * values[-1], 1e-300)
    step = (vectors * (stiffness / (values + stiffness))) @ vectors.T
    project, upper = cone_projection(norm, theta), np.inf
    for _ in range(_STARTS):
        direction, scaled_dual = unit(rng.standard_normal(theta.size)), np.zeros(theta.size)
        for count in range(1, _STEPS + 1):
            free = step @ (direction - scaled_dual)
            direction = unit(project(free + scaled_dual))
            scaled_dual += free - direction
            if count % 20 == 0 and direction.any():
                for found in (direction, _deflated(direction, vectors[:, -1], project)):
                    upper = min(upper, float(np.square(rows @ found).mean()))
    return certified_re(rows, norm, theta), upper


def _deflated(direction: Array, top: Array, project: Callable[[Array], Array]) -> Array:
    """Return the nearest direction in the cone at right angles to ``top``, if there is one."""
    try:
        shift = scipy.optimize.brentq(
            lambda t: project(direction - t * top) @ top, -4, 4, xtol=1e-10
        )
    except ValueError:
        return direction
    found = project(direction - shift * top)
    return unit(found) if np.linalg.norm(found) > 1e-3 else direction
