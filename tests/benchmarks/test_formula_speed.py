"""A statement as a formula, against the same with a Python measure. Both run in this process."""

import time

from greedybounds import Box, Theorem, check

FORMULA = Theorem(
    id="formula",
    statement=r"\frac{a}{b+c} + \frac{b}{c+a} + \frac{c}{a+b} \ge 3/2",
    where=r"a, b, c \in [0.01, 100]",
)
MEASURED = Theorem(
    id="measured",
    statement="total >= 3 / 2",
    measure=lambda x: x[0] / (x[1] + x[2]) + x[1] / (x[2] + x[0]) + x[2] / (x[0] + x[1]),
    forall={"x": Box(3, 0.01, 100.0)},
)


def evaluations_a_second(theorem):
    check(theorem, jobs=1, seed=1)  # so that nothing is imported on the clock
    start = time.process_time()
    [result] = check(theorem, jobs=1).theorems
    assert result.passed
    return result.instances_tried / (time.process_time() - start)


def test_a_formula_is_evaluated_20_times_as_fast():
    formula, measured = map(evaluations_a_second, (FORMULA, MEASURED))
    print(f"{formula:,.0f} against {measured:,.0f} a second: {formula / measured:.0f} times")
    assert formula > 20 * measured
