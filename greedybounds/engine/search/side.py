"""One side of a statement, upper or lower: its search, and the settings that its record shows."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import cast

from greedybounds.analysis import conclusions
from greedybounds.analysis.conclusions import Found
from greedybounds.bounds.language.domain import Domain, Key
from greedybounds.bounds.language.following import TailTrial
from greedybounds.bounds.language.statement import Sense
from greedybounds.bounds.statistics.ratios import Ratio
from greedybounds.bounds.verdict.decide import settle
from greedybounds.bounds.verdict.evidence import Profile, Side
from greedybounds.bounds.verdict.findings import Decision, Finding, Purpose, Request
from greedybounds.bounds.verdict.rules import Rule
from greedybounds.core.arrays import Array
from greedybounds.engine.instances.landscape import Landscape
from greedybounds.engine.search.allocator import Allocator, FreshRuns, SearchSampler
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.first_search import FirstSearch
from greedybounds.engine.search.lines import Line, Slot
from greedybounds.engine.search.runs import FINAL, PROFILE
from greedybounds.engine.search.shrinking import as_bad_and_plainer, climbed, shrinking
from greedybounds.engine.search.tuning import TUNING
from greedybounds.results import base as records
from greedybounds.results.base import Measured
from greedybounds.results.theorems import TheoremResult

_FEW_FINAL_RUNS = TUNING.final_runs // 4
_FEWEST_FINAL = 8  # repeats, each of many runs
_PRECISE_ENOUGH = 0.02  # a constant with this standard error needs no more runs than those
_CLEAR = 2  # a counterexample keeps the root of its ratio, or this much
_WORTH_SHOWING = 1.05  # times its excess, for the worst point to be shown beside it
_KEPT_BY_SHRINKING = 0.8  # of a counterexample's ratio
_KEPT_OF_AN_INSTANCE = 0.95  # which gives the constant too


def stored_key(domain: Domain, point: Measured, others: Sequence[Measured] = ()) -> Key:
    """A point beyond the ranges is stored without its instance, and takes the last one."""
    key = domain.key(point.setting)
    source = next((each for each in (point, *others[::-1]) if each.instance), None)
    if source is None:
        return key
    landscape = Landscape(domain, domain.key(source.setting))
    return (*key[:-1], landscape.instance_of(source.instance))


class SideSearch:
    def __init__(self, archive: Archive, sense: Sense, scale: float) -> None:
        self.archive, self.sense = archive, sense
        self.runs, self.domain, self.statistic = archive.runs, archive.domain, archive.statistic
        self.fresh = FreshRuns(archive, archive.theorem.effort * scale)
        self.first_search = FirstSearch(archive, self.fresh.effort)
        self.stopped_early = False
        self._is_blatant = False  # whether the search itself met the violation that stopped it
        self._unsearched: list[Line] = []  # the other lines, if one line's growth stopped it
        self._stored_verdict = ""  # that of a baseline whose search stands in for this one
        self.shown: Key = ()  # the setting that the record shows
        self.recorded: list[tuple[Key, Measured]] = []  # every point of the record
        # For a violation: the settings behind it, the simplest that fails, and the worst.
        self.deciding: list[Key] = []
        self.counterexample: Key | None = None
        self.highest: Key | None = None

    # Searching

    def start(self, known: TheoremResult | None) -> None:
        """With ``known``, start from its worst settings."""
        if known is None:
            self.archive.start({})
            return
        lines = {
            self.domain.names.index(profile.variable): [
                stored_key(self.domain, point, profile.points) for point in profile.points
            ]
            for profile in known.profiles
            if profile.side == self.sense and not profile.held
        }
        self.archive.start(lines, stored_key(self.domain, known.worst) if known.worst else None)

    def search(self) -> None:
        """Run the first search, unless a blatant violation ends it."""
        has_constant = self.domain.statement.has_constant
        is_refuted = self._try_to_refute_a_rate if has_constant else self._try_to_refute_a_constant
        self._is_blatant = any(is_refuted() for _ in self.first_search.stages())
        self.stopped_early = self._is_blatant

    def rely_on(self, baseline: TheoremResult) -> None:
        """Search only for instances, as a changed measure may have quite another worst one."""
        self._stored_verdict = baseline.verdict
        if self.domain.forall and baseline.verdict == "violated":
            self.stopped_early = True  # so it is searched if the violation does not stand
        elif self.domain.forall:
            self.search()

    def wants(self, request: Request) -> bool:
        """A check that starts from a baseline tells tight from holds only if one is expected."""
        is_either_enough = self._stored_verdict and "holds" in self.archive.theorem.expected
        return not (request.purpose is Purpose.SHARPEN and is_either_enough)

    def resume(self) -> None:
        """Search in full after all, if the violation that ended the search did not stand."""
        if not self.stopped_early:
            return
        self.stopped_early, self._is_blatant, self._unsearched = False, False, []
        self._stored_verdict = ""
        for line in self.archive.lines:
            self.archive.retract(line)
        for _ in self.first_search.stages():
            pass
        if self.domain.statement.has_constant:
            self.look_beyond()

    def _try_to_refute_a_constant(self) -> bool:
        worst, climbs = self._candidates()[0], self.archive.climbs
        if climbs and any(map(self._is_refuted_at, climbs.often_failing)):
            return True
        return self.archive.score(worst) > 0 and self._is_refuted_at(worst)

    def _is_refuted_at(self, key: Key) -> bool:
        allocator = Allocator(self.fresh, [], [key], is_hasty=True)
        return settle(SearchSampler([allocator])).verdict == "violated"

    def _try_to_refute_a_rate(self) -> bool:
        archive = self.archive

        def rise(line: Line) -> float:
            scores = [max(archive.score(key), -1e3) for key in line.keys]
            return scores[-1] - max(scores[: len(scores) // 3 or 1])

        line = max(
            (each for each in archive.lines if each.direction and each.is_main),
            key=rise,
            default=None,
        )
        if line is None or rise(line) < TUNING.blatant:
            return False
        slots = [(line, place) for place in range(line.in_range - 1)]  # a low start may be a miss
        archive.explore(slots, climbing=TUNING.climbing)
        allocator = Allocator(self.fresh, [line], is_hasty=True)
        if settle(SearchSampler([allocator])).verdict == "violated":
            self._unsearched = [other for other in archive.lines if other is not line]
            return True
        archive.retract(line)
        return False

    def look_beyond(self) -> None:
        """A faster term can lie in wait just past a range, so a check looks one step beyond it."""
        archive, slots = self.archive, list[Slot]()
        for line in archive.lines:
            if line.direction and 0 < len(line.keys) == line.in_range:
                is_small = line.direction > 0 and line.keys[-1][line.axis] < TUNING.small_size
                may_explode = is_small and not self.runs.costs.most_work
                is_required = self.domain.names[line.axis] in archive.further
                is_wanted = is_required or (self.fresh.effort >= 1 and not may_explode)
                if is_wanted and (slot := archive.extend(line)):
                    slots.append(slot)
        if slots:
            archive.try_corners(slots)
            archive.explore(slots, climbing=TUNING.climbing * len(slots))

    def allocator(self, with_infinite: bool = False) -> Allocator:
        """Climbs set an infinite ratio aside, to look for a finite one. It may be added."""
        keys = self._candidates()
        if with_infinite and self.archive.climbs:
            keys += self.runs.values("infinite", dict.fromkeys(self.archive.climbs.infinite[:1], 1))
        lines_hold_them = self.domain.statement.has_constant and self.archive.lines
        if lines_hold_them:  # and those may yet change
            keys = [key for key in keys if key not in self.archive.incumbents()]
        return Allocator(self.fresh, self.archive.lines, keys, self._is_blatant, self._unsearched)

    def _candidates(self) -> list[Key]:
        """Return the settings that may be the worst, with any at which one run broke the bound."""
        incumbents = self.archive.incumbents()
        if self.domain.statement.has_constant:
            return incumbents
        if climbs := self.archive.climbs:
            others = climbs.often_failing
        else:  # a noisy search can pass over a corner, where bounds often break
            others = list(islice(self.archive.settings.corners(), TUNING.corners // 2))
        incumbents = list(dict.fromkeys([*incumbents, *others]))
        if not self.statistic.every_run:
            return incumbents

        def worst_run(key: Key) -> float:
            level = float(self.statistic.level(self.runs.pooled(key)))
            return self.statistic.log_ratio(level, self.domain.bound(key))

        witness = max(self.runs.tried(), key=worst_run, default=incumbents[0])
        return list(dict.fromkeys([witness, *incumbents]))

    # Describing what was found

    def found(self, decision: Decision, side: Side, allocator: Allocator) -> Found:
        findings = [finding for finding in decision.findings if finding.side is side]
        profiles = [
            conclusions.profile(side, profile, self.sense, self._points(profile), findings)
            for profile in side.profiles
            if not profile.is_other_end
        ]
        refutations = [finding for finding in findings if finding.verdict == "violated"]
        at_a_point = next((each for each in refutations if each.point), None)
        if at_a_point is not None:
            highest, counterexample = self._counterexample_at(at_a_point)
            self.counterexample, self.deciding = self.shown, [self.shown]
            return Found(counterexample, counterexample, profiles, highest)
        if refutations:
            lines = [allocator.line_of(each.profile) for each in refutations if each.profile]
            counterexample = self._counterexample_along(lines)
            self.counterexample = self.shown
            self.deciding = [key for line in lines for key in line.keys]
            if self.archive.climbs:
                return Found(counterexample, counterexample, profiles)
            worst = self._final(self.archive.incumbents()[0], _FEW_FINAL_RUNS)
            return Found(worst, counterexample, profiles)
        if side.has_unknown_c:
            return Found(self._constant(), None, profiles)
        [point] = [finding.point for finding in findings if finding.point]
        return Found(
            self._show(as_bad_and_plainer(self.archive, cast(Key, point.key))), None, profiles
        )

    def _show(self, key: Key) -> Measured:
        self.shown = key
        self.fresh.measure([key])
        return self._measured(key, self.fresh.values(key), is_final=True)

    def _counterexample_at(self, finding: Finding) -> tuple[Measured | None, Measured]:
        """Return the worst point if it is clearly worse, and the simplest that fails clearly."""
        assert finding.point is not None
        key = cast(Key, finding.point.key)
        whole = self._show(key)
        if finding.rule is Rule.INFINITE:
            whole.ratio = whole.interval = None
            return None, whole
        ratio = whole.ratio or math.inf
        clear = min(math.sqrt(ratio), _CLEAR)
        shrunk = list(shrinking(self.archive, key, max(clear / ratio, 1e-300), least=0))
        simplest = self._show(next(filter(self._is_refuted_at, reversed(shrunk)), key))
        if ratio - 1 <= _WORTH_SHOWING * ((simplest.ratio or math.inf) - 1) or whole.allowed:
            return None, simplest
        self.highest = key
        return whole, simplest

    def _counterexample_along(self, lines: Sequence[Line]) -> Measured:
        """Return the end of the highest line that grows, made plain in the other variables."""
        archive = self.archive
        line = max(lines, key=lambda each: archive.score(each.keys[each.in_range - 1]))
        end = line.keys[line.in_range - 1]
        passes_its_start_in_range = archive.score(end) > archive.score(line.keys[0])
        if not passes_its_start_in_range:
            return self._final(line.keys[-1], _FEW_FINAL_RUNS)
        if self._stored_verdict == "violated":  # the baseline has the shrunk counterexample
            return self._final(end, _FEW_FINAL_RUNS)
        kept = _KEPT_OF_AN_INSTANCE if archive.climbs else _KEPT_BY_SHRINKING
        end = climbed(archive, end, line)
        plainest = [end, *shrinking(archive, end, kept, keep=[line.axis, *line.held])][-1]
        return self._final(plainest, _FEW_FINAL_RUNS)

    def _constant(self) -> Measured:
        key = as_bad_and_plainer(self.archive, self.archive.incumbents()[0])
        found = self._final(key, _FEW_FINAL_RUNS)
        return found if 0 < found.stderr < _PRECISE_ENOUGH else self._final(key, TUNING.final_runs)

    def so_far(self) -> Found | None:
        """Describe the worst settings on the runs that there are, which may be the search's."""

        def measured(key: Key) -> Measured:
            fresh = self.runs.done(PROFILE, key)
            return self._measured(key, fresh if fresh.size else self.runs.pooled(key))

        profiles = []
        for line in self.archive.lines:
            points = [measured(key) for key in line.keys if self.runs.pooled(key).size]
            if points and line.is_main and line is not self.archive.free:
                name = self.domain.names[line.axis]
                profiles.append(
                    records.Profile(
                        variable=name,
                        side=self.sense,
                        limit=conclusions.LIMITS[line.direction],
                        in_formula=name in self.domain.statement.bound.names,
                        verdict="skipped",
                        points=points,
                    )
                )
        tried = filter(self.domain.in_range, self.runs.tried())
        worst = max(tried, key=self.archive.score, default=None)
        return None if worst is None else Found(measured(worst), None, profiles)

    def _points(self, profile: Profile) -> list[Measured]:
        return [self._measured(cast(Key, point.key), point.values) for point in profile.points]

    def _final(self, key: Key, count: int) -> Measured:
        """Measure a setting on runs that played no part in choosing it."""
        self.shown, count = key, max(round(count / self.runs.costs.of_a_repeat(key)), _FEWEST_FINAL)
        return self._measured(key, self.runs.values(FINAL, {key: count})[key], is_final=True)

    def _measured(self, key: Key, values: Array, is_final: bool = False) -> Measured:
        statistic, bound = self.statistic, self.domain.bound(key)
        level, ratio = float(statistic.level(values)), statistic.ratio(values, bound)
        if is_final and statistic.every_run:  # it shows the worst run, which has no interval
            ratio = Ratio(statistic.log_ratio(level, bound), 0, len(values))
        if self.runs.is_exact(key):
            ratio = ratio._replace(runs=1)
        found = conclusions.measured(self.domain.setting(key), ratio, not self.domain.in_range(key))
        found.measured, found.bound = level, bound
        if isinstance(self.runs.trial, TailTrial):
            found.allowed = self.domain.failure(key)
        found.streams = {} if self.runs.is_exact(key) else self._streams(key, values)
        own, rows = self.runs.sides(key, found.streams)
        if rows is not None:  # show the run that is nearest to the statistic, or the means
            position, found.measured, found.bound = rows[abs(own - level).argmin()].tolist()
            found.position = round(position) or None
        if self.domain.forall and (is_final or not found.beyond):
            found.instance = Landscape(self.domain, key).as_lists()
        self.recorded.append((key, found))
        return found

    def _streams(self, key: Key, values: Array) -> dict[str, int]:
        """The runs are the first ones of a single stream, or else all that there are."""
        done = {
            hex(cell.stream): self.runs.done(name, key)
            for name, cell in self.runs.cells[key].items()
        }
        for stream, runs in done.items():
            if runs[: values.size].tolist() == values.tolist():
                return {stream: values.size}
        return {stream: runs.size for stream, runs in done.items()}
