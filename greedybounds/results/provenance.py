"""A new report, with the commit and the library versions that produced it."""

import platform
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib import metadata

from greedybounds.results.paths import make_paths_relative
from greedybounds.results.records import Report, Result, StudyResult
from greedybounds.results.theorems import TheoremResult

_LIBRARIES = ("greedybounds", "numpy", "scipy", "statsmodels", "cvxpy", "cma", "numba")


def new_report(
    results: Sequence[Result | TheoremResult | StudyResult], *, seed: int, profile: str
) -> Report:
    policies = {result.policy for result in results if not isinstance(result, StudyResult)}
    report = Report(
        seed=seed,
        profile=profile,
        policy=policies.pop() if len(policies) == 1 else None,
        commit=_commit(),
        versions={"python": platform.python_version(), **_versions()},
        claims=[result for result in results if isinstance(result, Result)],
        theorems=[result for result in results if isinstance(result, TheoremResult)],
        studies=[result for result in results if isinstance(result, StudyResult)],
    )
    make_paths_relative(report)
    return report


@cache  # a process keeps the libraries that it began with
def _versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in _LIBRARIES}


def _commit() -> str | None:
    """Return the commit of the repository that the command runs in, marked if files differ."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        found = subprocess.run(command, capture_output=True, text=True, timeout=10, check=True)
    except (OSError, subprocess.SubprocessError):
        return None
    return found.stdout.strip()
