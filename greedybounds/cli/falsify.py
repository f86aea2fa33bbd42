"""greedybounds falsify"""

import shlex
from typing import Annotated

from typer import Argument, Option

from greedybounds.cli.options import AsJson, PolicyName, Seed, print_json, require_positive, tell


def falsify(
    id: Annotated[str, Argument(help="A bound on error or regret, such as error-rounds.")],
    seed: Seed = 0,
    max_seconds: Annotated[float, Option(help="The time budget.")] = 60,
    policy: PolicyName = None,
    at: Annotated[str | None, Option(help="Measure this setting, and do not search.")] = None,
    runs: Annotated[int, Option(min=1, help="Runs that confirm the find.")] = 101,
    as_json: AsJson = False,
) -> None:
    """Search a bound's domain for the largest ratio of measured to predicted."""
    from greedybounds import api
    from greedybounds.catalog.falsification import falsifiable
    from greedybounds.engine.search.worst import CONFIDENCE

    require_positive("max-seconds", max_seconds)
    theorem, ceiling = falsifiable(id, policy, at)
    if at is None:
        tell(f"Searching for up to {max_seconds:g} seconds.")
    finding = api.falsify(theorem, ceiling, seed=seed, runs=runs, seconds=max_seconds)

    (low, high), found, tried = finding.interval, finding.is_violated, finding.tried
    place = ",".join(f"{name}={value}" for name, value in finding.setting.items())
    words = ["greedybounds", "falsify", theorem.id, "--at", place, "--seed", str(seed)]
    words += ["--runs", str(finding.runs), *(["--policy", policy] if policy else [])]
    command = shlex.join(words)
    if as_json:
        figures = {"ratio": finding.level, "interval": finding.interval, "runs": finding.runs}
        head = {"id": theorem.id, "found": found, "setting": finding.setting}
        print_json(head | figures | {"ceiling": ceiling, "tried": tried, "command": command})
        return
    statistic = "median" if theorem.quantile in (None, 0.5) else f"{theorem.quantile:g} quantile"
    ends = " to ".join("unknown" if end is None else f"{end:.3g}" for end in (low, high))
    headline = f"Found {'a' if found else 'no'} setting that breaks {theorem.id}."
    if not found and finding.level > ceiling:
        headline = f"Too few runs to tell if this breaks {theorem.id}; give it more runs or time."
    print(f"{headline} The worst of {tried} tried, simplified:" if tried else headline)
    print(
        f"  {place.replace(',', ', ')}\n"
        f"The {statistic} of measured / predicted is {finding.level:.3g} ({CONFIDENCE:.0%} "
        f"interval {ends}) on {finding.runs} fresh runs. The ceiling is {ceiling:g}.\n"
        f"Repeat it with:\n  {command}"
    )
