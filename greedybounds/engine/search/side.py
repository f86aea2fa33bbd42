"""One side of a statement, upper or lower: its search, its verdict and its records."""

import math
from collections.abc import Sequence
from dataclasses import replace

from greedybounds.analysis import conclusions
from greedybounds.analysis.conclusions import Found
from greedybounds.bounds.language.domain import Domain, Key
from greedybounds.bounds.language.sides import INFINITE
from greedybounds.bounds.language.statement import Sense
from greedybounds.bounds.statistics.judge import PASSES, Judgement
from greedybounds.bounds.statistics.ratios import FALSE_REFUTATIONS, Ratio, judge_constant
from greedybounds.bounds.theorems.theorem import Theorem
from greedybounds.core.arrays import Array
from greedybounds.engine.instances.landscape import Landscape
from greedybounds.engine.search.allocator import Allocator
from greedybounds.engine.search.archive import Archive, Line
from greedybounds.engine.search.runs import FINAL, PROFILE, Runs
from greedybounds.engine.search.shrinking import as_bad_and_plainer, climbed, shrinking
from greedybounds.results.theorems import Measured, Profile, TheoremResult

_FINAL_RUNS, _FINAL_STDERR = (32, 128), 0.02  # a constant gets the more, unless the fewer give this
_KEPT_BY_SHRINKING = 0.8, 0.95  # of a counterexample's ratio; more if it gives the constant too
_LOST_RIDGE = math.log(2)  # a peak so high, where a range ends or beyond, is suspect


def stored_key(domain: Domain, point: Measured, others: Sequence[Measured] = ()) -> Key:
    """A point beyond the ranges is stored without its instance, and takes the last one."""
    key = domain.key(point.setting)
    source = next((each for each in (point, *others[::-1]) if each.instance), None)
    if source is None:
        return key
    landscape = Landscape(domain, domain.key(source.setting))
    return (*key[:-1], landscape.instance_of(source.instance))


