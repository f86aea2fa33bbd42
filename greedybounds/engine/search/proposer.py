"""Sends climbs to the workers, and keeps count of what they have seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from greedybounds.bounds.language.domain import Domain, Instance, Key, Values
from greedybounds.bounds.language.trial import Trial
from greedybounds.bounds.statistics.ratios import Statistic
from greedybounds.engine.cells import Cell, Run
from greedybounds.engine.instances.climb import Climb
from greedybounds.engine.instances.descent import MOST_NUMBERS, descend
from greedybounds.engine.instances.landscape import (
    ChanceObjective,
    Landscape,
    Objective,
    packed,
    quietly,
    unpacked,
)
from greedybounds.engine.instances.simplify import simplified
from greedybounds.engine.search.ledger import CutShort, SettingFailed
from greedybounds.engine.search.runs import Runs

_ORDINARY = 4  # instances that each climb draws evenly, to learn whether the measure mostly fails
_A_RUN = 0.2  # a climb's run costs this share of one that has to be sent and kept
_NUMBERS_A_RUN = 512  # a larger instance is taken to cost in proportion to its size
_LEAST_WORTH_SHARING = 100  # instances, for each of two climbs
_TO_SIMPLIFY = 1500  # runs
_FEWEST = 24  # instances in a climb, however costly they are
_QUICK_WORK = 500  # a measure that states this much work would get a climb's whole budget
_SHORTEST = 240  # runs of a slow measure at a slot, for about 100 instances
_CLIMBS_IN_A_CHECK = 60  # about so many share the runs of a check that has a limit
_MOST_PROGRESS = 60  # steps of the search's progress that are stored
_RACED = 0.7  # a leader's runs grow by this times the root of the number of instances


class Job(NamedTuple):
    key: Key  # the setting, with the instance to beat
    starts: tuple[Instance, ...]  # others, which may be of other sizes
    budget: int  # instances
    runs: int  # of each; 0 for a measure without noise
    task: str = "explore"  # or deepen, descend or simplify
    kept: float = 1.0  # the share of its ratio that a simplified instance keeps
    on_chance: bool = False  # it climbs on the chance of failure, and not on the ratio


@dataclass
class Tally:
    """Counts of instances."""

    tried: int = 0
    failed: int = 0  # the measure raised, or gave NaN
    fragile: int = 0  # the value was lost in rounding error
    ordinary: int = 0  # drawn evenly, and not by a climb
    ordinary_failed: int = 0


def _objective(
    trial: Trial, landscape: Landscape, statistic: Statistic, job: Job, rng: np.random.Generator
) -> Objective:
    """Instances are raced where a climb could not afford enough runs for every one."""
    for_a_leader = job.runs * round(_RACED * math.sqrt(job.budget))
    if job.on_chance:
        return ChanceObjective(trial, landscape, statistic, job.runs, rng, for_a_leader)
    is_slow = landscape.domain.measure.work(landscape.values) is not None
    return Objective(trial, landscape, statistic, job.runs, rng, for_a_leader if is_slow else 0)


def _work(
    trial: Trial, domain: Domain, statistic: Statistic, job: Job, rng: np.random.Generator
) -> Any:
    """Run one climb in a worker. A checkpoint holds JSON, so instances come back as lists."""
    landscape = Landscape(domain, job.key)
    objective = _objective(trial, landscape, statistic, job, rng)
    climb, ordinary, failed = Climb(objective), 0, 0
    with quietly():
        score = objective(landscape.own)
        if job.task == "simplify":
            least = score * job.kept ** math.copysign(1, score)
            objective.best_units = simplified(climb, landscape.own, least, job.budget)
        else:
            before = objective.tried, objective.failed
            for _ in range(min(_ORDINARY, job.budget // 10)):
                objective(climb.drawn())
            ordinary, failed = objective.tried - before[0], objective.failed - before[1]
            if job.task == "explore":
                climb.explore([*map(unpacked, job.starts), *landscape.starts()], job.budget)
            elif job.task == "descend":
                descend(climb, job.budget)
            else:
                climb.deepen(job.budget)
    tied = climb.tied if climb.tied and climb.tied.score > -math.inf else None
    instances = {
        "best": objective.best_units,
        "failure": objective.first_failure,
        "infinite": objective.infinite,
        "tied": tied.units if tied else [],
    }
    return {name: [part.tolist() for part in units] for name, units in instances.items()} | {
        "tied score": tied.score if tied else 0,
        "records": objective.records,
        "runs": objective.made,
        "tried": objective.tried,
        "failed": objective.failed,
        "fragile": objective.fragile,
        "ordinary": ordinary,
        "ordinary failed": failed,
    }


class Proposer:
    def __init__(self, runs: Runs, statistic: Statistic, effort: float) -> None:
        self.runs, self.statistic = runs, statistic
        self._effort, self._work = effort, partial(_work, runs.trial, runs.domain, statistic)
        self.tally = Tally()
        self.progress: list[tuple[int, float]] = []  # instances tried, and the best score by then
        self.first_failure = ""
        self.infinite: list[Key] = []
        self.often_failing: list[Key] = []  # found on the chance of failure, the latest first
        self._tied: dict[Key, tuple[float, Instance]] = {}  # the best with a pattern, by setting
        self._sent = 0

    def afforded(self, budget: float, slots: int = 1) -> tuple[float, int]:
        """Return the runs for each slot's climbs, and how many of the slots get them.

        A slow measure gets fewer runs. They go to few slots, as very short climbs find nothing.
        """
        if not self.runs.costs.most_work:
            return budget / slots, slots
        budget *= math.sqrt(self._effort * _QUICK_WORK / self.runs.costs.most_work)
        least = _SHORTEST * math.sqrt(min(self._effort, 1))
        slots = min(max(int(budget / least), 1), slots)
        return max(budget / slots, least), slots

    def jobs(
        self, own: Key, other: Key, near: Sequence[Key], budget: float, runs: int
    ) -> list[Job]:
        """Share a budget of runs between climbs at a setting and at another, from those near."""
        domain, values = self.runs.domain, Values(self.runs.domain, own)
        size = sum(math.prod(space.shape) for space in domain.spaces_at(values).values())
        cost = max(runs, 1) * max(self.runs.costs.of(own), size / _NUMBERS_A_RUN, 1)
        if runs:
            cost *= math.sqrt(self.runs.costs.calls(own) / self.runs.costs.of_a_repeat(own))
        tied = [self._tied[key[:-1]][1] for key in near if key[:-1] in self._tied]
        starts = tuple(filter(None, dict.fromkeys([*(key[-1] for key in near), *tied])))
        budget = min(budget, self.runs.ledger.most_calls / _CLIMBS_IN_A_CHECK)
        half = max(round(budget / cost / 2), _FEWEST // 2)
        if half < _LEAST_WORTH_SHARING and other == own:
            return [Job(own, starts, 2 * half, runs)]
        task = "deepen" if other == own and own[-1] else "explore"
        return [Job(own, starts, half, runs), Job(other, starts, half, runs, task)]

    def descent(self, key: Key, budget: float) -> list[Job]:
        """Return a job that follows gradients, if the measure may have them."""
        spaces = self.runs.domain.spaces_at(Values(self.runs.domain, key)).values()
        size = sum(math.prod(space.shape) for space in spaces)
        if size > MOST_NUMBERS or any(space.is_whole or space.move for space in spaces):
            return []
        budget = min(budget, self.runs.ledger.most_calls / _CLIMBS_IN_A_CHECK)
        return [Job(key, (), round(budget / self.runs.costs.of(key)), 0, "descend")]

    def starts(self, key: Key) -> list[Key]:
        """Return the setting with each instance that the measure wants tried."""
        return [(*key[:-1], packed(units)) for units in Landscape(self.runs.domain, key).starts()]

    def elementary(self, key: Key) -> list[Key]:
        """Return the setting with each of the measure's elementary instances."""
        landscape = Landscape(self.runs.domain, key)
        instances = self.runs.domain.measure.elementary(landscape.values)
        return [(*key[:-1], landscape.instance_of(each)) for each in instances]

    def climb_on_chance(self, top: Key, budget: float, runs: int) -> None:
        """Fresh runs judge what this finds, as the archive ranks by the ratio."""
        jobs = self.jobs(top, top, [top, *self.often_failing], budget, runs)
        found = self([job._replace(on_chance=True, task="explore") for job in jobs])
        self.often_failing = list(dict.fromkeys([*found, *self.often_failing]))

    def simplified(self, key: Key, kept: float, runs: int) -> Key:
        [job, *_] = self.jobs(key, key, [], 2 * self.afforded(_TO_SIMPLIFY)[0], runs)
        return self([job._replace(task="simplify", kept=kept)])[0]

    def __call__(self, jobs: Sequence[Job]) -> list[Key]:
        """Return each job's setting, with the instance that it found."""
        runs, name = self.runs, f"climb {self.statistic.sign} {self.runs.domain.measure.name}"
        cells = []
        for number, job in enumerate(jobs, self._sent):
            stream, setting = f"{runs.label}{name} {number}", (*job.key[:-1], ())
            cells.append(runs.sweep.cell(self._work, job, stream, rounded=False, setting=setting))
        self._sent += len(jobs)
        runs.sweep.fill(dict.fromkeys(cells, 1))
        found = []
        for job, cell in zip(jobs, cells, strict=True):
            if cell.failure is not None:
                raise SettingFailed(f"{runs.domain.at(job.key)}: {cell.failure.message}")
            if cell.values:
                found.append(self._kept(job, cell))
        if len(found) < len(jobs):
            raise CutShort
        if self.tally.ordinary_failed > max(self.tally.ordinary, 2 * _ORDINARY) / 2:
            raise SettingFailed(f"the measure fails on most instances, first {self.first_failure}")
        return found

    def ratio_progress(self) -> list[tuple[int, float]]:
        """Return a few steps of the worst ratio so far, against the instances tried."""
        sign = self.statistic.sign
        steps = [
            (tried, (sign * score) ** sign) for tried, score in self.progress if sign * score > 0
        ]
        every = math.ceil(len(steps) / _MOST_PROGRESS) or 1
        return steps[::-every][::-1]  # counted from the end, so that the last one stays

    def _kept(self, job: Job, cell: Cell) -> Key:
        runs, done, setting = self.runs, cell.values[0], job.key[:-1]

        def key_of(name: str) -> Key:
            return (*setting, packed(list(map(np.array, done[name]))))

        if not job.on_chance:  # whose scores are no ratios
            self._keep_scores(job, done, key_of("tied"))
        if runs.domain.in_range(job.key):
            if done["infinite"]:
                self.infinite.append(key_of("infinite"))
            if done["failure"] and not self.first_failure:
                self.first_failure = runs.why_it_fails(key_of("failure"))
            self.tally.failed += int(done["failed"])
            self.tally.fragile += int(done["fragile"])
            self.tally.ordinary += int(done["ordinary"])
            self.tally.ordinary_failed += int(done["ordinary failed"])
        self.tally.tried += int(done["tried"])
        runs.ledger.add(cell, int(done["runs"]), _A_RUN * done["runs"] * runs.costs.of(job.key))
        return key_of("best")

    def _keep_scores(self, job: Job, done: Run, tied: Key) -> None:
        setting = job.key[:-1]
        if done["tied"] and done["tied score"] > self._tied.get(setting, [-math.inf])[0]:
            self._tied[setting] = done["tied score"], tied[-1]
        if self.runs.domain.in_range(job.key):
            for tried, score in done["records"]:
                if not self.progress or score > self.progress[-1][1]:
                    self.progress.append((self.tally.tried + int(tried), score))
