"""greedybounds check"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

from greedybounds.cli import options
from greedybounds.cli.options import tell

Profile = StrEnum("Profile", ["quick", "full"])


def check(
    context: Context,
    globs: Annotated[
        list[str] | None, Argument(help="LaTeX drafts, or ids such as 'single-*' and 'paper/*'.")
    ] = None,
    theorem: Annotated[
        str | None,
        Option(help="A formula with --where, or a bound on a bandit: 'regret <= C*p*sqrt(T)'."),
    ] = None,
    where: Annotated[
        list[str] | None, Option(help="A theorem's hypotheses, such as 'a, b > 0; a + b = 1'.")
    ] = None,
    over: Annotated[
        list[str] | None,
        Option(help="A theorem's variable: T=256..8192, sigma=0.1 or adversary=zero,bisect."),
    ] = None,
    given: Annotated[list[str] | None, Option(help="A condition, such as 'T >= 8*p'.")] = None,
    derived: Annotated[
        list[str] | None, Option(help="A variable that follows from others: warm_start=2*p.")
    ] = None,
    letters: Annotated[
        str | None, Option(help="Ties a paper's letters to a bandit's: d=p,K=k,R_T=regret.")
    ] = None,
    limits: Annotated[
        str | None, Option(help="Each variable's open end, large, small or none: sigma=small.")
    ] = None,
    quantile: Annotated[
        float | None, Option(help="A theorem is about this quantile, not the mean.")
    ] = None,
    every_run: Annotated[bool, Option("--every-run", help="A theorem is about every run.")] = False,
    probability: Annotated[
        str | None, Option(help="A theorem holds in this share of runs, such as '1 - delta'.")
    ] = None,
    effort: Annotated[
        float | None, Option(help="Multiplies a theorem's runs.  [default: 1]")
    ] = None,
    repair: Annotated[
        bool, Option("--repair", help="Seek true forms of a violated theorem, or a sharper one.")
    ] = False,
    claims: options.ClaimFiles = None,
    policy: options.PolicyName = None,
    adversary: options.AdversaryName = None,
    model: options.ModelName = None,
    norm: Annotated[str | None, Option(help=options.NORMS)] = None,
    dim: options.Dim = None,
    sparsity: options.Sparsity = None,
    arms: Annotated[int | None, Option(min=2, help="The number of arms k.  [default: 4]")] = None,
    contexts: options.Contexts = None,
    shared_context: options.SharedContext = False,
    sigma: options.Perturbation = None,
    noise: Annotated[
        float | None, Option(help="The reward noise's scale, kappa.  [default: 0.1]")
    ] = None,
    noise_law: options.NoiseLaw = None,
    theta: options.Theta = None,
    warm_start: options.WarmStart = None,
    horizon: Annotated[int | None, Option(min=1, help="The rounds T.  [default: 16384]")] = None,
    profile: Annotated[
        Profile, Option(help="full doubles the runs, and adds the slow claims and studies.")
    ] = Profile.quick,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    out: Annotated[Path, Option(help="The folder for the report.")] = Path("reports/latest"),
    max_seconds: Annotated[
        float | None, Option(help="Stop measuring then. What is cut short is inconclusive.")
    ] = None,
    scheduler: options.Scheduler = None,
    as_json: options.AsJson = False,
) -> None:
    """Check a draft, or theorems and claims, and write report.json, report.html and report.md.

    The options from --model to --horizon describe a theorem's bandit, as in simulate.
    """
    from greedybounds import api
    from greedybounds.catalog.request import read_pairs
    from greedybounds.cli.progress import reporting
    from greedybounds.report.terminal import drafts_text, papers_answer, print_results, theorem_text
    from greedybounds.results.records import Report
    from greedybounds.results.store import report_json

    request = api.Request(
        globs=globs or [],
        profile=profile.value,
        claim_files=claims or [],
        policy=policy,
        theorem=theorem,
        over=over or [],
        given=given or [],
        derived=derived or [],
        where=where or [],
        repair=repair,
        changes=options.those_set(
            quantile=quantile,
            every_run=every_run,
            probability=probability,
            effort=effort,
            letters=read_pairs(letters, "--letters"),
            limits=read_pairs(limits, "--limits"),
        ),
        bandit=options.bandit_options(context),
    )

    def show(report: Report) -> None:
        if as_json:
            print(report_json(report), end="")
            return
        if report.claims:
            print_results(report.claims, notes=report.subject is None or policy is not None)
        if report.drafts:
            print(drafts_text(report))
            return
        for result in report.theorems:
            print(theorem_text(result), end="\n\n")

    try:
        with reporting(
            seed=seed, jobs=jobs, scheduler=scheduler, max_seconds=max_seconds, out=out
        ) as how:
            report = api.check_request(request, how)
    except api.Interrupted as stop:
        show(stop.report)
        raise
    show(report)
    for study in report.studies:
        if study.problem:
            tell(f"{study.id} is incomplete. {study.problem}")
    tell(f"The report is {out / 'report.html'}")
    if not as_json and (answer := papers_answer(report)):
        print(answer)
    if not report.studies and all(each.verdict == "skipped" for each in report.checked):
        raise ValueError(f"every claim was skipped. {report.checked[0].reason}")
    raise Exit(0 if report.passed else 1)
