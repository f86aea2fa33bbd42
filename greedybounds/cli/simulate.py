"""greedybounds simulate"""

from pathlib import Path
from typing import Annotated

from typer import Context, Option

from greedybounds.cli import options
from greedybounds.cli.options import print_json, tell


def simulate(
    context: Context,
    model: options.ModelName = None,
    policy: options.PolicyNames = None,
    norm: options.NormName = "l1",
    dim: options.Dim = None,
    sparsity: options.Sparsity = None,
    arms: options.ArmCount = 4,
    contexts: options.Contexts = None,
    shared_context: options.SharedContext = False,
    sigma: options.Perturbation = None,
    noise: options.Noise = 0.1,
    noise_law: options.NoiseLaw = None,
    adversary: options.AdversaryName = None,
    theta: options.Theta = None,
    warm_start: options.WarmStart = None,
    horizon: Annotated[int, Option(min=1, help="Rounds, the warm start included.")] = 2**14,
    runs: Annotated[int, Option(min=1, help="Independent runs.")] = 16,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: Annotated[
        Path | None,
        Option(
            help="A folder for the figure, the table and the curves. A stopped command resumes."
        ),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Play policies on a bandit, and compare their regret."""
    from greedybounds import api
    from greedybounds.bounds.bandit.description import Bandit
    from greedybounds.catalog.bandits import bandit_fields
    from greedybounds.cli.progress import reporting
    from greedybounds.report import simulation

    bandit = Bandit(**bandit_fields(options.bandit_options(context), tell))
    with reporting(seed=seed, jobs=jobs, scheduler=scheduler, out=out) as how:
        found = api.simulate_with(how, bandit, policy or "episodic", runs)
    for name, curves in found.curves.items():
        for note in curves.notes:
            tell(f"{name}: {note}" if len(found.curves) > 1 else note)
    if as_json:
        print_json(simulation.as_json(found))
    else:
        print(simulation.as_text(found))
    if out is not None:
        tell(f"Wrote regret.pdf, regret.png, summary.tex, curves.csv and errors.csv to {out}")
