"""The very normal draws that numpy gives, in a third of the time. They are a round's main cost.

numpy calls its bit generator through a pointer for each number, and branches on each sign. Here
one compiled loop holds both SFC64 (Doty-Humphrey, 2010) and the ziggurat method (Marsaglia and
Tsang, 2000). It reads a word's bits as numpy does, so no figure depends on which of them drew.
"""

import ctypes
import math
from functools import lru_cache

import numpy as np
from numba import config
from numba.np.random import _constants as ziggurat  # numpy's tables, which numpy does not expose
from numpy.typing import NDArray

from greedybounds.core.arrays import Array
from greedybounds.core.kernels import kernel

# The area under the density is covered by 256 layers of equal area. The lowest holds the tail.
_STEP = ziggurat.wi_double  # each layer's width, over the 2^52 places across it
_COVERED = ziggurat.ki_double.astype(np.int64)  # the places that lie under the layer above
_DENSITY = ziggurat.fi_double  # at each layer's outer edge
_TAIL_START, _TAIL_SCALE = ziggurat.ziggurat_nor_r, ziggurat.ziggurat_nor_inv_r

State = tuple[np.uint64, np.uint64, np.uint64, np.uint64]


def standard_normal(shape: tuple[int, ...], rng: np.random.Generator) -> Array:
    out = np.empty(shape)
    fill_normal(out, rng)
    return out


def fill_normal(out: Array, rng: np.random.Generator) -> None:
    """Do what ``rng.standard_normal(out=out)`` does. ``out`` must be contiguous."""
    if (words := _words_of(rng)) is None:
        rng.standard_normal(out=out)
    else:
        _fill(out.ravel(), words)


@lru_cache(maxsize=4)
def _words_of(rng: np.random.Generator) -> NDArray[np.uint64] | None:
    """Return a view of an SFC64's state, as copying it in and out would cost a small block more.

    There is none for another generator, such as the one that subset simulation puts in its place.
    """
    is_usual = type(rng) is np.random.Generator and type(rng.bit_generator) is np.random.SFC64
    if not is_usual or config.DISABLE_JIT:
        return None
    memory = (ctypes.c_uint64 * 4).from_address(rng.bit_generator.ctypes.state_address)
    return np.frombuffer(memoryview(memory), np.uint64)


@kernel
def _next_word(state: State) -> tuple[np.uint64, State]:
    first, second, third, counter = state
    word = first + second + counter
    rotated = third << np.uint64(24) | third >> np.uint64(40)
    mixed = second ^ second >> np.uint64(11)
    return word, (mixed, third * np.uint64(9), rotated + word, counter + np.uint64(1))


@kernel
def _next_uniform(state: State) -> tuple[float, State]:
    word, state = _next_word(state)
    return float(word >> np.uint64(11)) / 2.0**53, state


@kernel
def _past_the_layers(state: State) -> tuple[float, State]:
    """Return how far into the tail a draw lies, by rejection from an exponential law."""
    while True:
        for_the_excess, state = _next_uniform(state)
        for_the_test, state = _next_uniform(state)
        excess = -_TAIL_SCALE * math.log1p(-for_the_excess)
        if excess * excess < -2 * math.log1p(-for_the_test):
            return excess, state


@kernel
def _fill(out: Array, words: NDArray[np.uint64]) -> None:
    """Fill ``out``, and leave the generator's next state in ``words``."""
    state, filled = (words[0], words[1], words[2], words[3]), 0
    while filled < len(out):
        word, state = _next_word(state)
        bits = np.int64(word)
        layer, is_negative, place = bits & 255, bits >> 8 & 1, bits >> 9 & (2**52 - 1)
        size = place * _STEP[layer]
        is_under_the_density = place < _COVERED[layer]  # as it is 99 times in 100
        if not is_under_the_density and layer == 0:
            excess, state = _past_the_layers(state)
            size, is_negative = _TAIL_START + excess, place >> 8 & 1
        elif not is_under_the_density:
            share, state = _next_uniform(state)
            height = _DENSITY[layer] + share * (_DENSITY[layer - 1] - _DENSITY[layer])
            if height >= math.exp(-size * size / 2):
                continue
        out[filled] = size * (1 - 2 * is_negative)
        filled += 1
    words[0], words[1], words[2], words[3] = state
