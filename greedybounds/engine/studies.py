"""Running a study, which measures and has no verdict."""

from greedybounds.bounds.language.study import Study
from greedybounds.engine.cells import one_thread
from greedybounds.engine.sweep import Sweep
from greedybounds.results.records import StudyResult, StudyRow


def run_study(sweep: Sweep, study: Study, *, scale: int = 1) -> StudyResult:
    result = StudyResult(id=study.id, title=study.title, setting=study.setting)
    with one_thread():
        cells = [(at, sweep.cell(study.measure, argument)) for at, argument in study.cells()]
    runs = study.runs * scale
    sweep.fill({cell: runs for _, cell in cells})
    for at, cell in cells:
        if cell.failure is not None:
            result.problem = f"At {at}, run {cell.failure.run}: {cell.failure.message}"
        elif len(done := cell.first(runs)) < runs:
            result.problem = "Cut short by the time limit."
        else:
            values = {name: [run[name] for run in done] for name in study.quantities}
            result.rows.append(StudyRow(at=at, values=values))
    return result
