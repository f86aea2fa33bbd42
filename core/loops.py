"""The simulator's inner loops, compiled, as numpy's overhead per call dominates on short blocks.

They do not check their indices, so callers check shapes and arms first. Pass contiguous, writable
arrays, as any other kind triggers another compilation. Those of every block fill the caller's
arrays, as numba is slow to return one.
"""

from typing import Any

import numpy as np

from greedybounds.core.adversaries import COIN, DIFFERENCE, ESTIMATE, TILT
from greedybounds.core.arrays import Arms, Array
from greedybounds.core.kernels import allocating_kernel, kernel

_MAX_SQUARED_LENGTH = 1 + 1e-12  # a mean is cut to length 1, unless only rounding makes it longer
_ROUNDING = 1e-28  # a component with a smaller share of a vector's squared length is rounding error


@kernel
def dot(left: Array, right: Array) -> float:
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
def next_direction(theta: Array, directions: Array, count: int) -> bool:
    """Store in ``directions[count]`` the unit part of theta orthogonal to the earlier directions.

    It is 0 for an arm with no such part. Tell whether any arm has one.
    """
    is_new = False
    for arm in range(directions.shape[1]):
        row, residual = theta[arm % len(theta)], directions[count, arm]
        largest = 0.0
        for entry in row:
            if not np.isfinite(entry):
                raise ValueError("theta holds NaN or infinity")
            largest = max(largest, abs(entry))
        for i in range(len(row)):  # scaled, so that its square neither overflows nor vanishes
            residual[i] = row[i] / largest if largest else 0.0
        squared_length = dot(residual, residual)
        for _ in range(2):  # twice, as theta may be nearly parallel to an earlier direction
            for j in range(count):
                _add(residual, -dot(residual, directions[j, arm]), directions[j, arm])
        left, scale = dot(residual, residual), 0.0
        if left > _ROUNDING * squared_length:
            is_new, scale = True, 1 / np.sqrt(left)
        for i in range(len(residual)):
            residual[i] *= scale
    return is_new


@allocating_kernel
def fill_scores(
    scores: Array,
    theta: Array,
    means: Array,
    index_of: Arms,
    directions: Array,
    coordinates: Array,
    count: int,
    sigma: float,
) -> None:
    """Store the contexts' inner products with a theta that the first ``count`` directions span."""
    rounds, arms = scores.shape
    mean_scores, weights = np.empty((len(means), arms)), np.empty((count, arms))
    for arm in range(arms):
        own = theta[arm % len(theta)]
        for index in range(len(means)):
            mean_scores[index, arm] = dot(means[index, arm], own)
        for j in range(count):
            weights[j, arm] = sigma * dot(directions[j, arm], own)
    for t in range(rounds):
        for arm in range(arms):
            scores[t, arm] = mean_scores[index_of[t], arm]
    for j in range(count):
        for t in range(rounds):
            for arm in range(arms):
                scores[t, arm] += weights[j, arm] * coordinates[j, t, arm]


@kernel
def complete_rows(
    rows: Array,
    arms: Arms,
    means: Array,
    index_of: Arms,
    directions: Array,
    coordinates: Array,
    count: int,
    sigma: float,
) -> None:
    """Turn standard normal rows into these arms' contexts, keeping the drawn coordinates."""
    for t in range(len(arms)):
        arm, row = arms[t], rows[t]
        for j in range(count):
            direction = directions[j, arm]
            _add(row, coordinates[j, t, arm] - dot(row, direction), direction)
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
def add_chosen_values(rewards: Array, values: Array, arms: Arms) -> None:
    for t in range(len(arms)):
        rewards[t] += values[t, arms[t]]


@kernel
def fill_best_and_regret(best: Arms, regret: Array, values: Array, arms: Arms) -> None:
    find_highest(values, best)
    for t in range(len(arms)):
        regret[t] = values[t, best[t]] - values[t, arms[t]]


@kernel
def first_invalid_arm(arms: Array, count: int) -> int:
    """Return the place of the first number that is not one of 0, ..., count - 1, or else -1."""
    for t in range(len(arms)):
        if not (0 <= arms[t] < count and arms[t] == np.floor(arms[t])):
            return t
    return -1


@kernel
def rounds_until_quota(arms: Arms, pulls_left: Array) -> int:
    """Count the rounds up to and including the first that leaves an arm no whole pull.

    ``pulls_left`` is overwritten.
    """
    for t in range(len(arms)):
        pulls_left[arms[t]] -= 1
        if pulls_left[arms[t]] < 1:
            return t + 1
    return len(arms)


# Adversaries

# theta*, its direction, an adversary's fixed parts and weights, scratch space, and the Rounds.
Aim = tuple[Array, Array, Array, Array, Array, Array, Array, Array, Array]
_ESTIMATE, _GAP, _REST = range(3)  # the rows of the scratch space


