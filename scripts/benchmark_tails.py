"""Count the runs that estimate a small chance to within a factor of 2, four times in five.

It compares this project's subset simulation with plain sampling and with OpenTURNS' (install
`openturns` for that column). It also times a run on the stand-in against one on a real generator.
"""

import math
import timeit
from importlib.util import find_spec

import numpy as np
from scipy import stats
from statements.tails import TUNING

from greedybounds.bounds.rare.estimates import Experiment, chance_above, descent, stages_to
from greedybounds.bounds.rare.standin import StandIn
from greedybounds.bounds.rare.tape import Move, Tape
from greedybounds.core.arrays import generator

SEEDS = 20
# The same problems for OpenTURNS, which needs its inputs declared: their number, law and formula.
DECLARED = {
    "mean of normals": (100, "Normal", lambda x: x.mean(axis=1)),
    "chi-square": (50, "Normal", lambda x: (x**2).sum(axis=1)),
    "largest exponential": (100, "Exponential", lambda x: x.max(axis=1)),
    "200 fair coins": (200, "Uniform", lambda x: (x < 0).sum(axis=1)),
}


def ours(name, threshold, size, seed):
    experiment = Experiment(TUNING[name].measure, lambda runs: (runs, runs), generator(seed))
    pilot = stages_to(experiment, 6, lambda stage: stage.level.floor > threshold)
    found = chance_above(threshold, descent(pilot[:-1], experiment, size // 12))
    return found.estimate, experiment.calls


def openturns(name, threshold, size, seed):
    import openturns as ot

    count, law, formula = DECLARED[name]
    ot.RandomGenerator.SetSeed(seed)
    function = ot.PythonFunction(count, 1, func_sample=lambda x: formula(np.array(x))[:, None])
    inputs = ot.RandomVector(ot.JointDistribution([getattr(ot, law)()] * count))
    event = ot.ThresholdEvent(ot.CompositeRandomVector(function, inputs), ot.Greater(), threshold)
    algorithm = ot.SubsetSampling(event)
    algorithm.setBlockSize(size // 10)
    algorithm.setMaximumOuterSampling(10)
    algorithm.setMinimumProbability(1e-15)
    try:
        algorithm.run()
    except (RuntimeError, TypeError):  # it gives up under the least probability
        return 0.0, function.getEvaluationCallsNumber()
    return algorithm.getResult().getProbabilityEstimate(), function.getEvaluationCallsNumber()


def runs_needed(method, name, chance):
    """Double the size of a level until four estimates in five are near enough."""
    law = TUNING[name]
    threshold = float(law.threshold(chance))
    for size in (120, 240, 480, 960):
        estimates, runs = np.transpose([method(name, threshold, size, s) for s in range(SEEDS)])
        ratios = estimates / law.tail(threshold)
        if np.mean((ratios >= 1 / 2) & (ratios <= 2)) >= 0.8:
            return f"{float(f'{runs.mean():.2g}'):,.0f}"
    return f"over {float(f'{runs.mean():.2g}'):,.0f}"


def plain_runs_needed(chance):
    means = np.arange(0.5, 20, 0.01)
    near = stats.poisson.cdf(2 * means, means) - stats.poisson.cdf(np.ceil(means / 2) - 1, means)
    return f"{means[np.flatnonzero(near < 0.8)[-1] + 1] / chance:.1e}"


def cost_of_the_standin(measure):
    """Each run of a check gets a new generator, or else a moved tape."""
    standin, tape, move = StandIn(np.random.SFC64(0)), Tape(generator(0)), Move(0.3, False)
    rng = generator(0)
    measure(standin.play(tape))
    runs = (
        lambda: measure(standin.play(tape.moved(move))),
        lambda: measure(generator(0, 1, 2)),
        lambda: measure(rng),
    )
    best = [math.inf] * len(runs)
    for _ in range(5):
        best = np.minimum(best, [timeit.timeit(run, number=1000) for run in runs])
    return f"{best[0] / best[1]:.2f} | {best[0] / best[2]:.2f}"


if __name__ == "__main__":
    print("| Law | Stand-in / a new generator | / a generator that is reused |\n|---|---|---|")
    for name in DECLARED:
        print(f"| {name} | {cost_of_the_standin(TUNING[name].measure)} |")
    methods = [ours, openturns] if find_spec("openturns") else [ours]
    print("\n| Law | Chance | Plain | Ours | OpenTURNS |\n|---|---|---|---|---|")
    for name in DECLARED:
        for chance in (1e-3, 1e-6, 1e-9):
            cells = [runs_needed(method, name, chance) for method in methods]
            print(
                f"| {name} | {chance:g} | {plain_runs_needed(chance)} | {' | '.join(cells)} |",
                flush=True,
            )
