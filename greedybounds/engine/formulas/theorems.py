"""Checking theorems that have no measure, one at a time or side by side."""

from collections.abc import Sequence
from functools import partial

from greedybounds.bounds.language.claim import VALUE
from greedybounds.bounds.theorems.theorem import Theorem, problem_of
from greedybounds.engine.cells import Whole
from greedybounds.engine.formulas.check import Effort, check_problem, described
from greedybounds.engine.formulas.repairs import repair
from greedybounds.engine.sweep import Sweep
from greedybounds.results.theorems import TheoremResult

_WORTH_WORKERS = 4  # fewer formulas are done before a worker has started


def check_formula(theorem: Theorem, effort: Effort, repairs: bool) -> TheoremResult:
    """The theorem's own effort multiplies the one that is given."""
    problem, effort = problem_of(theorem), effort._replace(scale=effort.scale * theorem.effort)
    result = described(theorem, problem)
    check_problem(problem, result, effort)
    if repairs and result.verdict == "violated":
        repair(problem, result, partial(problem_of, theorem), effort)
    return result


def checked_by_workers(
    sweep: Sweep, theorems: Sequence[Theorem], effort: Effort, repairs: bool
) -> dict[int, TheoremResult]:
    """Return results by the identity of their theorems. The caller checks those that are missing.

    Under a time limit none is checked here, as each must have its share of the time.
    """
    if len(theorems) < _WORTH_WORKERS or sweep.jobs == 1 or sweep.deadline:
        return {}
    work = partial(_work, theorems, effort, repairs)
    cells = [sweep.cell(work, place, decides=True) for place in range(len(theorems))]
    sweep.fill(dict.fromkeys(cells, 1))
    return {id(theorems[cell.argument]): run[VALUE] for cell in cells for run in cell.first(1)}


def _work(
    theorems: Sequence[Theorem], effort: Effort, repairs: bool, place: int, _: object
) -> Whole:
    return Whole(check_formula(theorems[place], effort, repairs))
