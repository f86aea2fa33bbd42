"""The allocator: it spends runs where they most narrow what is still open, for their cost.

Costs are in runs of the costliest setting in the stated ranges, and budgets are at an effort of 1.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from greedybounds.bounds.language.domain import Key
from greedybounds.bounds.statistics.growth import LEAST_SCATTER
from greedybounds.bounds.statistics.judge import PASS_UNDER, PASSES, SURE, WORTH_NAMING, Judgement
from greedybounds.bounds.statistics.ratios import RUNS_A_MAXIMUM, Limits
from greedybounds.bounds.statistics.slopes import EVENTS_UNSEEN
from greedybounds.core.arrays import Array
from greedybounds.engine.search.archive import Archive, Line, Slot
from greedybounds.engine.search.runs import PROFILE

RUNS_FOR_RARE_FAILURES = 288  # they draw one that occurs in 1% of runs, 19 times in 20
_GENERATIONS = 3  # of the first search: so many, and so many more for each unit of effort
_ENDS_FIRST = 2  # generations that search only the ends of each range, whose finds then spread
# What the first generation spends on the instances of forall, in runs. Later ones double it so
# often. While two of them raise the log ratio by so much, there are up to so many more.
_CLIMBING, _DOUBLINGS, _A_RISE, _WHILE_RISING = 750, 4, 0.01, 6
_BLATANT = math.log(4)  # a rise that is followed up before the first search is over
_FIRST_RUNS, _FEWEST_RUNS = 24, 8  # at a setting; a costly one may have half of the fewest
_NEAR_THE_BEST = 0.25  # settings that give this share of the best one's gain are run with it
_LIKELY = 0.5  # a line with this chance of growth goes before the others
_BUDGET = 2000  # for each variable. As it is spent, the bar for a pass falls to the judge's own
_WHEN_OPEN = 4  # times the budget, while there is no verdict
_FOR_TIGHTNESS = 0.3  # the share of the budget that may go on telling tight from holds
MAY_COST_2_TO_THE_N = 64  # a range that ends under this is left only if there is a doubt
_MOST_ROUNDS = 24  # each at least doubles some setting's runs, so few lines come near this
_MOST_DEPTH, _ROUNDS_A_DEPTH = 3, 4  # a search gets deeper after so many rounds, up to that depth
# With stated constants: the most runs at a setting, and how many of the worst get a close look.
_MOST_RUNS, _FINALISTS = 8192, 3
CHANCE_A_LOOK = 1e-5  # of a false refutation. A check takes some 100 looks at its settings
_RUNS_FOR_A_MEAN = 512  # on fewer, rare values that were not drawn may pull a mean back
_UNSEEN_SIZE = 4  # such a value is taken to lie so many times as far out as the largest one drawn


def worth_doubling(blur: Array, runs: Array, cost: Array) -> list[int]:
    """Return the points at which twice the runs would most narrow a decision, for their cost."""
    gain = blur / (runs * cost)
    return np.flatnonzero((gain > 0) & (gain >= _NEAR_THE_BEST * gain.max())).tolist()


def _generations(effort: float) -> int:
    return round(_GENERATIONS * (1 + effort))


class Allocator:
    """``judge`` gives the verdict on a line, from its fresh runs."""

    def __init__(self, archive: Archive, scale: float, judge: Callable[[Line], Judgement]) -> None:
        self.archive, self.runs, self.statistic = archive, archive.runs, archive.statistic
        self.effort, self._judge = archive.effort * scale, judge
        self.counts: dict[Key, int] = {}
        self.fresh: dict[Key, Array] = {}
        self.judgements: dict[Line, Judgement] = {}
        self.notes: list[str] = []
        self.is_rising = False  # whether the search for instances still gained at its end
        self._measured: dict[Line, float] = defaultdict(float)  # what each line has cost
        self._searched: dict[Line, float] = defaultdict(float)

    def search(self, is_refuted: Callable[[], bool]) -> bool:
        """Run the first search, and tell whether that was enough to refute the bound."""
        search = self._search_instances if self.archive.climbs else self._search_scalars
        return search(is_refuted)

    def _search_scalars(self, is_refuted: Callable[[], bool]) -> bool:
        for number in range(_generations(self.effort)):
            self.archive.explore(self._slots(number))
            if _ENDS_FIRST - 1 <= number <= _ENDS_FIRST and is_refuted():
                return True
        return False

    def _search_instances(self, is_refuted: Callable[[], bool]) -> bool:
        """A high effort goes on longer climbs, as much as on more of them."""
        archive, tops = self.archive, []
        planned = _generations(min(self.effort, math.sqrt(self.effort)))
        longest = 2**_DOUBLINGS * math.sqrt(max(self.effort, 1))
        for number in range(planned + _WHILE_RISING):
            if number >= planned and not self.is_rising:
                break
            slots = self._slots(number, is_extra=number >= planned)
            archive.explore(slots, climbing=_CLIMBING * min(2**number, longest))
            tops.append(archive.incumbents()[0])
            earlier = archive.score(tops[max(number - 2, 0)])
            self.is_rising = archive.score(tops[-1]) > earlier + _A_RISE
            if number >= _ENDS_FIRST - 1 and is_refuted():
                return True
        return False

    def _slots(self, generation: int, is_extra: bool = False) -> list[Slot]:
        """After the ends, every other generation goes only where it is most needed."""
        slots = [(line, place) for line in self.archive.lines for place in range(line.stated)]
        if generation < _ENDS_FIRST:
            return [(line, at) for line, at in slots if at in (0, line.stated - 1) or not line.span]
        is_narrow = is_extra or (generation - _ENDS_FIRST) % 2
        return self.archive.dips_and_tops(slots) if is_narrow else slots

    def measure(self, keys: Iterable[Key], is_blatant: bool = False) -> None:
        """Give new settings their first runs. A blatant rise shows on the fewest."""
        usual = _FEWEST_RUNS if is_blatant else max(_FIRST_RUNS * self.effort, _FEWEST_RUNS * 1.5)
        for key in keys:
            first = max(usual / math.sqrt(max(self.runs.cost(key), 1)), _FEWEST_RUNS / 2)
            least = round(first) * (RUNS_A_MAXIMUM // 2) ** self.statistic.every_run
            self.counts[key] = max(self.counts.get(key, 0), least)
        wanted = {k: n for k, n in self.counts.items() if n != len(self.fresh.get(k, ()))}
        self.fresh |= self.runs.values(PROFILE, wanted)

    # A bound with an unknown constant

    def settle_rates(self, *, searches: bool) -> None:
        lines = [line for line in self.archive.lines if line.direction]
        is_blatant = searches and self.search(lambda: self._refutes_at_once(lines))
        if not is_blatant:
            self._settle(lines)
        elif len(lines) > 1:
            self.notes.append("The search stopped early, so the other profiles may be too low.")
        self.measure((key for line in self.archive.lines for key in line.keys), is_blatant)
        for line in lines:
            self.judgements[line] = self._judge(line)

    def _refutes_at_once(self, lines: Sequence[Line]) -> bool:
        def rise(line: Line) -> float:
            scores = [max(self.archive.score(key), -1e3) for key in line.keys]
            return scores[-1] - max(scores[: len(scores) // 3 or 1])

        line = max(lines, key=rise, default=None)
        if line is None or rise(line) < _BLATANT:
            return False
        slots = [(line, place) for place in range(line.stated - 1)]  # a low start may be a miss
        self.archive.explore(slots, climbing=_CLIMBING)
        if self._settle([line], is_blatant=True):
            return True
        del line.keys[line.stated :]  # the search goes on, and may find a higher ridge
        line.is_at_its_reach = False
        return False

    def is_refuted(self, line: Line) -> bool:
        """A rise may be a climb to a plateau, until it has been followed as far as may be."""
        judgement = self.judgements.get(line)
        is_violated = judgement is not None and judgement.verdict == "violated"
        return is_violated and self.archive.next_beyond(line) is None

    def _settle(self, lines: Sequence[Line], is_blatant: bool = False) -> bool:
        """Spend until a line is refuted, or none is open. A blatant rise must stay likely."""
        changed, finished = list(lines), set[Line]()
        rounds = Counter[Line]()
        while True:
            self.measure((key for line in lines for key in line.keys), is_blatant)
            for line in changed:
                self._drop_failures(line)
                self.judgements[line] = self._judge(line)
            if any(self.is_refuted(line) and not self._is_open(line) for line in lines):
                return True
            changed = [line for line in lines if line not in finished and self._is_open(line)]
            # One refutation is enough, so the likeliest goes first.
            growing = [line for line in changed if self.judgements[line].chance > _LIKELY]
            if growing or is_blatant:
                changed = sorted(growing, key=lambda line: -self.judgements[line].chance)[:1]
            if not changed:
                return any(map(self.is_refuted, lines))
            rounds.update(changed)
            slots = {line: self._spend(line) for line in changed}
            finished |= {line for line, found in slots.items() if found is None}
            finished |= {line for line in changed if rounds[line] >= _MOST_ROUNDS}
            before = self.runs.spent
            searched = [slot for found in slots.values() for slot in found or ()]
            depth = min(1 + max(rounds.values()) // _ROUNDS_A_DEPTH, _MOST_DEPTH)
            self.archive.explore(searched, depth, _CLIMBING * depth * len(searched))
            for line, _ in searched:
                self._searched[line] += (self.runs.spent - before) / len(searched)

    def _drop_failures(self, line: Line) -> None:
        for place, key in enumerate(line.keys):
            if key in self.runs.failures:
                name = self.runs.domain.names[line.axis]
                why = self.runs.failures[key]
                self.notes.append(f"The range of {name} could not be extended: {why}")
                line.keys[place:], line.is_at_its_reach = [], True

    def _is_open(self, line: Line) -> bool:
        judgement = self.judgements[line]
        share = (self._measured[line] + self._searched[line]) / (_BUDGET * self.effort)
        if judgement.verdict == "violated":  # on few runs, a plateau can look like a slow rise
            return not self.is_refuted(line) or (judgement.chance < 1 - SURE and share < 1)
        if judgement.verdict not in PASSES:
            return share * min(self.effort, 1) < _WHEN_OPEN
        is_unsure = judgement.chance > SURE * (PASS_UNDER / SURE) ** min(share, 1)
        is_unsure |= judgement.chance > WORTH_NAMING and self.archive.next_beyond(line) is not None
        is_vague = (judgement.may_be_tight or not judgement.is_firm) and share < _FOR_TIGHTNESS
        return is_unsure or is_vague or self._lacks_rare_runs(line) > 0 or self._lacks_a_look(line)

    def _lacks_rare_runs(self, line: Line) -> int:
        """A rare large value can break an upper bound on a mean, most of all at the open end."""
        end = line.keys[line.stated - 1]
        if self.statistic.sign < 0 or not self.statistic.is_mean or self.runs.is_exact(end):
            return 0
        return max(round(RUNS_FOR_RARE_FAILURES * self.effort) - self.counts[end], 0)

    def _lacks_a_look(self, line: Line) -> bool:
        """A faster term can lie in wait just past a range, so a pass looks one step beyond it."""
        if len(line.keys) == line.stated and line.must_go_further:
            return self.archive.next_beyond(line) is not None
        if len(line.keys) > line.stated or self.effort < 1:
            return False
        may_explode = line.direction > 0 and line.keys[-1][line.axis] < MAY_COST_2_TO_THE_N
        return not may_explode and self.archive.next_beyond(line) is not None

    def _spend(self, line: Line) -> list[Slot] | None:
        """Add runs or a further value, and return the slots to search; None if nothing can help."""
        judgement, keys = self.judgements[line], list(line.keys)
        is_pass = judgement.verdict in PASSES
        if is_pass and (lacking := self._lacks_rare_runs(line)):
            self.counts[keys[line.stated - 1]] += lacking
            return []
        counts, costs = np.array([(self.counts[key], self.runs.cost(key)) for key in keys]).T
        blur = np.array([judgement.blur.get(key[line.axis], 0) for key in keys])
        chosen = worth_doubling(
            blur * ~np.array(list(map(self.runs.is_exact, keys))), counts, costs
        )

        if further := self.archive.next_beyond(line):
            # As in ski rental: go further once the runs so far have cost as much as that will.
            price = _FIRST_RUNS * self.runs.cost(further[0])
            is_due = judgement.chance > SURE and (self._measured[line] >= price or not chosen)
            is_needed = judgement.needs_range or judgement.verdict == "violated"
            if is_due or is_needed or (is_pass and self._lacks_a_look(line)):
                line.beyond[len(keys)] = further[1]
                line.keys.append(further[0])
                return [(line, len(keys))]
        for index in chosen:
            self.counts[keys[index]] *= 2
            self._measured[line] += counts[index] * costs[index]
        # A search's shortfall looks like a slope, and no run removes it. So it gets a like share.
        is_rough = judgement.scatter > LEAST_SCATTER and judgement.chance > WORTH_NAMING
        is_its_turn = self.archive.climbs or self._searched[line] <= self._measured[line]
        if (is_rough or not is_pass) and is_its_turn:
            return [(line, place) for place in range(len(keys))]
        return [] if chosen else None

    # A bound with stated constants

    def limits(self, key: Key, chance: float = CHANCE_A_LOOK) -> Limits:
        # Any run that breaks a bound on every run is proof enough, the search's too.
        values = self.runs.pooled(key) if self.statistic.every_run else self.fresh[key]
        statistic, is_exact = self.statistic, self.runs.is_exact(key)
        bound = self.runs.domain.bound(key) + statistic.sign * self.runs.rounding(key)
        found = statistic.limits(values, bound, chance, exact=is_exact)
        if statistic.sign > 0 or not statistic.is_mean or is_exact:
            return found
        # A skewed mean is too low until its rare values are drawn. Allow for those missed.
        unseen = -math.log(chance) / values.size * _UNSEEN_SIZE * (values.max() - values.mean())
        return found._replace(low=statistic.limits(values, bound - unseen, chance).low)

    def settle_constant(self, *, searches: bool) -> list[Key]:
        """Return the settings that were judged, the worst first."""

        def candidates() -> list[Key]:
            seen = [key for key in self.runs.cells if self.statistic.every_run]
            witnesses = [k for k in seen if self.runs.pooled(k).size and self.limits(k).low > 0]
            return list(dict.fromkeys([*witnesses, *self.archive.incumbents()]))

        def refutes_at_once() -> bool:
            worst = candidates()[0]
            return self.archive.score(worst) > 0 and self.refutes([worst])

        if not (searches and self.search(refutes_at_once)):
            self.refutes(candidates())
        self.measure(keys := candidates())
        return sorted(keys, key=lambda key: (self.limits(key).low > 0, self.limits(key).log))[::-1]

    def refutes(self, keys: Sequence[Key]) -> bool:
        """Double the runs of each setting that may break the bound, until one does or none may."""
        self.measure(keys)
        most = _MOST_RUNS * max(self.effort, 1)
        while True:
            broken = (key for key in keys if self.runs.is_exact(key) and self.limits(key).low > 0)
            if (first := next(broken, None)) is not None and not self.runs.repeats_exactly(first):
                self.fresh.clear()
                self.measure(keys)
            limits = {key: self.limits(key) for key in keys}
            if any(self._is_broken(key, each) for key, each in limits.items()):
                return True
            wanted = [key for key, each in limits.items() if each.low > 0]
            finalists = sorted(keys, key=lambda key: -limits[key].log)[:_FINALISTS]
            for key in keys if not wanted else ():
                is_early = self.counts[key] < RUNS_FOR_RARE_FAILURES * min(self.effort, 1)
                is_early &= not self.runs.domain.probability  # whose blocks draw the rare runs
                # If no event has come, even the most runs may be too few to test a small bound.
                is_testable = (
                    most * self.runs.domain.bound(key) > EVENTS_UNSEEN or self.fresh[key].any()
                )
                if (key in finalists and (is_early or limits[key].log > 0)) or (
                    limits[key].is_open and (is_early or is_testable)
                ):
                    wanted.append(key)
            wanted = [k for k in wanted if 2 * self.counts[k] * self.runs.cost(k) <= most]
            wanted = [key for key in wanted if not self.runs.is_exact(key)]
            if not wanted:
                return any(each.low > 0 for each in limits.values())
            self.counts |= {key: 2 * self.counts[key] for key in wanted}
            self.measure(())

    def _is_broken(self, key: Key, limits: Limits) -> bool:
        """Unless they are negative, values too rare to be drawn lower a mean by their share."""
        count = self.counts[key]
        if not self.statistic.is_mean or self.runs.is_exact(key) or count >= _RUNS_FOR_A_MEAN:
            return limits.low > 0
        may_be_negative = any(values.min() < 0 for values in self.runs.used.values())
        if self.statistic.sign < 0 or may_be_negative:
            return False
        return -math.expm1(-max(limits.low, 0)) > -math.log(CHANCE_A_LOOK) / count
