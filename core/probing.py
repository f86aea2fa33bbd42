"""What an adversary aims at: the policy's estimate or, if it hides that, one found by probing."""

import copy

import numpy as np

from greedybounds.core.arrays import Array, unit
from greedybounds.core.contexts import DenseContexts
from greedybounds.core.environment import Environment
from greedybounds.core.policy import Policy, checked_arms, estimate_of

_BISECTION_STEPS = 24  # each halves the range of an angle, which starts at pi
_PROBE_GROWTH_FACTOR = 9 / 8  # a probe is kept until the rounds have grown by this factor


class Target:
    """Probing starts when the warm start ends. Before that, many policies have no estimate."""

    def __init__(self, policy: Policy, environment: Environment) -> None:
        self._policy, self._environment = policy, environment
        self._probed: Array | None = None
        self.next_probe = environment.warm_start

    def estimate(self, played: int, lasting: int = 1) -> Array | None:
        """Return the estimate after ``played`` rounds, for a block of ``lasting`` rounds."""
        world = self._environment
        shown = estimate_of(self._policy, world.arms, world.dim)
        if shown is not None or world.adversary is None:
            return shown
        if played >= world.warm_start and played + lasting > self.next_probe:
            stand_in = _with_other_streams(self._policy, played)
            self._probed = implied_direction(stand_in, world.truth, world.arms, block=lasting)
            self.next_probe = int(played * _PROBE_GROWTH_FACTOR) + 1
        return self._probed


def _with_other_streams(policy: Policy, seed: int) -> Policy:
    """Copy a policy, so that probing neither disturbs it nor sees its future random numbers."""
    copies: dict[int, object] = {}
    try:
        stand_in = copy.deepcopy(policy, copies)
    except Exception:
        return policy  # choose changes nothing, and it never reuses the numbers that probing draws
    for part in copies.values():
        if isinstance(part, np.random.Generator):
            part.bit_generator.state = type(part.bit_generator)(seed).state
    return stand_in


def implied_direction(policy: Policy, truth: Array, arms: int, *, block: int) -> Array:
    """Return the unit estimate, shaped as ``truth``, on which the policy would be greedy.

    For each e of a basis across theta*, the policy prefers cos(a) e - sin(a) theta* to its
    opposite until tan(a) reaches the estimate's part along e over its part along theta*.
    """
    dim = truth.shape[-1]
    steps = _BISECTION_STEPS if dim > 1 else 0  # one dimension has no angle to find
    # With one parameter per arm, its estimate decides between its context and the others' zero.
    offers: Array = np.resize([1.0, -1.0], (1, arms)) if truth.ndim == 1 else np.eye(arms)

    def prefers(vectors: Array, signs: Array) -> Array:
        """Return +1 for each vector whose arms the policy takes, and -1 for the others."""
        contexts = signs[:, None] * vectors[:, None]
        parts = [contexts[start : start + block] for start in range(0, len(contexts), block)]
        chosen = [checked_arms(policy.choose(DenseContexts(c)), len(c), arms) for c in parts]
        return np.where(signs[np.concatenate(chosen)] > 0, 1.0, -1.0)

    found = []
    for theta, signs in zip(truth.reshape(-1, dim), offers, strict=True):
        axes = np.linalg.qr(theta[:, None], mode="complete")[0].T
        along, across = axes[0], axes[1:]
        side, angles = prefers(along[None], signs), np.zeros(dim - 1)
        for halving in range(steps):
            vectors = np.cos(angles)[:, None] * across - np.sin(angles)[:, None] * along
            angles += side * prefers(vectors, signs) * (np.pi / 4 / 2**halving)
        found.append(side * (along + np.tan(angles) @ across))
    return unit(np.reshape(found, truth.shape))
