"""``greedybounds replay``"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from greedybounds.cli.options import AsJson, Jobs, PolicyName, Seed, print_json


def replay(
    file: Annotated[str, Argument(help="A table with a row for each case; - is standard input.")],
    label: Annotated[str, Option(help="The column of classes. The others are the context.")],
    policy: PolicyName = None,
    runs: Annotated[int, Option(min=1, max=10_000, help="Random orders of the rows.")] = 20,
    warm_start: Annotated[
        int | None,
        Option(
            help="Rounds in which greedy policies try the arms in turn.  "
            "[default: twice the dimension for each arm, up to a quarter of the rounds]"
        ),
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    out: Annotated[Path, Option(help="The folder for replay.svg.")] = Path("reports/latest"),
    as_json: AsJson = False,
) -> None:
    """Play a labelled table as a bandit: is greedy enough here?

    Each class is an arm, and the right one pays 1. The policy plays beside greedy and exploring
    baselines, on the same random orders of the rows.
    """
    from greedybounds import api
    from greedybounds.cli.progress import reporting
    from greedybounds.report import replay as shown

    out.mkdir(parents=True, exist_ok=True)  # to fail before the work, not after it
    with reporting(seed=seed, jobs=jobs) as options:
        found = api.replay(options, file, label, policy or "episodic", runs, warm_start)
    plot = shown.write_plot(found, out)
    if as_json:
        print_json(shown.as_json(found) | {"plot": str(plot)})
    else:
        print(f"{shown.as_text(found)}\n\nPlot: {plot}")
