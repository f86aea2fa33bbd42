"""The simulator's inner loops, compiled. On a short block, numpy's overhead would be the cost.

They do not check their indices, so callers check shapes and arms first. Each takes contiguous,
writable arrays only, as any other kind would be compiled anew.
"""

import numpy as np

from greedybounds.core.arrays import Arms, Array
from greedybounds.core.kernels import allocating_kernel, kernel

_LONGEST_SQUARE = 1 + 1e-12  # a mean is cut to length 1, unless only rounding makes it longer
_ROUNDING_SQUARE = 1e-28  # a part of a vector with a smaller share of its square is rounding error


@kernel
def _dot(left: Array, right: Array) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _add(target: Array, weight: float, vector: Array) -> None:
    for i in range(len(target)):
        target[i] += weight * vector[i]


# Contexts that are drawn lazily. Theta has one row, or one for each arm.


@kernel
def next_direction(theta: Array, directions: Array, drawn: int) -> bool:
    """Make ``directions[drawn]`` the unit part of theta that is across the earlier ones.

    It is 0 for an arm with no such part. Tell whether any arm has one.
    """
    is_new = False
    for arm in range(directions.shape[1]):
        own, fresh = theta[arm % len(theta)], directions[drawn, arm]
        largest = 0.0
        for entry in own:
            if not np.isfinite(entry):
                raise ValueError("theta holds NaN or infinity")
            largest = max(largest, abs(entry))
        for i in range(len(own)):  # scaled, so that its square neither overflows nor vanishes
            fresh[i] = own[i] / largest if largest else 0.0
        whole = _dot(fresh, fresh)
        for _ in range(2):  # twice, as theta may be nearly parallel to an earlier direction
            for earlier in range(drawn):
                _add(fresh, -_dot(fresh, directions[earlier, arm]), directions[earlier, arm])
        square, scale = _dot(fresh, fresh), 0.0
        if square > _ROUNDING_SQUARE * whole:
            is_new, scale = True, 1 / np.sqrt(square)
        for i in range(len(fresh)):
            fresh[i] *= scale
    return is_new


@allocating_kernel
def lazy_scores(
    theta: Array, means: Array, index_of: Arms, directions: Array, coordinates: Array, sigma: float
) -> Array:
    """Return the inner products of the contexts with a theta that the directions span."""
    rounds, arms = len(index_of), means.shape[1]
    of_means, scores = np.empty((len(means), arms)), np.empty((rounds, arms))
    weights = np.empty((len(directions), arms))
    for arm in range(arms):
        own = theta[arm % len(theta)]
        for index in range(len(means)):
            of_means[index, arm] = _dot(means[index, arm], own)
        for drawn in range(len(directions)):
            weights[drawn, arm] = sigma * _dot(directions[drawn, arm], own)
    for t in range(rounds):
        for arm in range(arms):
            scores[t, arm] = of_means[index_of[t], arm]
    for drawn in range(len(directions)):
        for t in range(rounds):
            for arm in range(arms):
                scores[t, arm] += weights[drawn, arm] * coordinates[drawn, t, arm]
    return scores


@kernel
def complete_rows(
    rows: Array,
    arms: Arms,
    means: Array,
    index_of: Arms,
    directions: Array,
    coordinates: Array,
    sigma: float,
) -> None:
    """Turn standard normal rows into the contexts of these arms, with the coordinates drawn."""
    for t in range(len(arms)):
        arm, row = arms[t], rows[t]
        for drawn in range(len(directions)):
            direction = directions[drawn, arm]
            _add(row, coordinates[drawn, t, arm] - _dot(row, direction), direction)
        mean = means[index_of[t], arm]
        for i in range(len(row)):
            row[i] = mean[i] + sigma * row[i]


# Choices


@kernel
def find_highest(scores: Array, arms: Arms) -> bool:
    """Put each round's first highest-scoring arm in ``arms``. Tell whether any round has a tie."""
    has_tie = has_nan = False
    for t in range(len(scores)):
        best, highest, is_tied = 0, scores[t, 0], False
        has_nan |= np.isnan(highest)
        for arm in range(1, scores.shape[1]):
            score = scores[t, arm]
            has_nan |= np.isnan(score)
            is_tied = score == highest or (is_tied and score < highest)
            if score > highest:
                best, highest = arm, score
        arms[t] = best
        has_tie |= is_tied
    if has_nan:
        raise ValueError("an arm's score is NaN")  # any choice would look plausible
    return has_tie


@kernel
def add_chosen(rewards: Array, values: Array, arms: Arms) -> None:
    for t in range(len(arms)):
        rewards[t] += values[t, arms[t]]


@allocating_kernel
def best_and_regret(values: Array, arms: Arms) -> tuple[Arms, Array]:
    best, regret = np.empty(len(arms), np.intp), np.empty(len(arms))
    find_highest(values, best)
    for t in range(len(arms)):
        regret[t] = values[t, best[t]] - values[t, arms[t]]
    return best, regret


