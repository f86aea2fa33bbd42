"""Linear algebra on exact arrays, under the names of numpy.linalg."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from flint import acb_mat, arb, arb_mat, fmpq_mat

from greedybounds.bounds.exact.arrays import array_of
from greedybounds.bounds.exact.real import NotExact, Real, Undecided, Undefined, real


class Complex:
    """An eigenvalue that may not be real. Only its size and its parts can be read."""

    def __init__(self, value: Any) -> None:
        self.real, self.imag = Real(value.real), Real(value.imag)

    def __abs__(self) -> Real:
        return (self.real**2 + self.imag**2).sqrt()


def _stacked(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let a function of one matrix take a stack of them, as numpy's do."""

    def for_each(matrix: Any, *rest: Any) -> Any:
        matrix = array_of(matrix)
        if matrix.ndim == 2:
            return function(matrix, *rest)
        return array_of([for_each(each, *rest) for each in matrix])

    return for_each


def _is_rational(*arrays: Any) -> bool:
    return all(each.is_fraction for array in arrays for each in array.flat)


def _in_flint(matrix: Any, is_rational: bool) -> Any:
    if is_rational:
        return fmpq_mat(*matrix.shape, [each.value for each in matrix.flat])
    return arb_mat(*matrix.shape, [each.ball for each in matrix.flat])


def _from_flint(matrix: Any) -> Any:
    return array_of([list(map(Real, row)) for row in matrix.tolist()])


@_stacked
def det(matrix: Any) -> Real:
    return Real(_in_flint(matrix, _is_rational(matrix)).det())


def slogdet(matrix: Any) -> tuple[Any, Any]:
    found = det(matrix)
    return np.frompyfunc(Real.sign, 1, 1)(found), np.log(abs(found))


def solve(matrix: Any, right: Any) -> Any:
    matrix, right = array_of(matrix), array_of(right)
    if matrix.ndim > 2:
        rights = right if right.ndim == matrix.ndim else [right] * len(matrix)
        return array_of(list(map(solve, matrix, rights)))
    is_rational, columns = _is_rational(matrix, right), right.reshape(len(right), -1)
    try:
        found = _in_flint(matrix, is_rational).solve(_in_flint(columns, is_rational))
    except ZeroDivisionError:
        raise (Undefined if is_rational else Undecided)("a singular matrix") from None
    return _from_flint(found).reshape(right.shape)


@_stacked
def inv(matrix: Any) -> Any:
    return solve(matrix, np.eye(len(matrix), dtype=int))


def matrix_power(matrix: Any, power: int) -> Any:
    matrix = array_of(matrix) if power >= 0 else inv(matrix)
    return reduce(np.matmul, [matrix] * abs(int(power)), array_of(np.eye(len(matrix), dtype=int)))


def matrix_rank(matrix: Any) -> int:
    if not _is_rational(matrix := array_of(matrix)):
        raise NotExact("the rank of a matrix that is not rational")
    return int(_in_flint(matrix, True).rank())


def _roots(rational: Any) -> list[Any]:
    """Return the eigenvalues with their multiplicities. A rational one stays exact."""
    found: list[Any] = []
    for factor, count in rational.charpoly().factor()[1]:
        if factor.degree() == 1:
            found += [Real(-factor[0] / factor[1])] * count
            continue
        for root, _ in factor.complex_roots():
            found += [Real(root.real) if root.imag.is_zero() else Complex(root)] * count
    return found


def _centre_and_error(matrix: Any) -> tuple[Any, Real]:
    """Return a symmetric matrix of fractions, and its distance from the lower triangle's matrix."""
    matrix = np.where(np.tri(len(matrix), dtype=bool), matrix, matrix.T)
    centres = [each.value if each.is_fraction else each.ball.mid().fmpq() for each in matrix.flat]
    error = sum((each.ball.rad() for each in matrix.flat if not each.is_fraction), arb(0))
    return fmpq_mat(*matrix.shape, centres), Real(arb(0, error.upper()))


@_stacked
def eigvalsh(matrix: Any) -> Any:
    """By Weyl's inequality, no eigenvalue moves by more than the matrix does."""
    centre, error = _centre_and_error(matrix)
    values = sorted(_roots(centre))
    return array_of(values if error.is_fraction else [each + error for each in values])


