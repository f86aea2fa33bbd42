"""The past of a run, as an adversary sees it."""

from collections.abc import Callable

import numpy as np

from greedybounds.core.arrays import Array


def _recorded(field: str) -> property:
    def so_far(history: "History") -> np.ndarray:
        view = history._rounds[field][: history.round]
        view.flags.writeable = False
        return view

    return property(so_far)


class History:
    """All rounds so far, as read-only arrays with one entry for each."""

    contexts = _recorded("contexts")  # every arm's: (round, arms, dim)
    rows = _recorded("rows")  # the chosen contexts: (round, dim)
    arms = _recorded("arms")
    rewards = _recorded("rewards")

    def __init__(self, arms: int, dim: int, estimate: Callable[[int], Array | None]) -> None:
        self.round = 0  # how many have been played
        self._estimate = estimate
        fields = [("contexts", float, (arms, dim)), ("arms", np.intp), ("rows", float, (dim,))]
        self._rounds = np.empty(64, dtype=[*fields, ("rewards", float)])

    def record(self, contexts: Array, arm: int, reward: float) -> None:
        if self.round == len(self._rounds):
            self._rounds = np.concatenate([self._rounds, np.empty_like(self._rounds)])
        self._rounds[self.round] = contexts, arm, contexts[arm], reward
        self.round += 1

    @property
    def estimate(self) -> Array | None:
        """The policy's estimate or, if it shows none after the warm start, a probed direction."""
        estimate = self._estimate(self.round)
        return None if estimate is None else estimate.copy()