@kernel
def are_in_range(arms: Arms, count: int) -> bool:
    for arm in arms:  # noqa: SIM110 (numba has no generator expressions)
        if not 0 <= arm < count:
            return False
    return True


@kernel
def rounds_within(arms: Arms, pulls_left: Array) -> int:
    """Count the rounds up to the first in which an arm has no whole pull left."""
    for t in range(len(arms)):
        pulls_left[arms[t]] -= 1
        if pulls_left[arms[t]] < 1:
            return t + 1
    return len(arms)


# Adversaries

# theta*, its direction, an adversary's fixed parts and weights, room to work, and the Rounds.
Aim = tuple[Array, Array, Array, Array, Array, Array, Array, Array, Array]


@kernel
def add_means(t: int, estimate: Array, aim: Aim) -> bool:
    """Add an Aimed adversary's means to round t. Return False if the estimate is not finite."""
    truth, toward, fixed, weights, room, contexts, values, rewards, sides = aim
    (arms, dim), place = truth.shape, t % len(fixed) if len(fixed) > 1 else 0
    inverse = distance = apart = gain = 0.0
    for arm in range(arms):
        if len(estimate) and (arm == 0 or len(estimate) > 1 or len(toward) > 1):
            own, aimed = arm if len(estimate) > 1 else 0, arm if len(toward) > 1 else 0
            square = 0.0
            for i in range(dim):
                square += estimate[own, i] ** 2
            if not np.isfinite(square):
                return False
            inverse, apart, gain = 1 / np.sqrt(square) if square else 0.0, 0.0, 0.0
            for i in range(dim):
                gap = toward[aimed, i] - inverse * estimate[own, i]
                apart += gap * gap
                gain += gap * truth[arm, i]
            distance = np.sqrt(apart)
            apart = 1 / distance if distance else 0.0
            for i in range(dim):
                room[0, i] = estimate[own, i]
                room[1, i] = toward[aimed, i] - inverse * estimate[own, i]
        along = (weights[place, arm, 0] + weights[place, arm, 2] * distance) * inverse
        across = weights[place, arm, 1] * apart
        square = value = 0.0
        for i in range(dim):
            room[2, i] = rest = fixed[place, arm, i] + along * room[0, i]
            square += (rest + across * room[1, i]) ** 2
            value += rest * truth[arm, i]
        scale = sides[t] if weights[place, arm, 3] else 1.0
        if square > _LONGEST_SQUARE:
            scale /= np.sqrt(square)
        # The difference is added apart, as stored figures depend on how bisect's sums are rounded.
        for part, weight, worth in ((1, scale * across, gain), (2, scale, value)):
            for i in range(dim):
                contexts[t, arm, i] += weight * room[part, i]
            values[t, arm] += weight * worth
            rewards[t, arm] += weight * worth
    return True


@allocating_kernel
def both_sides(estimate: Array, truth: Array, toward: Array, fixed: Array, weights: Array) -> Array:
    """Return an Aimed adversary's means in a cycle of rounds, and then with its coin flipped."""
    rounds, (arms, dim) = 2 * len(fixed), truth.shape
    means, unused = np.zeros((rounds, arms, dim)), np.zeros((rounds, arms))
    room, sides = np.zeros((3, dim)), np.zeros(rounds)
    aim = truth, toward, fixed, weights, room, means, unused, unused, sides
    for t in range(rounds):
        sides[t] = 1 if t < len(fixed) else -1
        if not add_means(t, estimate, aim):
            raise ValueError("the estimate is too large, or holds NaN")
    return means


# Estimates


@allocating_kernel
def lowered(gram: Array, share: float) -> Array:
    """Return the matrix with this share of its trace taken off each eigenvalue."""
    trace, result = 0.0, gram.copy()
    for i in range(len(gram)):
        trace += gram[i, i]
    for i in range(len(gram)):
        result[i, i] -= share * trace
    return result


@kernel
def level(sizes: Array, extra: float, weight: float) -> float:
    """Return the t at which ``extra`` plus the sizes' parts above t make ``weight`` times t.

    Taking any set of sizes to lie above t gives too low a t, so each pass raises it until it is
    exact (Michelot, 1986). If the weight is 0, ``extra`` must be at most 0.
    """
    found = -np.inf
    while True:
        total, count = extra, 0
        for size in sizes:
            if size >= found:
                total, count = total + size, count + 1
        higher = total / (count + weight)
        if not higher > found:
            return found
        found = higher


@kernel
def shrink(sizes: Array, radius: float) -> None:
    """Lower all sizes equally, stopping at 0, until they sum to the radius."""
    total = top = 0.0
    for size in sizes:
        total, top = total + size, max(top, size)
    if total <= radius:
        return
    # Measured from the largest, so that a huge entry does not round the radius away.
    for i in range(len(sizes)):
        sizes[i] = max(sizes[i] - top, -2 * radius)  # any lower could overflow a sum
    cut = level(sizes, -radius, 0.0)
    for i in range(len(sizes)):
        sizes[i] = max(sizes[i] - cut, 0.0)