def eigvals(matrix: Any) -> Any:
    if _is_rational(matrix := array_of(matrix)):
        return np.array(_roots(_in_flint(matrix, True)), dtype=object).view(Spectrum)
    try:
        values = acb_mat(_in_flint(matrix, False)).eig(multiple=True)
    except ValueError:
        raise Undecided("eigenvalues that are not told apart") from None
    return np.array(list(map(Complex, values)), dtype=object).view(Spectrum)


class Spectrum(np.ndarray):
    """Eigenvalues, some of which may be Complex."""

    def __abs__(self) -> Any:
        return array_of([abs(each) for each in self.flat])

    @property  # type: ignore[misc]
    def real(self) -> Any:
        return array_of([each.real for each in self.flat])


@_stacked
def svdvals(matrix: Any) -> Any:
    gram = matrix.T @ matrix if len(matrix) > matrix.shape[1] else matrix @ matrix.T
    return array_of([_root(each) for each in eigvalsh(gram)[::-1]])


def _root(square: Real) -> Real:
    """Its ball may reach under 0, although the number itself does not."""
    return (square if square.is_fraction else Real(square.ball.nonnegative_part())).sqrt()


def svd(matrix: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    if compute_uv:
        raise NotExact("np.linalg.svd, with its vectors")
    return svdvals(matrix)


def cond(matrix: Any) -> Any:
    values = svdvals(matrix)
    return values[..., 0] / values[..., -1]


def cholesky(matrix: Any) -> Any:
    matrix = array_of(matrix)
    lower = 0 * matrix
    for row, column in zip(*np.tril_indices(len(matrix)), strict=True):
        rest = real(matrix[row, column] - (lower[row, :column] * lower[column, :column]).sum())
        lower[row, column] = rest.sqrt() if row == column else rest / lower[column, column]
    return lower


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = array_of(x)
    if not isinstance(x, np.ndarray):
        return abs(x)
    if ord is None or (isinstance(ord, str) and ord == "fro"):
        return np.frompyfunc(_root, 1, 1)((x * x).sum(axis=axis, keepdims=keepdims))
    if x.ndim == 2 and axis is None:
        return _matrix_norm(x, ord)
    if isinstance(axis, tuple):
        raise NotExact("np.linalg.norm over two axes")
    if ord == 0:
        return (x != 0).sum(axis=axis, keepdims=keepdims)
    if real(ord).is_infinite:
        return (abs(x).max if ord > 0 else abs(x).min)(axis=axis, keepdims=keepdims)
    powers: Any = abs(x) ** real(ord)
    return powers.sum(axis=axis, keepdims=keepdims) ** (1 / real(ord))


def _matrix_norm(matrix: Any, order: Any) -> Any:
    if isinstance(order, str):
        return svdvals(matrix).sum()
    if abs(order) == 2:
        return svdvals(matrix)[0 if order > 0 else -1]
    sums = abs(matrix).sum(axis=1 if abs(order) == math.inf else 0)
    return sums.max() if order > 0 else sums.min()


@_stacked
def expm(matrix: Any) -> Any:
    return _from_flint(_in_flint(matrix, False).exp())


def of_symmetric(
    matrix: Any, function: Callable[[Real], Real], slope: Callable[[Real], Real]
) -> Any:
    """Apply a function to a symmetric matrix, by interpolating it at the eigenvalues.

    ``slope`` is its derivative, whose size must be largest at an end of the spectrum.
    """
    centre, error = _centre_and_error(array_of(matrix))
    nodes = list({id(each): each for each in sorted(_roots(centre))}.values())
    centre, identity = _from_flint(centre), array_of(np.eye(len(matrix), dtype=int))
    found = 0 * identity
    for node in nodes:
        factors = [(centre - identity * x) / (node - x) for x in nodes if x is not node]
        found = found + reduce(np.matmul, factors, identity) * function(node)
    if error.is_fraction:
        return found
    steepest = abs(slope(nodes[0] + error)).maximum(abs(slope(nodes[-1] + error)))
    return found + error * steepest
