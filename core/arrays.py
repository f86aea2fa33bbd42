"""Array types, random streams, and the little linear algebra that several modules share."""

import math

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Array = NDArray[np.float64]
Arms = NDArray[np.intp]


def generator(*entropy: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(entropy)))


def unit(vectors: Array) -> Array:
    """Scale each vector on the last axis to length 1. Zero stays zero."""
    squares = np.square(vectors)
    if squares.size == squares.shape[-1]:  # one vector, for which Python's floats are quicker
        return vectors / (math.sqrt(np.add.reduce(squares, axis=None)) or 1.0)
    lengths = np.sqrt(squares.sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1.0))


def all_finite(array: Array) -> bool:
    """On the small arrays of a block, counting takes half the time of ``all``."""
    return bool(np.count_nonzero(np.isfinite(array)) == array.size)


def svd(matrix: Array) -> tuple[Array, Array, Array]:
    """Return the thin SVD, retrying with the slower driver if the fast one does not converge."""
    try:
        left, values, right = np.linalg.svd(matrix, full_matrices=False)
    except np.linalg.LinAlgError:
        left, values, right = scipy.linalg.svd(matrix, full_matrices=False, lapack_driver="gesvd")
    return left, values, right
