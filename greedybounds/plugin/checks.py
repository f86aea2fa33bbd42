"""What the pytest plugin does once it is used: check a claim, and hold it to the baseline."""

import shlex
from contextlib import nullcontext, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import pytest

from greedybounds.analysis.comparison import Judged, difference
from greedybounds.api import Sweep, check_on, describe
from greedybounds.catalog.built_in import Stated, is_built_in
from greedybounds.plugin.keys import AT_THE_END
from greedybounds.report.terminal import differences_table, failure_details, results_table
from greedybounds.results.paths import with_relative_paths
from greedybounds.results.provenance import new_report
from greedybounds.results.records import Difference, Result
from greedybounds.results.store import Damaged, load_report, report_json, write_files
from greedybounds.results.theorems import TheoremResult

UPDATE = "--greedybounds-update-baseline"
# The baseline and the confirmation get streams that no ordinary seed uses.
_BASELINE_SEEDS = 10**9
_FRESH_SEEDS = 2 * 10**9
_BASELINE_SCALE = 4


def _baseline_path(config: pytest.Config) -> Path:
    name = config.getini("greedybounds_baseline") or "greedybounds-baseline.json"
    return config.rootpath / str(name)


def _stored(config: pytest.Config) -> dict[tuple[str, str | None], Judged]:
    path = _baseline_path(config)
    if not path.exists():
        return {}
    results = load_report(path).checked
    for result in results:  # format 3 could hold an absolute path, and the user's code and values
        result.policy = result.policy and with_relative_paths(result.policy)
        if isinstance(result, TheoremResult):
            for each in (result, *result.steps):
                if each.reproduction and each.reproduction.source:
                    each.reproduction = None
    return {(result.id, result.policy): result for result in results}


class Checks:
    """One session's state. Runs are shared in memory, and never read from a checkpoint."""

    def __init__(self, config: pytest.Config) -> None:
        self._updating = config.getoption(UPDATE)
        self._seed = config.getoption("greedybounds_seed")
        self._profile = config.getoption("greedybounds_profile")
        self._scale = 2 if self._profile == "full" else 1
        jobs = config.getoption("greedybounds_jobs")
        self._jobs = jobs = 1 if jobs is None and hasattr(config, "workerinput") else jobs
        try:
            seed = self._seed + _BASELINE_SEEDS if self._updating else self._seed
            self._sweep, self._baseline = Sweep(seed=seed, jobs=jobs), {}
            # An update sets a damaged baseline aside.
            with suppress(Damaged) if self._updating else nullcontext():
                self._baseline = _stored(config)
            path = _baseline_path(config)
            if config.getini("greedybounds_baseline") and not (path.exists() or self._updating):
                raise ValueError(f"there is no baseline at {path}; {UPDATE} writes one")
        except (ValueError, OSError) as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def run(
        self, claim: Stated, request: pytest.FixtureRequest, pending: list[dict[str, Any]]
    ) -> Judged:
        if not isinstance(claim, Stated):
            pytest.fail(
                f"greedybounds_check takes one Theorem or Claim, got {claim!r}", pytrace=False
            )
        scale = _BASELINE_SCALE if self._updating else self._scale
        result = self._check(self._sweep_for(claim), claim, scale)
        words = ["pytest", request.node.nodeid, f"--greedybounds-seed={self._seed}"]
        if self._profile == "full":
            words.append("--greedybounds-profile=full")
        result.command = shlex.join(words)
        change = self._change(claim, result)
        pending.append(
            {
                "order": request.session.items.index(request.node),
                "is_theorem": isinstance(result, TheoremResult),
                "result": result.model_dump_json(),
                "change": None if change is None else change.model_dump_json(),
            }
        )
        if isinstance(result, TheoremResult) and result.steps:
            request.node.stash.setdefault(AT_THE_END, []).append(
                partial(report_steps, result, request)
            )
        if result.verdict == "skipped" and change is None:
            pytest.skip(result.reason)
        if not result.passed and result.verdict != "skipped":
            pytest.fail(failure_details(result), pytrace=False)
        if change is not None and not change.passed:
            advice = (
                f"It is {change.change} against the baseline. If that is intended, use {UPDATE}."
            )
            parts = (advice, differences_table([change]), failure_details(result))
            pytest.fail("\n".join(parts), pytrace=False)
        return result

    def _check(self, sweep: Sweep, claim: Stated, scale: int) -> Judged:
        stated = describe(claim)
        before = self._baseline.get((stated.id, stated.policy))
        is_quick = not self._updating and self._profile == "quick"
        known = before if is_quick and isinstance(before, TheoremResult) else None
        try:
            return check_on(sweep, [claim], scale=scale, baseline=known).checked[0]
        except ValueError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None

    def _sweep_for(self, claim: Stated) -> Sweep:
        """Share no runs of users' code between tests: a fixture may have changed what it does."""
        return self._sweep if is_built_in(claim) else Sweep(seed=self._sweep.seed, jobs=self._jobs)

    def _change(self, claim: Stated, result: Judged) -> Difference | None:
        before = self._baseline.get((result.id, result.policy))
        if self._updating or not self._baseline or (before is None and result.verdict == "skipped"):
            return None
        change = difference(before, result, len(self._baseline))
        if change.change != "worse":
            return change
        fresh = Sweep(seed=self._seed + _FRESH_SEEDS, jobs=self._jobs)
        again = self._check(fresh, claim, 2 * self._scale)
        change = difference(before, again, len(self._baseline))
        outcome = "confirm" if change.change == "worse" else "do not confirm"
        said = f"The first runs looked worse, and these fresh ones {outcome} it."
        change.reason = f"{said} {change.reason}".strip()
        return change


