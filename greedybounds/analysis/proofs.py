"""What a proof's steps come to: the first that fails, or else the loosest."""

from greedybounds.analysis.conclusions import how_often, looseness
from greedybounds.results.theorems import TheoremResult


def loose_by(step: TheoremResult) -> str:
    return " ".join(f"{name}^{power:.2f}" for name, power in looseness(step).items())


def conclude_proof(result: TheoremResult) -> None:
    """Put what the steps show before what is said about the conclusion."""
    steps = dict(enumerate(result.steps, 1))
    failed = [number for number, step in steps.items() if step.verdict == "violated"]
    unsettled = [number for number, step in steps.items() if not step.passed]
    if not unsettled:
        result.reason = " ".join([result.reason, *_how_they_hold(steps), _loosest(result, steps)])
        return
    number = (failed or unsettled)[0]
    outcome = "is the first that fails" if failed else "is not settled"
    opening = f"Step {number}, {steps[number].reading}, {outcome}. {steps[number].reason}"
    if unsettled[0] < number:
        opening += f" Before it, step {unsettled[0]} is not settled."
    result.failed_step = number if failed else None
    result.reason = f"{opening} The conclusion itself: {result.reason}"


def _how_they_hold(steps: dict[int, TheoremResult]) -> list[str]:
    """A step may keep to the theorem's probability, and yet fail where a proof needs it always."""
    failing = {number: step for number, step in steps.items() if step.failure_probability}
    if not failing:
        return ["Every step holds."]
    sentences = ["Every step holds with the stated probability, but not always."]
    for number, step in failing.items():
        sentences.append(f"At its worst setting, step {number}, {step.reading}, {how_often(step)}.")
    return [*sentences, 'If a step must hold in every run, end it with "always".']


def _loosest(result: TheoremResult, steps: dict[int, TheoremResult]) -> str:
    """Name the step with the most slack. A loose rate counts before a loose stated constant."""

    def closest(step: TheoremResult) -> float:
        return 1.0 if step.has_constant or not step.worst else step.worst.ratio or 0.0

    def slack(number: int) -> tuple[float, float]:
        return sum(map(abs, looseness(steps[number]).values())), -closest(steps[number])

    number = max(steps, key=slack)
    step = steps[number]
    if rate := loose_by(step):
        by = f"by {rate}"
    elif step.verdict == "holds" and not step.has_constant:
        by = f"where the ratio reaches only {closest(step):.3g}"
    else:
        return "None is shown to be loose."
    result.loosest_step = number
    return f"The loosest is step {number}, {step.reading}, {by}."
