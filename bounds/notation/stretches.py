"""An event's chance: that of the stretches, between its cuts, on which it holds."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from greedybounds.bounds.notation.evaluation import Frame
from greedybounds.bounds.notation.tree import Node, function


def chance(node: Node, frame: Frame) -> Any:
    """A stretch of whole numbers runs from one edge, which it leaves out, to the next."""
    (event, below, above, low, high, centre, *cuts), numbers = node.args, frame.numbers
    if is_discrete := node.value:
        floors = [function("floor", cut) for cut in cuts]
        cuts = [*floors, *(function("ceil", cut) - 1 for cut in cuts)]
        low, centre = low - 1, function("floor", centre)
    found: list[Callable[[], Any]] = [partial(frame, cut) for cut in (centre, *cuts)]
    edges = numbers.edges(found, frame(low), frame(high))
    places = [frame.at(node.binds, np.asarray(edge)) for edge in edges]
    masses = [places[0](below)]
    for start, end in pairwise(places):
        # A difference of two small chances keeps its digits.
        is_low = numbers.nearest(end(below)) < 0.5
        masses.append(np.where(is_low, end(below) - start(below), start(above) - end(above)))
    masses.append(places[-1](above))
    if is_discrete:
        probes = [*edges, edges[-1] + 1]
    else:
        first = numbers.operate("max", frame(low), edges[0] - abs(edges[0]) - 1)
        last = numbers.operate("min", frame(high), edges[-1] + abs(edges[-1]) + 1)
        probes = [(a + b) / 2 for a, b in pairwise([first, *edges, last])]
    total = numbers.array(0)
    for mass, probe in zip(masses, probes, strict=True):
        if not _is_empty(mass).all():  # the event may have no value there
            holds = frame.at(node.binds, np.asarray(probe))(event)
            total = total + np.where(_is_empty(mass), mass, mass * holds)
    return total


def _is_empty(mass: Any) -> Any:
    if mass.dtype == object:
        return np.array(mass.item().is_fraction and not mass.item())
    return mass == 0
