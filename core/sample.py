"""An episode's rows and rewards, summarised in memory that does not grow with their number."""

import numpy as np
from scipy.linalg import lapack

from greedybounds import core
from greedybounds.core.arrays import Array

_WAITING_ROWS = 1024
QR_BLOCK = 32  # LAPACK's workspace per column. With scipy's default, a wide QR is 3 times slower
# A Gram matrix is quick but squares the condition number. Below this share of its trace, the
# smallest eigenvalue is too close to rounding, and rows go to a running QR factor instead.
_SMALLEST_EIGENVALUE = 1e-9


class Sample:
    """Rows Z and rewards y, kept as much as least squares needs."""

    def __init__(self, dim: int) -> None:
        self.dim, self.count = dim, 0
        self._waiting: list[tuple[Array, Array]] = []
        self._folded = 0
        self._gram: Array | None = None
        self._moment = np.zeros(dim)
        self._triangle = np.empty((0, dim + 1))

    def add(self, rows: Array, rewards: Array) -> None:
        self._waiting.append((np.asarray(rows, float), np.asarray(rewards, float)))
        self.count += len(rows)
        if self.count - self._folded >= max(_WAITING_ROWS, 2 * self.dim):
            self._fold()

    def factor(self) -> tuple[Array, Array]:
        """Return (R, c) with R'R = Z'Z and R'c = Z'y. With dim rows or more, R is triangular."""
        self._fold()
        if self._gram is not None:
            root = lapack.dpotrf(self._gram)[0]  # scipy's wrappers cost more than a small solve
            targets = lapack.dtrtrs(root, self._moment, trans=1)[0]
            if not len(self._triangle):
                return root, targets
            self._stack(root, targets)
            self._gram, self._moment = None, np.zeros(self.dim)
        return self._triangle[:, :-1], self._triangle[:, -1]

    @property
    def is_well_conditioned(self) -> bool:
        """Whether the rows folded so far are known to have full rank, with room to spare."""
        return self._gram is not None

    def _fold(self) -> None:
        if not self._waiting:
            return
        rows, rewards = (
            parts[0] if len(parts) == 1 else np.concatenate(parts)
            for parts in zip(*self._waiting, strict=True)
        )
        self._waiting, self._folded = [], self.count
        if self._gram is not None or len(rows) > self.dim:
            gram = rows.T @ rows if self._gram is None else self._gram + rows.T @ rows
            shifted = core.loops.minus_share_of_trace(gram, _SMALLEST_EIGENVALUE)
            if lapack.dpotrf(shifted.T, overwrite_a=True)[1] == 0:
                self._gram, self._moment = gram, self._moment + rewards @ rows
                return
        self._stack(rows, rewards)

    def _stack(self, rows: Array, rewards: Array) -> None:
        stacked = np.vstack([self._triangle, np.column_stack([rows, rewards])])
        if len(stacked) >= self.dim:
            factored = lapack.dgeqrf(stacked, lwork=QR_BLOCK * stacked.shape[1])[0]
            stacked = np.triu(factored[: self.dim])
        self._triangle = stacked
