"""The pytest plugin's entry point. It loads in every pytest run, so it imports nothing heavy."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from greedybounds.plugin.keys import ABOUT_DRAFTS, AT_THE_END, PENDING

if TYPE_CHECKING:
    from greedybounds.analysis.comparison import Judged
    from greedybounds.catalog.built_in import Stated
    from greedybounds.plugin.checks import Checks

RESULT = "greedybounds_result"  # an attribute of test reports, which xdist sends to the controller


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("greedybounds", "checking theoretical rates")
    group.addoption("--greedybounds-seed", type=int, default=0, help="the claims' seed")
    group.addoption(
        "--greedybounds-profile",
        choices=("quick", "full"),
        default="quick",
        help="full doubles the runs, and searches each theorem anew",
    )
    group.addoption(
        "--greedybounds-jobs",
        type=int,
        help="worker processes (default: one a core; 1 under xdist)",
    )
    group.addoption(
        "--greedybounds-update-baseline",
        action="store_true",
        help="measure with four times the runs, and rewrite these claims in the baseline",
    )
    parser.addini(
        "greedybounds_baseline", "the baseline file (default: greedybounds-baseline.json)"
    )
    parser.addini("greedybounds_drafts", "globs of LaTeX drafts to collect", type="args")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """A draft is collected only if it is named or configured, as it may be anyone's file."""
    if file_path.suffix.lower() != ".tex":
        return None
    globs = parent.config.getini("greedybounds_drafts")
    if not (parent.session.isinitpath(file_path) or any(map(file_path.match, globs))):
        return None
    from greedybounds.plugin.drafts import DraftFile

    return DraftFile.from_parent(parent, path=file_path)


def pytest_report_collectionfinish(config: pytest.Config) -> list[str]:
    return config.stash.get(ABOUT_DRAFTS, [])


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(_Summary())


def pytest_make_parametrize_id(val: object) -> str | None:
    bases = {(base.__module__.partition(".")[0], base.__name__) for base in type(val).__mro__}
    return str(val) if bases & {("greedybounds", "Claim"), ("greedybounds", "Theorem")} else None


@pytest.fixture(scope="session")
def _greedybounds_checks(pytestconfig: pytest.Config) -> Checks:
    from greedybounds.plugin.checks import Checks

    return Checks(pytestconfig)


@pytest.fixture
def greedybounds_check(
    request: pytest.FixtureRequest, _greedybounds_checks: Checks
) -> Callable[[Stated], Judged]:
    """Call it with a theorem or claim. It fails if the verdict is unexpected, or has got worse."""
    stash = request.node.stash
    return lambda claim: _greedybounds_checks.run(claim, request, stash.setdefault(PENDING, []))


@pytest.hookimpl(hookwrapper=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> Any:
    outcome = yield
    waiting = pyfuncitem.stash.get(AT_THE_END, [])
    while waiting:
        waiting.pop(0)(outcome.excinfo[1] if outcome.excinfo else None)


@pytest.hookimpl(hookwrapper=True)  # the older form, which every pluggy knows
def pytest_runtest_makereport(item: pytest.Item) -> Any:
    outcome = yield
    if item.stash.get(PENDING, None):
        setattr(outcome.get_result(), RESULT, item.stash[PENDING])
        del item.stash[PENDING]


class _Summary:
    def __init__(self) -> None:
        self._records: list[dict[str, Any]] = []
        self._text = ""

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._records += getattr(report, RESULT, [])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._records and not hasattr(session.config, "workerinput"):
            from greedybounds.plugin.checks import finish

            self._text = finish(session, self._records)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._text:
            terminalreporter.section("greedybounds")
            terminalreporter.write_line(self._text)
