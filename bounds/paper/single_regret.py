"""Regret with one parameter for all arms.

Setting: Algorithm 1, against an adversary whose contexts are perturbed by N(0, sigma^2 I).
Guarantee: with probability 1 - delta, regret after the warm start is at most of order
kappa sqrt(w^2 + log(1 / delta) + log k) sqrt(T) / sigma. The log of k is that of the error. At
large sigma there is a further factor of sigma sqrt(log k), the size of the best of k perturbations.
The paper leaves out such logs.
Condition: the warm start has at least 1.5 p rounds. Then no episode has about p of them.
"""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from greedybounds import Bandit, DataRows, Theorem, Zero
from greedybounds.bounds.paper import paths
from greedybounds.bounds.paper.estimation_error import FEWEST_ROUNDS
from greedybounds.bounds.paper.paths import (
    DELTA,
    LOG,
    OFTEN,
    WINDOW,
    by_shape,
    graded,
    groups,
    on_estimate_from,
)

# The sum of 1 / sqrt(t) over the greedy rounds. It is at least half of sqrt(T), but the ratio to
# sqrt(T) alone nears its limit so slowly that it looks like growth.
ROOT_T = "(sqrt(T) - sqrt(warm_start))"
HIGH_RATE = f"kappa * sqrt(w**2 + {LOG} + log(k)) * {ROOT_T} / sigma"
FOR_LARGE_SIGMA = "(1 + sigma * sqrt(log(k)))"
SINGLE_REGRET = Theorem(
    id="paper/single-regret",
    title="With one parameter, regret grows like √T, after a warm start of 1.5 p rounds.",
    statement=f"regret_after_warm_start <= C * {HIGH_RATE} * {FOR_LARGE_SIGMA}",
    probability=OFTEN,
    bandit=Bandit(),
    over={"T": (128, 2048), "p": (8, 32), **paths.RANGES, **DELTA},
    derived={"warm_start": FEWEST_ROUNDS},
    given="T >= 4 * warm_start",
    effort=0.25,
    source="Sections 1 and 3",
)
# The error depends on kappa / sigma alone, so the worst cases lie along a ridge in those two. A
# search that must also find the adversary loses that ridge, unless the ratio is its variable.
AGAINST_ANY = paths.against_any(
    replace(
        SINGLE_REGRET,
        over={name: span for name, span in SINGLE_REGRET.over.items() if name != "kappa"}
        | {"relative_noise": (0.01, 2.0)},
        derived={**SINGLE_REGRET.derived, "kappa": "relative_noise * sigma"},
        limits={"relative_noise": "small"},
    )
)
TAIL = paths.tail(
    SINGLE_REGRET,
    {"T": 512, "p": 8, "s": 2, "k": 2, "sigma": 1e-4, "kappa": 1e-5, "adversary": "bisect"},
)

# The rate of the mean, which the slices measure.
RATE = "kappa * w * sqrt(T) / sigma"
MEAN = replace(
    SINGLE_REGRET,
    statement=f"regret_after_warm_start <= C * {RATE}",
    probability=None,
    over={"T": (128, 2048), "p": (8, 32), **paths.RANGES},
    derived={"warm_start": "max(2 * w**2, 1.5 * p)"},
)
AS_READ = replace(
    MEAN,
    id="paper/single-regret-as-read",
    title="With one parameter, regret grows like √T, after any warm start of 2 w² rounds or more.",
    # Growth at one s and k refutes the bound, and fewer variables let the search go further.
    over={
        **MEAN.over,
        "T": (32, 512),
        "p": (8, 128),
        "s": 2,
        "k": 4,
        "warm_start": (8, 160),
    },
    derived={},
    given=["warm_start >= 2 * w**2", "warm_start >= p", "T >= 3 * warm_start"],
    quantile=0.5,
    expected="violated",
    finding="Episodes double from the warm start, so one of them can have about p rounds. The "
    "estimate from it is far worse than w suggests, and the next episode pays for that.",
)


@cache
def randhie() -> DataRows:
    """The RAND Health Insurance Experiment (public domain), with standardised columns."""
    from statsmodels.datasets import randhie

    rows = randhie.load_pandas().data.to_numpy(dtype=float)
    return DataRows((rows - rows.mean(axis=0)) / rows.std(axis=0))