@kernel
def _fill_across(out: Array, toward: Array) -> None:
    """Store a unit vector that is orthogonal to a unit one, or 0 if there is only one dimension."""
    axis = 0
    for i in range(len(toward)):
        if abs(toward[i]) < abs(toward[axis]):
            axis = i
    scale = 1 / np.sqrt(1 - toward[axis] ** 2) if len(toward) > 1 else 0.0
    for i in range(len(toward)):
        out[i] = scale * ((i == axis) - toward[axis] * toward[i])


@kernel
def add_means(t: int, estimate: Array, aim: Aim) -> bool:
    """Add an Aimed adversary's means to round t. Return False if the estimate is not finite.

    An empty estimate stands for none. The gap is theta* less the estimate, each at length 1.
    """
    truth, toward, fixed, weights, scratch, contexts, values, rewards, sides = aim
    (arms, dim), place = truth.shape, t % len(fixed) if len(fixed) > 1 else 0
    inverse_length = distance = inverse_distance = value_of_gap = 0.0
    for arm in range(arms):
        if len(estimate) and (arm == 0 or len(estimate) > 1 or len(toward) > 1):
            own, aimed = arm if len(estimate) > 1 else 0, arm if len(toward) > 1 else 0
            square = 0.0
            for i in range(dim):
                square += estimate[own, i] ** 2
            if not np.isfinite(square):
                return False
            inverse_length = 1 / np.sqrt(square) if square else 0.0
            squared_distance = value_of_gap = 0.0
            for i in range(dim):
                scratch[_ESTIMATE, i] = estimate[own, i]
                scratch[_GAP, i] = gap = toward[aimed, i] - inverse_length * estimate[own, i]
                squared_distance += gap * gap
                value_of_gap += gap * truth[arm, i]
            distance = np.sqrt(squared_distance)
            if squared_distance > _ROUNDING:
                inverse_distance = 1 / distance
            else:  # a small gap is orthogonal to theta*, and this one has no direction of its own
                _fill_across(scratch[_GAP], toward[aimed])
                inverse_distance, value_of_gap = 1.0, 0.0
        on_estimate = weights[place, arm, ESTIMATE] + weights[place, arm, TILT] * distance
        along = on_estimate * inverse_length
        across = weights[place, arm, DIFFERENCE] * inverse_distance
        square = value_of_rest = 0.0
        for i in range(dim):
            scratch[_REST, i] = rest = fixed[place, arm, i] + along * scratch[_ESTIMATE, i]
            square += (rest + across * scratch[_GAP, i]) ** 2
            value_of_rest += rest * truth[arm, i]
        scale = sides[t] if weights[place, arm, COIN] else 1.0
        if square > _MAX_SQUARED_LENGTH:
            scale /= np.sqrt(square)
        # The gap is added separately, as stored figures depend on how bisect's sums are rounded.
        parts = (_GAP, scale * across, value_of_gap), (_REST, scale, value_of_rest)
        for part, weight, value in parts:
            for i in range(dim):
                contexts[t, arm, i] += weight * scratch[part, i]
            values[t, arm] += weight * value
            rewards[t, arm] += weight * value
    return True


@kernel
def add_means_apart(t: int, estimate: Array, *aim: Any) -> bool:
    """Python passes arrays to machine code much more quickly than a tuple of them."""
    return add_means(t, estimate, aim)


@allocating_kernel
def add_means_for_both_coin_sides(
    means: Array, estimate: Array, truth: Array, toward: Array, fixed: Array, weights: Array
) -> None:
    """Add an Aimed adversary's means in a cycle of rounds, and then with its coin flipped."""
    rounds, arms, dim = means.shape
    unused, scratch, sides = np.zeros((rounds, arms)), np.zeros((3, dim)), np.zeros(rounds)
    aim = truth, toward, fixed, weights, scratch, means, unused, unused, sides
    for t in range(rounds):
        sides[t] = 1 if t < len(fixed) else -1
        if not add_means(t, estimate, aim):
            raise ValueError("the estimate is too large, or holds NaN")


# Estimates


@allocating_kernel
def minus_share_of_trace(gram: Array, share: float) -> Array:
    """Return the matrix with this share of its trace taken off each eigenvalue."""
    trace, result = 0.0, gram.copy()
    for i in range(len(gram)):
        trace += gram[i, i]
    for i in range(len(gram)):
        result[i, i] -= share * trace
    return result


@kernel
def threshold(numbers: Array, extra: float, weight: float) -> float:
    """Solve extra + sum(max(numbers - t, 0)) = weight * t. With a weight of 0, extra must be <= 0.

    Any guess at which numbers lie above t gives too low a t. So each pass raises t, until the guess
    is right (Michelot, 1986).
    """
    largest = -np.inf
    for number in numbers:
        largest = max(largest, number)
    found = (largest + extra) / (1 + weight)
    while True:
        total, count = extra, 0
        for number in numbers:
            if number >= found:
                total, count = total + number, count + 1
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
        sizes[i] -= top
    cut = threshold(sizes, -radius, 0.0)
    for i in range(len(sizes)):
        sizes[i] = max(sizes[i] - cut, 0.0)
