"""Arrays of exact numbers."""

import operator
from fractions import Fraction
from typing import Any

import numpy as np

from greedybounds.bounds.exact.real import NotExact, Real, decimal, real

maximum = np.frompyfunc(lambda a, b: real(a).maximum(b), 2, 1)
minimum = np.frompyfunc(lambda a, b: real(a).minimum(b), 2, 1)


class Exact(np.ndarray):
    """An array of Real. Whole numbers are held so too, as numpy's own would overflow."""

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.ndim == 0:
            return array.view(np.ndarray)[()]
        return array.view(Exact if array.dtype == object else np.ndarray)

    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(as_index(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(as_index(index), lifted(value))

    def astype(self, dtype: Any, *args: Any, **options: Any) -> Any:
        kind = kind_of(dtype)
        if kind == "b":
            return np.asarray(self).astype(bool)
        return lifted(np.frompyfunc(int, 1, 1)(self)) if kind in "iu" else self.copy()

    def max(self, axis: Any = None, out: None = None, **options: Any) -> Any:  # type: ignore[override]
        return _reduced(maximum, self, axis, options)

    def min(self, axis: Any = None, out: None = None, **options: Any) -> Any:  # type: ignore[override]
        return _reduced(minimum, self, axis, options)

    def clip(self, min: Any = None, max: Any = None, **options: Any) -> Any:  # type: ignore[override]
        found = self if min is None else maximum(self, min)
        return found if max is None else minimum(found, max)

    def argmin(self, *args: Any, **options: Any) -> Any:
        return np.asarray(self).argmin(*args, **options)

    def argmax(self, *args: Any, **options: Any) -> Any:
        return np.asarray(self).argmax(*args, **options)

    def argsort(self, *args: Any, **options: Any) -> Any:
        return np.asarray(self).argsort(*args, **options)

    def any(self, *args: Any, **options: Any) -> Any:
        return self.astype(bool).any(*args, **options)

    def all(self, *args: Any, **options: Any) -> Any:
        return self.astype(bool).all(*args, **options)


def _reduced(function: Any, array: Any, axis: Any, options: dict[str, Any]) -> Any:
    if axis is None and not options.get("keepdims"):
        array, axis = array.ravel(), 0
    return function.reduce(array, axis=axis, **options)


def kind_of(dtype: Any) -> str:
    """A narrow type rounds or wraps on purpose, which exact numbers cannot imitate."""
    found = np.dtype(getattr(dtype, "stands_for", dtype))
    if found.kind == "c" or (found.kind in "fiu" and found.itemsize < 8):
        raise NotExact(f"np.{found}")
    return str(found.kind)


def as_index(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(as_index, index))
    if isinstance(index, list) and any(isinstance(each, Real) for each in index):
        return list(map(operator.index, index))
    if isinstance(index, Exact):
        return np.frompyfunc(operator.index, 1, 1)(np.asarray(index)).astype(np.intp)
    return index


def lifted(value: Any, convert: Any = real) -> Any:
    """Make the numbers in a value exact. Python's integers and truth values already are."""
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in "fiuOc":
            return value
        if isinstance(value, Exact) and all(type(each) is Real for each in value.flat):
            return value
        kind_of(value.dtype if value.dtype.kind in "fc" else object)
        return np.frompyfunc(convert, 1, 1)(value.view(Exact))
    if isinstance(value, float | np.floating | Fraction):
        return convert(value)
    if isinstance(value, np.integer):
        return int(value)
    if type(value) in (list, tuple):
        return type(value)(lifted(each, convert) for each in value)
    return value


def decimals(value: Any) -> Any:
    """Make a setting's or an instance's numbers exact, each as the decimal that is shown."""
    return lifted(value, decimal)


def array_of(value: Any) -> Any:
    """Return an array, or a Real if it has no axes."""
    array = value if isinstance(value, np.ndarray) else np.array(value, dtype=object)
    return lifted(array.astype(object) if array.dtype == bool else array)
