"""Integrals and infinite sums on floats. Each gives NaN where it has not settled."""

from itertools import pairwise
from typing import Any

import numpy as np

from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.tree import INFINITY, Node

# The nodes of the double exponential rule, which copes with singular and infinite ends.
_STEP = 1 / 20
_T = np.arange(-80, 81) * _STEP
_OUT = np.exp(np.pi / 2 * np.sinh(_T))
_OUT_WEIGHTS = _STEP * np.pi / 2 * np.cosh(_T) * _OUT
_SHARES = 1 / (1 + np.exp(-np.pi * np.sinh(_T)))
_WEIGHTS = _STEP * np.pi * np.cosh(_T) * _SHARES * _SHARES[::-1]
_SETTLED = 1e-4  # between this step and twice it. The error is about the square of that
_NEGLIGIBLE = 1e-11
_WINDOW = 160  # the whole numbers around a law's mean that are added up
_FIRST_TERMS = 64
_DOUBLINGS = 4


def edges(cuts: list[Any], low: Any, high: Any) -> list[Any]:
    """The first cut stands in for any that does not exist."""
    kept = (np.clip(np.where(np.isfinite(cut), cut, cuts[0]), low, high) for cut in cuts)
    return list(np.sort(np.stack(np.broadcast_arrays(*kept)), axis=0))


def _column(values: Any, frame: Frame) -> Any:
    return values.reshape(-1, *(1,) * frame.depth)


def integral(node: Node, frame: Frame) -> Any:
    body, low, high, *cuts = node.args
    ends = frame(low), frame(high)
    least, most = np.minimum(*ends), np.maximum(*ends)
    shares, out = _column(_SHARES, frame), _column(_OUT, frame)
    points = [least, *edges([frame(cut) for cut in cuts], least, most), most]
    total = coarse = size = lost = np.zeros(())
    for at, (start, end) in enumerate(pairwise(points)):
        if at == 0 and low == -INFINITY:
            places, weights = end - out, _column(_OUT_WEIGHTS, frame)
        elif at == len(points) - 2 and high == INFINITY:
            places, weights = start + out, _column(_OUT_WEIGHTS, frame)
        elif (start == end).all():
            continue
        else:
            width = end - start
            places = np.where(shares < 0.5, start + width * shares, end - width * shares[::-1])
            weights = width * _column(_WEIGHTS, frame)
        terms = np.where(
            weights == 0, 0, frame.along(node.binds, places).spread(body, len(_T)) * weights
        )
        # Far out, a term may overflow. It can be left out if those beside it are negligible.
        is_missing = ~np.isfinite(terms)
        terms = np.where(is_missing, 0, terms)
        is_last = np.roll(is_missing, 1, axis=0) | np.roll(is_missing, -1, axis=0)
        is_last[[0, -1]] = True
        lost = lost + np.where(
            is_missing[len(_T) // 2], np.inf, (np.abs(terms) * is_last).sum(axis=0)
        )
        total, coarse = total + terms.sum(axis=0), coarse + 2 * terms[::2].sum(axis=0)
        size = size + np.abs(terms).sum(axis=0)
    is_settled = (np.abs(total - coarse) <= _SETTLED * size) & (lost <= 1e3 * _NEGLIGIBLE * size)
    return np.where(
        is_settled & ~np.isnan(least), np.where(ends[0] > ends[1], -total, total), np.nan
    )


def counts(node: Node, frame: Frame) -> Any:
    body, high, centre = node.args
    first = np.maximum(np.floor(frame(centre)) - _WINDOW // 2, 0)
    places = first + _column(np.arange(_WINDOW), frame)
    terms = np.where(places > frame(high), 0, frame.along(node.binds, places).spread(body, _WINDOW))
    size = np.abs(terms).sum(axis=0)
    at_the_ends = np.abs(terms[-1]) + np.abs(terms[0]) * (first > 0)
    covers_all = (first == 0) & (frame(high) < _WINDOW)
    return np.where(covers_all | (at_the_ends < _NEGLIGIBLE * size), terms.sum(axis=0), np.nan)


def series(node: Node, frame: Frame) -> Any:
    """Partial sums of doubling lengths are extrapolated, if the terms fall only like a power."""
    body, first = node.args[0], frame.size(node.args[1])
    sums, done, is_settled = [np.zeros(())], 0, np.array(False)
    for length in (_FIRST_TERMS * 2**step for step in range(_DOUBLINGS + 1)):
        places = np.arange(first + done, first + length, dtype=float)
        terms = frame.along(node.binds, places).spread(body, len(places))
        terms = np.where(is_settled, 0, terms)  # later terms may overflow
        sums.append(sums[-1] + terms.sum(axis=0))
        done = length
        is_settled = np.abs(terms[-8:]).sum(axis=0) * length <= 1e-14 * np.abs(sums[-1])
        if (is_settled | ~np.isfinite(sums[-1])).all():
            return sums[-1]
    once = _extrapolated(sums[1:])
    [twice] = _extrapolated(once)
    steps = np.diff(np.broadcast_arrays(*sums[-4:]), axis=0)
    before, share = steps[1] / steps[0], steps[2] / steps[1]
    is_falling = (np.abs(share) < 0.95) & (np.abs(share / before - 1) < 0.02)
    is_trusted = is_falling & (np.abs(twice - once[-1]) < 1e-5 * np.abs(twice))
    return np.where(is_settled, sums[-1], np.where(is_trusted, twice, np.nan))


def _extrapolated(sums: list[Any]) -> list[Any]:
    """Aitken's rule is exact if each step is a fixed share of the last."""
    found = []
    for a, b, c in zip(sums, sums[1:], sums[2:], strict=False):
        bend = (c - b) - (b - a)
        found.append(np.where(np.abs(bend) > 1e-14 * np.abs(c), c - (c - b) ** 2 / bend, c))
    return found
