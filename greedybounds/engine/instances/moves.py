"""Moves. Each changes a table of genes in place; its rows are in the order of a sequence."""

from random import Random

import numpy as np

from greedybounds.core.arrays import Array

_MIN_STEP_SIZE = 1e-5  # mutation steps have every scale from this to the whole range


class Sampler(Random):
    """Single draws come from Python's generator, which is ten times as quick as numpy's."""

    def __init__(self, rng: np.random.Generator) -> None:
        super().__init__(int(rng.integers(2**62)))
        self.rng = rng

    def below(self, count: int) -> int:
        return int(self.random() * count)

    def size(self, most: int) -> int:
        """Draw from 1 to ``most``, on a log scale."""
        return int((most + 1) ** self.random())

    def step(self) -> float:
        return float(_MIN_STEP_SIZE ** (self.random() ** 2))

    def stretch(self, genes: Array, least: int = 1) -> Array:
        """Return a view of some consecutive rows, or of one column of them."""
        length = min(self.size(len(genes)) + least - 1, len(genes))
        start = min(max(self.below(len(genes) + 1) - length // 2, 0), len(genes) - length)
        rows = genes[start : start + length]
        return rows if self.random() < 0.5 else rows[:, self.below(genes.shape[1])]


def nudge_one(genes: Array, sampler: Sampler, zero: float) -> None:
    genes.flat[sampler.below(genes.size)] += sampler.gauss(0, sampler.step())


def nudge_all(genes: Array, sampler: Sampler, zero: float) -> None:
    genes += sampler.rng.normal(0, sampler.step() / genes.size**0.25, genes.shape)


def nudge_a_stretch(genes: Array, sampler: Sampler, zero: float) -> None:
    part = sampler.stretch(genes)
    step = sampler.step()
    shape = part.shape[1:] if sampler.random() < 0.5 else part.shape
    part += sampler.rng.normal(0, step, shape)


def trade(genes: Array, sampler: Sampler, zero: float) -> None:
    """Move an amount from one entry to another, which keeps their sum."""
    amount = sampler.gauss(0, sampler.step())
    genes.flat[sampler.below(genes.size)] += amount
    genes.flat[sampler.below(genes.size)] -= amount


def rescale(genes: Array, sampler: Sampler, zero: float) -> None:
    part = sampler.stretch(genes)
    part[:] = zero + (part - zero) * 2 ** sampler.gauss(0, 4 * sampler.step())


def redraw(genes: Array, sampler: Sampler, zero: float) -> None:
    genes.flat[sampler.below(genes.size)] = sampler.random()


def snap_one(genes: Array, sampler: Sampler, zero: float) -> None:
    genes.flat[sampler.below(genes.size)] = (0, 1, zero, 0.5)[sampler.below(4)]


def snap_a_stretch(genes: Array, sampler: Sampler, zero: float) -> None:
    part, way = sampler.stretch(genes), sampler.below(4)
    part[:] = (0, 1, zero)[way] if way < 3 else part.round()


def flip(genes: Array, sampler: Sampler, zero: float) -> None:
    part = sampler.stretch(genes)
    part[:] = 1 - part


def copy_one(genes: Array, sampler: Sampler, zero: float) -> None:
    genes.flat[sampler.below(genes.size)] = genes.flat[sampler.below(genes.size)]


def swap(genes: Array, sampler: Sampler, zero: float) -> None:
    first, second = sampler.below(len(genes)), sampler.below(len(genes))
    genes[first], genes[second] = genes[second].copy(), genes[first].copy()


def repeat(genes: Array, sampler: Sampler, zero: float) -> None:
    """Fill a stretch by repeating its start, or its end."""
    part = sampler.stretch(genes, 2)[:: sampler.choice((1, -1))]
    part[:] = part[np.arange(len(part)) % sampler.size(max(len(part) - 1, 1))]


def rotate(genes: Array, sampler: Sampler, zero: float) -> None:
    part = sampler.stretch(genes, 2)[:: sampler.choice((1, -1))]
    shift = sampler.size(max(len(part) // 2, 1))
    part[:] = np.concatenate([part[shift:], part[:shift]])


def reverse(genes: Array, sampler: Sampler, zero: float) -> None:
    part = sampler.stretch(genes, 2)
    part[:] = part[::-1].copy()


def sort(genes: Array, sampler: Sampler, zero: float) -> None:
    part = sampler.stretch(genes, 2)
    part[:: sampler.choice((1, -1))] = np.sort(part, axis=0)


MOVES = (
    *(nudge_one, nudge_all, nudge_a_stretch, trade, rescale, redraw),
    *(snap_one, snap_a_stretch, flip, copy_one, swap, repeat, rotate, reverse, sort),
)
