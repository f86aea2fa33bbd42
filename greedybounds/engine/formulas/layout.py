"""The variables at one choice of sizes, laid out as the columns of a batch of points."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from greedybounds.bounds.notation.evaluation import Frame, TooLarge
from greedybounds.bounds.notation.floats import Floats
from greedybounds.bounds.notation.scope import Variable
from greedybounds.core.arrays import Array

_MOST_COLUMNS = 2100
_LARGEST_WHOLE = 1e9


class Layout:
    def __init__(self, variables: Mapping[str, Variable], sizes: Mapping[str, int]) -> None:
        self.sizes = dict(sizes)
        self.variables = {name: each for name, each in variables.items() if name not in sizes}
        frame = Frame(Floats(), {name: np.array(float(size)) for name, size in sizes.items()})
        self.shapes = {
            name: tuple(map(frame.size, each.shape)) for name, each in self.variables.items()
        }
        counts = [math.prod(shape) for shape in self.shapes.values()]
        self.width = sum(counts)
        if self.width > _MOST_COLUMNS:
            raise TooLarge
        starts = np.cumsum([0, *counts]).tolist()
        self.columns = dict(zip(self.variables, map(slice, starts, starts[1:]), strict=True))
        self.owners = np.repeat(np.arange(len(counts)), counts)
        each = list(self.variables.values())
        self.low, self.high = (
            np.repeat([getattr(v, end).value for v in each], counts).astype(float)
            for end in ("low", "high")
        )
        self.low_is_open, self.high_is_open = (
            np.repeat([getattr(v, end).is_open for v in each], counts).astype(bool)
            for end in ("low", "high")
        )
        self.is_whole = np.repeat([v.is_whole for v in each], counts).astype(bool)
        self.is_free = ~self.is_whole & ~np.repeat([bool(v.choices) for v in each], counts).astype(
            bool
        )
        in_a_simplex = np.repeat([v.is_simplex for v in each], counts).astype(bool)
        self.low[in_a_simplex], self.high[in_a_simplex] = 0, 1
        self.low_is_open[in_a_simplex] = self.high_is_open[in_a_simplex] = False
        self._close_whole_ends()
        # The points near which a number is varied on a log scale: its ends, and 0.
        self.home = np.clip(0, self.low, self.high)
        self.span = np.minimum(self.high - self.low, 1)

    def _close_whole_ends(self) -> None:
        low = np.where(self.low_is_open, np.floor(self.low) + 1, np.ceil(self.low))
        high = np.where(self.high_is_open, np.ceil(self.high) - 1, np.floor(self.high))
        self.low = np.where(self.is_whole, low, self.low)
        self.high = np.where(self.is_whole, high, self.high)
        self.low_is_open &= ~self.is_whole
        self.high_is_open &= ~self.is_whole

    @property
    def is_empty(self) -> bool:
        is_open = self.low_is_open | self.high_is_open
        return bool(((self.low > self.high) | ((self.low == self.high) & is_open)).any())

    def values(self, points: Any) -> dict[str, Any]:
        """Return each variable's part of the points, in its shape."""
        leading = points.shape[:-1]
        return {
            name: points[..., at].reshape(leading + self.shapes[name])
            for name, at in self.columns.items()
        }

    def put(self, points: Array, name: str, values: Array) -> None:
        points[:, self.columns[name]] = values.reshape(len(points), -1)

    def within(self, points: Array, reach: float) -> Array:
        """Bring each number within ``reach`` of home, and 1 / reach from any open end."""
        near = self.span / reach
        most = np.where(self.is_whole, min(reach, _LARGEST_WHOLE), reach)
        low = np.where(np.isinf(self.low), self.home - most, self.low + near * self.low_is_open)
        high = np.where(np.isinf(self.high), self.home + most, self.high - near * self.high_is_open)
        points = np.where(np.abs(points - self.home) < near, self.home, points)
        return self.shaped(np.clip(np.nan_to_num(points), low, high))

    def shaped(self, points: Array) -> Array:
        """Make the numbers whole, symmetric or probabilities, where they must be."""
        if self.is_whole.any():
            points = np.where(self.is_whole, np.rint(points), points)
        for name, variable in self.variables.items():
            if not (variable.choices or variable.is_simplex or variable.is_symmetric):
                continue
            value = points[:, self.columns[name]].reshape(len(points), *self.shapes[name])
            if variable.choices:
                choices = np.array(variable.choices)
                value = choices[np.abs(value[..., None] - choices).argmin(axis=-1)]
            if variable.is_symmetric:
                value = symmetric(value)
            if variable.is_simplex:
                value = value + ~value.any(axis=-1, keepdims=True)
                value = value / value.sum(axis=-1, keepdims=True)
            self.put(points, name, value)
        return points

    def is_inside(self, points: Array) -> Any:
        above = np.where(self.low_is_open, points > self.low, points >= self.low)
        below = np.where(self.high_is_open, points < self.high, points <= self.high)
        return (above & below).all(axis=-1)

    def is_on_a_face(self, points: Array) -> Any:
        """Tell which points have a probability of 0."""
        columns = [self.columns[name] for name, each in self.variables.items() if each.is_simplex]
        return np.any(
            [np.zeros(len(points)), *((points[:, at] == 0).any(axis=1) for at in columns)], axis=0
        )


def symmetric(matrices: Any) -> Any:
    """Copy the lower triangle to the upper one."""
    is_lower = np.tri(matrices.shape[-1], dtype=bool)
    return np.where(is_lower, matrices, np.swapaxes(matrices, -1, -2))