class Hide(Zero):
    """Show one context during the warm start; then add a better one, at right angles to it."""

    name = "hide"

    def against(self, estimate: NDArray[np.float64] | None) -> NDArray[np.float64]:
        truth = self.truth[0]
        aside = np.eye(truth.size)[0] - truth[0] * truth
        aside /= np.linalg.norm(aside)
        means = np.tile(0.6 * truth + 0.8 * aside, (len(self.truth), 1))
        if estimate is not None:
            means[1:] = 0.8 * truth - 0.6 * aside
        return means


# The last half's regret has the same rate, and leaves out the early rounds, which bend the line.
claim = partial(MEAN.slice, quantity="regret_last_half", ceiling=3.0, expected="tight")
stays_under = partial(claim, along="T", grid=(2**9, 2**10, 2**11, 2**12, 2**13), expected="holds")
harmless = partial(on_estimate_from, sigma=0.1, kappa=0.1, adversary="zero")
SAYS = "Regret is linear in w."
for_norm = partial(paths.for_norm, claim, "single-width", SAYS, along="w")
growing = partial(
    for_norm,
    tolerance=0.1,
    why="p grows, with n = 4p and a quarter of θ* active, so this cannot tell w from √p; the "
    "error's claim does. Regret depends on the angle between the estimate and θ*, and at fixed p "
    "more of the error turns it as θ* fills, which steepens the line while it stays under the "
    "bound.",
)

THEOREMS = [SINGLE_REGRET, AS_READ, AGAINST_ANY, TAIL]
CLAIMS = [
    *paths.variants(
        partial(claim, along="T"),
        "single-horizon",
        "With one parameter, regret grows like √T.",
        paths.BY_ROUNDS,
    ),
    claim("single-sigma", statement="Regret grows like 1/σ.", **paths.BY_SIGMA),
    claim("single-width", statement=SAYS, **paths.BY_WIDTH),
    for_norm("dense", **paths.BY_DENSE_WIDTH),
    growing(
        "group", **by_shape(lambda p: groups(2, p, p // 8), {32: 128, 64: 32, 128: 12, 256: 12})
    ),
    growing(
        "nuclear", **by_shape(lambda d: paths.low_rank(d, d // 4), {8: 96, 12: 16, 16: 8, 20: 8})
    ),
    growing(
        "ksupport", **by_shape(lambda p: graded(p, p // 4), {32: 128, 64: 32, 128: 12, 256: 16})
    ),
    claim(
        "single-arms",
        statement="With one parameter, regret does not grow with the number of arms.",
        along="k",
        grid=(2, 4, 8, 16, 32),
        at=lambda k: on_estimate_from(2**10, k=k),
        runs=48,
        why=WINDOW,
    ),
    stays_under(
        "single-horizon-benign",
        statement="With harmless contexts, regret stays under the √T bound.",
        at=harmless,
        runs_by_point=(128, 96, 64, 32, 24),
        why="With no adversary, regret grows like log T. This cannot show that a bound is tight.",
    ),
    stays_under(
        "single-horizon-real",
        statement="With contexts from real data, regret stays under the √T bound.",
        at=lambda n: harmless(n, p=10, s=3, contexts=randhie()),
        runs_by_point=(192, 128, 96, 64, 48),
        why="Ordinary practice: the means are rows of the RAND Health Insurance Experiment, as "
        "statsmodels ships it, standardised and scaled into the unit ball.",
    ),
    replace(MEAN, statement="two_to_the_episodes ~ C * T / warm_start").slice(
        "episode-count",
        statement="There are about log₂ T episodes.",
        source="Section 2, the episodic algorithm",
        along="T",
        grid=(2**8, 2**10, 2**12, 2**14, 2**16),
        at={"p": 8, "s": 2, "warm_start": 16, "sigma": 0.1, "kappa": 0.1},
        runs=2,
        why="Episodes are counted from outside, as the distinct estimates that the policy shows.",
    ),
    replace(MEAN, statement="regret_last_half <= C * sqrt(T)").slice(
        "control-no-perturbation",
        statement="Without perturbation, regret still grows like √T.",
        source="Section 1",
        along="T",
        grid=(2**9, 2**11, 2**13, 2**15),
        at=paths.dense(3) | {"warm_start": 64, "sigma": 0.0, "kappa": 0.1, "adversary": Hide},
        runs=8,
        control=True,
        expected="violated",
        why="The warm start shows one direction, and the better arms lie in another.",
        finding="With σ = 0, greedy never tries the direction that it has not seen, and its regret "
        "is linear. The perturbation is what explores.",
    ),
]