def report_steps(
    result: TheoremResult, request: pytest.FixtureRequest, error: BaseException | None
) -> None:
    """Show each step of a proof as a subtest, in a pytest that has them, once its test has ended.

    Neither xfail nor pytest.raises can catch a subtest's outcome. So a test that is marked xfail
    has no subtests, and a step fails only if its test has failed.
    """
    if request.node.get_closest_marker("xfail") or isinstance(error, pytest.xfail.Exception):
        return
    with suppress(pytest.FixtureLookupError):
        subtests = request.getfixturevalue("subtests")
        for number, step in enumerate(result.steps, 1):
            has_failed = not (step.passed or result.passed)
            if has_failed and error is None:
                continue
            with subtests.test(f"step {number}: {step.reading}"):
                if has_failed:
                    pytest.fail(failure_details(step), pytrace=False)


def _figures(result: Judged) -> object:
    return result.profiles if isinstance(result, TheoremResult) else result.points


def finish(session: pytest.Session, records: list[dict[str, Any]]) -> str:
    """Rewrite the baseline if asked, and return the closing table."""
    config = session.config
    records = sorted(records, key=lambda record: record["order"])
    results: list[Judged] = [
        (TheoremResult if record["is_theorem"] else Result).model_validate_json(record["result"])
        for record in records
    ]
    changes = [Difference.model_validate_json(r["change"]) for r in records if r["change"]]
    path, lines = _baseline_path(config), [results_table(results), ""]
    passed = {(result.id, result.policy): result for result in results if result.passed}
    clashes = {
        r.id for r in results if r.passed and _figures(r) != _figures(passed[r.id, r.policy])
    }
    if config.getoption(UPDATE) and clashes:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
        lines.append(
            f"The baseline was not written: different tests share the name {min(clashes)}. "
            "Give each claim its own id, and each policy its own name."
        )
    elif config.getoption(UPDATE):
        if passed:
            seed = config.getoption("greedybounds_seed") + _BASELINE_SEEDS
            try:
                kept = list((_stored(config) | passed).values())
            except Damaged as error:
                names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
                aside = path.rename(next(name for name in names if not name.exists()))
                lines.append(f"{error}. It is set aside as {aside}.")
                kept = list(passed.values())
            write_files({path: report_json(new_report(kept, seed=seed, profile="baseline"))})
        lines.append(f"Wrote the {len(passed)} that passed to {path}.")
    elif not path.exists():
        lines.append(f"No baseline was checked; {UPDATE} writes one.")
    else:
        moved = [change for change in changes if change.change != "same"]
        lines.append(f"{len(changes) - len(moved)} of {len(changes)} are the same as in {path}.")
        if moved:
            lines.append(differences_table(moved))
    return "\n".join(lines)
