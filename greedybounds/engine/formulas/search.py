"""The search of one link, over its sizes and ever further out, with each find judged exactly."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from greedybounds.bounds.notation.evaluation import TooLarge
from greedybounds.bounds.notation.problem import Link, Problem
from greedybounds.bounds.notation.tree import ZERO
from greedybounds.core.arrays import Array
from greedybounds.engine.formulas import gradients, plainer
from greedybounds.engine.formulas.batch import EMPTY_TIE, NO_VALUE, Batch
from greedybounds.engine.formulas.climb import CLEARLY_BROKEN, Climbed, climb
from greedybounds.engine.formulas.exact import Judged, judge
from greedybounds.engine.formulas.sizes import Sizes, choices_of

# How far from 1 the numbers may go in each stage, and its share of the work.
STAGES = ((30.0, 0.5), (1e4, 0.3), (1e12, 0.2))
_STAGE_FROM_A_TIE = (1e4, 0.5)
_WORK = 8e7  # with no sizes; about a tenth of a second
_WORK_WITH_SIZES = 7e8
_WORK_OF_GRADIENTS = 6e7  # at one choice of sizes
_WORK_WITH_EQUALITIES = 1.5  # times as much
_DOUBT = 1e-6  # a score that exact arithmetic must explain
_CANCELLED = 0.01  # sides that are so small beside their terms tie at 0
_MOST_JUDGED = 150
_MOST_JUDGED_WITH_INTEGRALS = 16
_REPEATS = 12
_PROPOSALS = 3  # from one climb
_WIDEST_VALUELESS = 64
_VALUELESS = 4  # points of one climb, at which floats gave no value, that are judged


@dataclass
class Findings:
    broken: Judged | None = None
    undefined: Judged | None = None
    doubted: Judged | None = None  # floats break the link there, and exact arithmetic cannot tell
    closest: Judged | None = None
    closest_score: float = NO_VALUE
    points: int = 0
    inside: int = 0  # first points that met the hypotheses
    valueless: int = 0  # those of them at which floats gave no value
    is_any_inside: bool = False
    has_skipped_a_face: bool = False
    is_too_large: bool = False  # whether some sizes were
    was_cut_short: bool = False
    largest: Sizes | None = None  # of each size that was tried
    by_size: dict[str, dict[int, float]] = field(default_factory=dict)  # the best score at each


class Search:
    def __init__(
        self,
        problem: Problem,
        link: Link,
        effort: float,
        rng: np.random.Generator,
        deadline: float | None = None,
    ) -> None:
        self.problem, self.link, self.effort, self.rng = problem, link, effort, rng
        self.deadline = deadline or math.inf
        self.found = Findings()
        self.has_equalities = any(each.needs_solving for each in problem.conditions)
        self.sizes = problem.sizes_of(link)
        self._judged_left = _MOST_JUDGED_WITH_INTEGRALS if link.is_approximate else _MOST_JUDGED
        self._too_large: list[Sizes] = []
        self._best: tuple[Batch, Array] | None = None

    def run(self) -> Findings:
        choices = choices_of(self.problem, self.sizes, self.effort, self.rng)
        work = self.effort * (_WORK_WITH_SIZES / max(len(choices), 6) if self.sizes else _WORK)
        work *= _WORK_WITH_EQUALITIES if self.has_equalities else 1
        for reach, share in STAGES:
            self._climb_at_each(choices, reach, work * share)
        if (origin := self._value_of_the_tie()) is not None:
            self._climb_from_a_tie(origin, choices, work)
        if not (self.link.has_constant or self.has_equalities or self.link.is_approximate):
            for sizes in choices:
                if self.found.broken is None:
                    self._follow_gradients(sizes)
        if self._best and not self.found.broken:
            self.found.closest = self.plain_version(*self._best, self.found.closest_score - 1e-3)
            if self.found.closest and self.found.closest.outcome == "broken":
                self.found.broken = self.found.closest
        return self.found

    def _climb_at_each(
        self, choices: list[Sizes], reach: float, work: float, origin: float | None = None
    ) -> None:
        for sizes in choices:
            if self.found.broken is None:
                self.climb(sizes, reach, work, origin=origin)

    def _value_of_the_tie(self) -> float | None:
        """Return the value at which the sides tie at the closest point, if they do."""
        link = self.link
        if self.found.broken or self._best is None or link.has_constant or link.sign != "<=":
            return None
        batch, point = self._best
        [small], [big], [scale] = batch.sides(batch.frame(point[None]), 1)
        if abs(small) + abs(big) < _CANCELLED * scale:
            return None if ZERO in (link.small, link.big) else 0.0
        return float(small) if self.found.closest_score > -_DOUBT else None

    def _climb_from_a_tie(self, origin: float, choices: list[Sizes], work: float) -> None:
        """Climbs are drawn to a trivial tie, such as 1 against 1 where an exponent vanishes.

        Measured from that value, the gap no longer closes there, so they can climb elsewhere.
        """
        found, (reach, share) = self.found, _STAGE_FROM_A_TIE
        tie = found.closest_score, self._best
        if not origin:  # 0 against 0 does not show how close the sides come
            found.closest_score, self._best = EMPTY_TIE, None
        self._climb_at_each(choices, reach, work * share, origin)
        if self._best is None:
            found.closest_score, self._best = tie

    def _follow_gradients(self, sizes: Sizes) -> None:
        with suppress(TooLarge):
            batch = Batch(self.problem, self.link, sizes)
            layout = batch.layout
            if layout.is_empty or layout.width not in gradients.WIDTHS or layout.is_whole.any():
                return
            if time.monotonic() < self.deadline:
                best = gradients.ascended(batch, _WORK_OF_GRADIENTS * self.effort, self.rng)
                self.found.points += batch.evaluations
                if len(best) and batch.scores(best[:1])[0] > 0:
                    self.climb(sizes, gradients.REACH, _WORK * self.effort, starts=best)

    def climb(
        self,
        sizes: Sizes,
        reach: float,
        work: float,
        starts: Array | None = None,
        origin: float | None = None,
    ) -> tuple[Batch, Climbed] | None:
        found = self.found
        found.was_cut_short |= time.monotonic() > self.deadline
        if found.was_cut_short or any(
            all(sizes[n] >= own[n] for n in own) for own in self._too_large
        ):
            return None
        try:
            batch = Batch(self.problem, self.link, sizes, origin)
            if batch.layout.is_empty:
                return None
            climbed = climb(batch, reach, work, self.rng, starts)
            self._note(batch, climbed)
            self._look_at_valueless(batch, climbed.valueless)
            if not self.link.has_constant:
                self._propose(batch, climbed)
        except TooLarge:
            self._too_large.append(sizes)
            found.is_too_large = True
            return None
        return batch, climbed

    def _note(self, batch: Batch, climbed: Climbed) -> None:
        found, sizes = self.found, batch.layout.sizes
        found.points += batch.evaluations
        found.inside += climbed.inside
        found.valueless += len(climbed.valueless)
        if climbed.scores[0] >= NO_VALUE:
            found.is_any_inside = True
            found.largest = {
                name: max(size, (found.largest or sizes)[name]) for name, size in sizes.items()
            }
            for name, size in sizes.items():
                own = found.by_size.setdefault(name, {})
                own[size] = max(own.get(size, NO_VALUE), float(climbed.scores[0]))
        # A later point is likely to be less plain, so it must be clearly closer.
        score = float(climbed.scores[0] if self.link.has_constant else min(climbed.scores[0], 0))
        if score > found.closest_score + 1e-3:
            found.closest_score, self._best = score, (batch, climbed.points[0])

    def judge(self, batch: Batch, point: Array) -> Judged:
        self._judged_left -= 1
        return judge(batch, point)

    def _look_at_valueless(self, batch: Batch, points: Array) -> None:
        """Floats may only have overflowed. Exact arithmetic tells that from having no value."""
        on_a_face = batch.layout.is_on_a_face(points)
        self.found.has_skipped_a_face |= bool(on_a_face.any())
        if self.found.undefined or on_a_face.all() or batch.layout.width > _WIDEST_VALUELESS:
            return
        for point in plainer.plainest_first(points[~on_a_face])[:_VALUELESS]:
            if self._judged_left <= _MOST_JUDGED_WITH_INTEGRALS // 2:  # the rest is for proposals
                return
            judged = self.judge(batch, point)
            if judged.outcome in ("undefined", "broken"):
                plain = (
                    self.judge(batch, each) for each in plainer.roundings(batch.layout, point)[:4]
                )
                judged = next((each for each in plain if each.outcome == judged.outcome), judged)
                setattr(self.found, judged.outcome, judged)
                return

    def _propose(self, batch: Batch, climbed: Climbed) -> None:
        link = self.link
        least = 1e-7 if link.is_approximate else 1e-8 if self.has_equalities else 1e-14
        least = -1e-9 if link.sign == "<" else least
        above = np.flatnonzero(climbed.scores > least)
        for at in dict.fromkeys(
            above[np.linspace(0, len(above) - 1, _PROPOSALS).astype(int)] if above.size else []
        ):
            # The best of many scores may owe its place to a lucky estimate of its rounding error.
            score = float(batch.scores(np.tile(climbed.points[at], (_REPEATS, 1))).min())
            if score <= least or (self._judged_left <= 0 and score < _DOUBT):
                continue
            judged = self.plain_version(
                batch,
                climbed.points[at],
                min(score / 2, CLEARLY_BROKEN) if score > 0 else least,
                "broken",
            )
            if judged and judged.outcome == "broken":
                self.found.broken = judged
                return
            if judged and judged.outcome == "unknown" and score > _DOUBT:
                self.found.doubted = self.found.doubted or judged
                return

    def plain_version(
        self, batch: Batch, point: Array, least_score: float, wanted: str = "holds"
    ) -> Judged | None:
        """Return the verdict on the plainest point near this one that has the wanted outcome."""
        last = None
        for count, candidate in enumerate(self._candidates(batch, point, least_score)):
            judged = self.judge(batch, candidate)
            if judged.outcome in (wanted, "broken") and self._is_close(judged, least_score, wanted):
                return judged
            last = last if judged.outcome == "outside" else judged
            if batch.link.is_approximate and count:
                break
        return last

    def _is_close(self, judged: Judged, least_score: float, wanted: str) -> bool:
        """With an equality, floats cannot vet a rounded point, so its exact sides must."""
        if (
            wanted == "broken"
            or judged.outcome == "broken"
            or not self.has_equalities
            or not judged.sides
        ):
            return True
        small, big = judged.sides.left, judged.sides.right
        if self.link.has_constant:
            return judged.sides.ratio >= math.exp(least_score)
        return small - big >= least_score * (abs(small) + abs(big))

    def _candidates(self, batch: Batch, point: Array, least_score: float) -> Iterator[Array]:
        if self.has_equalities:
            yield from plainer.roundings(batch.layout, point)
            return
        for start in (plainer.simplified(batch, point, least_score), point):
            points = plainer.roundings(batch.layout, start)
            yield from points[batch.scores(points) >= least_score][:3] if len(points) else []
        yield point