class Side:
    def __init__(self, theorem: Theorem, runs: Runs, sense: Sense, scale: float) -> None:
        self.archive, self.runs, self.sense = Archive(theorem, runs), runs, sense
        self.statistic, self.domain = self.archive.statistic, runs.domain
        self.allocator = Allocator(self.archive, scale, self._judged)

    def settled(self, known: TheoremResult | None) -> Found:
        """With ``known``, start from its worst settings."""
        self._start(known)
        # A changed measure may have quite another worst instance, so those are searched anyway.
        searches = known is None or bool(self.domain.forall) or not self.runs.may_skip_the_search
        has_constant = self.domain.statement.has_constant
        found = self._with_constant(searches) if has_constant else self._as_stated(searches)
        infinite = self._infinite(found.worst)
        if infinite is None or found.verdict == "violated":
            return found
        infinite.ratio, infinite.interval = None, None  # no C is that large
        return Found("violated", infinite, infinite, found.profiles)

    def _start(self, known: TheoremResult | None) -> None:
        names, lines = self.domain.names, {}
        for each in known.profiles if known else ():
            if each.side == self.sense:
                keys = [stored_key(self.domain, point, each.points) for point in each.points]
                lines[names.index(each.variable)] = keys
        if known and known.worst:
            stored = stored_key(self.domain, known.worst)
            self.archive.stored = [stored]
            lines[len(names)] = [stored] if self.domain.in_range(stored) else []
        self.archive.start(lines)

    def _infinite(self, worst: Measured) -> Measured | None:
        """Climbs set an infinite ratio aside, to look for a finite one. Measure the first again."""
        aside = self.archive.climbs.infinite[:1] if self.archive.climbs else []
        for key in self.runs.values("infinite", dict.fromkeys(aside, 1)):
            return self._final(key)
        return worst if (worst.ratio or 0) > math.sqrt(INFINITE) else None

    def _judged(self, line: Line) -> Judgement:
        """Beyond a range the search is weaker, so a fall there does not undo a rise before it."""
        name = self.domain.names[line.axis]
        x, bounds = [key[line.axis] for key in line.keys], [*map(self.domain.bound, line.keys)]
        values = [self.allocator.fresh[key] for key in line.keys]

        def judge(count: int) -> Judgement:
            stated = self.domain.statement, name, line.direction, self.statistic
            return conclusions.judge_profile(*stated, x[:count], values[:count], bounds[:count])

        found = judge(len(x))
        if found.verdict not in PASSES or len(x) == line.stated:
            return found
        ratios = list(map(self.statistic.ratio, values, bounds))
        peak = max(ratios[line.stated - 1 :])
        rise, fall = peak.log - 2 * peak.stderr - ratios[0].log, peak.log - ratios[-1].log
        has_a_peak = rise > _LOST_RIDGE and fall > _LOST_RIDGE
        if has_a_peak or (self.archive.climbs and judge(line.stated).verdict == "violated"):
            reason = (
                "The ratio rises, and then stops where the search may have lost the worst case."
            )
            return replace(found, verdict="inconclusive", reason=reason)
        return found

    def _with_constant(self, searches: bool) -> Found:
        """No single setting refutes a bound with an unknown constant. A growing ratio does."""
        archive, allocator = self.archive, self.allocator
        allocator.settle_rates(searches=searches)
        judgements, counterexample = dict(allocator.judgements), None
        refuted = list(filter(allocator.is_refuted, judgements))
        for line, judgement in judgements.items():
            if judgement.verdict == "violated" and line not in refuted:
                reason = "The ratio rises, and was not followed further."
                judgements[line] = replace(judgement, verdict="inconclusive", reason=reason)
        if refuted:
            line = max(refuted, key=lambda each: archive.score(each.keys[each.stated - 1]))
            end, kept = line.keys[line.stated - 1], _KEPT_BY_SHRINKING[bool(archive.climbs)]
            if archive.score(end) > archive.score(line.keys[0]):
                end = climbed(archive, end, line)
                end = [end, *shrinking(archive, end, kept, keep=line.axis)][-1]
            else:  # the growth shows only beyond the range
                end = line.keys[-1]
            counterexample = self._final(end, _FINAL_RUNS[0])
        profiles = [self._profile(line, judgements.get(line)) for line in self._lines()]
        worst = counterexample if archive.climbs else None
        count = _FINAL_RUNS[0] if refuted else None  # a false bound has no constant to pin down
        if worst is None:
            key = as_bad_and_plainer(archive, archive.incumbents()[0])
            worst = self._final(key, count)
            if worst.ratio is None and self._is_surely_negative(key):
                return Found("violated", worst, worst, profiles)
        return Found(conclusions.overall(profiles), worst, counterexample, profiles)

    def _is_surely_negative(self, key: Key) -> bool:
        """No C saves a lower bound then. A 0 is not enough, as it may be all that rounding left."""
        runs = self.runs
        if not (self.domain.forall and runs.is_exact(key) and runs.repeats_exactly(key)):
            return False
        return bool(
            runs.pooled(key).max() + runs.rounding(key) < -self.archive.settings.least_bound
        )

    def _as_stated(self, searches: bool) -> Found:
        """With stated constants, one setting refutes the bound."""
        archive, allocator = self.archive, self.allocator
        keys = allocator.settle_constant(searches=searches)
        limits = {key: allocator.limits(key, FALSE_REFUTATIONS / len(keys)) for key in keys}
        verdict, counterexample = judge_constant(list(limits.values())), None
        if verdict == "violated":
            key = max(keys, key=lambda each: (limits[each].low > 0, limits[each].log))
            # An instance is shrunk while it breaks the bound at all; scalars keep a clear margin.
            margin = 1 if archive.climbs else min(math.exp(min(limits[key].log, 2) / 2), 2)
            share = margin * math.exp(-min(limits[key].log, 700))
            shrunk = [*shrinking(archive, key, share, least=0)][::-1]
            key = next((each for each in shrunk if allocator.refutes([each])), key)
            values = self.runs.pooled(key) if self.statistic.every_run else allocator.fresh[key]
            worst = counterexample = self._measured(key, values, is_final=True)
        elif verdict == "inconclusive":
            key = next(key for key in keys if limits[key].is_open)
            worst = self._measured(key, allocator.fresh[key], is_final=True)
        else:
            count = max(allocator.counts[keys[0]], _FINAL_RUNS[1])
            worst = self._final(as_bad_and_plainer(archive, keys[0]), count)
        profiles = [
            conclusions.under_stated_constants(
                self._profile(line, self._judged(line) if line.direction else None),
                verdict,
                [limits[key] for key in line.keys if key in limits],
            )
            for line in self._lines()
        ]
        return Found(verdict, worst, counterexample, profiles)

    def _lines(self) -> list[Line]:
        return [line for line in self.archive.lines if line is not self.archive.free]

    def so_far(self) -> Found | None:
        """Describe the worst settings on the runs that there are, which may be the search's."""

        def measured(key: Key) -> Measured:
            fresh = self.runs.done(PROFILE, key)
            return self._measured(key, fresh if fresh.size else self.runs.pooled(key))

        profiles = []
        for line in self._lines():
            points = [measured(key) for key in line.keys if self.runs.pooled(key).size]
            profiles += [self._profile(line, None, points)] if points else []
        tried = [key for key in self.runs.cells if self.runs.pooled(key).size]
        worst = max(filter(self.domain.in_range, tried), key=self.archive.score, default=None)
        return None if worst is None else Found("inconclusive", measured(worst), None, profiles)

    def _final(self, key: Key, count: int | None = None) -> Measured:
        """Measure a setting on runs that played no part in choosing it."""
        for runs in _FINAL_RUNS if count is None else [count]:
            found = self._measured(key, self.runs.values(FINAL, {key: runs})[key], is_final=True)
            if 0 < found.stderr < _FINAL_STDERR:
                break
        return found

    def _measured(self, key: Key, values: Array, is_final: bool = False) -> Measured:
        statistic, bound = self.statistic, self.domain.bound(key)
        level, ratio = float(statistic.level(values)), statistic.ratio(values, bound)
        if is_the_worst_run := is_final and statistic.every_run:
            ratio = Ratio(statistic.log_ratio(level, bound), 0, len(values))
        if self.runs.is_exact(key):
            ratio = ratio._replace(runs=1)
        found = conclusions.measured(self.domain.setting(key), ratio, not self.domain.in_range(key))
        found.measured, found.bound = level, bound
        found.streams = {} if self.runs.is_exact(key) else self._streams(key, values)
        own, rows = self.runs.sides(key, found.streams)
        if rows is not None:  # show the run that is nearest to the statistic, or the means
            position, found.measured, found.bound = rows[abs(own - level).argmin()].tolist()
            found.position = round(position) or None
        if self.domain.forall and (is_final or not found.beyond):
            found.instance = Landscape(self.domain, key).as_lists()
        return found.model_copy(update={"interval": None}) if is_the_worst_run else found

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

    def _profile(
        self, line: Line, judgement: Judgement | None, points: Sequence[Measured] = ()
    ) -> Profile:
        points = points or [self._measured(key, self.allocator.fresh[key]) for key in line.keys]
        name, statement = self.domain.names[line.axis], self.domain.statement
        return conclusions.profile(statement, name, line.direction, self.sense, points, judgement)
