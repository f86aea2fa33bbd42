"""Regret with one parameter per arm.

Setting: Algorithm 2, after a round robin of the paper's T0 rounds, with the larger of w^2 and
log(k / delta) in place of w^2.
Guarantee: with probability 1 - delta, regret after that is at most of order sqrt(k) times the bound
for one parameter, with the same log factor for large sigma.
Condition: the warm start has at least 1.5 p rounds for each arm.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from greedybounds import Bandit, Theorem, Zero
from greedybounds.bounds.paper import paths
from greedybounds.bounds.paper.paths import DELTA, LOG, OFTEN, WINDOW, Values
from greedybounds.bounds.paper.single_regret import FOR_LARGE_SIGMA, RATE
from greedybounds.bounds.paper.warm_start import T0, papers_start

HIGH_RATE = f"kappa * sqrt(w**2 + {LOG}) * sqrt(T) / sigma"
HIGH_T0 = "k * log2(k) * kappa**2 * max(w**2, log(k / delta)) / sigma**4"
# Every arm must start well, so each gets a share delta / k of the chance of failure.
FEWEST_PULLS = "max(2 * w**2, 1.5 * p, p + 2 * log(k / delta))"
RANGES = {"T": (128, 2048), "p": (4, 24), **paths.RANGES, "k": (2, 8), "sigma": (0.01, 0.5)}
MULTI_REGRET = Theorem(
    id="paper/multi-regret",
    title="One parameter per arm costs a factor of √k, after T0 rounds and 1.5 p per arm.",
    statement=f"regret_after_warm_start <= C * sqrt(k) * {HIGH_RATE} * {FOR_LARGE_SIGMA}",
    probability=OFTEN,
    bandit=Bandit(model="multi"),
    over={name: RANGES[name] for name in RANGES if name != "kappa"}
    | {"p": (8, 32), "n": (12, 192), **DELTA},
    # Each arm gets n pulls. The noise is the largest for which that makes T0, as less only helps.
    derived={
        "kappa": "sigma**2 * sqrt(n / log2(k) / max(w**2, log(k / delta)))",
        "warm_start": f"max({HIGH_T0}, k * n)",
    },
    given=[f"n >= {FEWEST_PULLS}", "T >= 4 * warm_start"],
    effort=0.25,
    source="Sections 1 and 4",
)

# The rate of the mean, which the slices measure.
ROOT_K = f"regret_after_warm_start <= C * sqrt(k) * {RATE}"
MEAN = replace(
    MULTI_REGRET,
    statement=f"{ROOT_K} * {FOR_LARGE_SIGMA}",
    probability=None,
    over=RANGES,
    derived={"warm_start": f"max({T0}, 2 * k * w**2, 1.5 * k * p)"},
    given="T >= 4 * warm_start",
)
FOR_THE_MEAN = replace(
    MEAN,
    id="paper/multi-regret-mean",
    title="After T0 rounds, the mean regret obeys the same bound, against every adversary.",
    over={"T": (128, 2048), "p": (2, 8), "k": (2, 8), "s": 1, "sigma": 0.2, "adversary": "any"},
    limits={"p": "none", "k": "none"},  # growth in T is enough to refute it
    # The noise is the largest for which this warm start is T0.
    derived={
        "n": "ceil(max(2 * w**2, 1.5 * p))",
        "warm_start": "k * n",
        "kappa": "sigma**2 * sqrt(n / log2(k)) / w",
    },
    expected="violated",
    finding="After T0 rounds, an arm's error is now and then several times σ. An adversary can "
    "then keep that arm the best and unpulled, so mean regret is linear. The paper claims its "
    "bound with high probability, and that survives.",
)
AS_READ = replace(
    MEAN,
    id="paper/multi-regret-as-read",
    title="One parameter per arm costs a factor of √k, after T0 rounds and 2 w² per arm.",
    # Growth at one s and k refutes the bound, and fewer variables let the search go further.
    over={**RANGES, "T": (64, 512), "p": (8, 64), "s": 2, "k": 2, "n": (8, 80)},
    derived={"warm_start": "k * n"},
    given=["n >= 2 * w**2", "n >= p", f"warm_start >= {T0}", "T >= 3 * warm_start"],
    quantile=0.5,
    expected="violated",
    finding="When the noise is small, T0 is short, and an arm's first episodes can have about p "
    "rounds. The estimate from such an episode is far worse than w suggests.",
)


class Starve(Zero):
    """Show each arm where its estimate is most too low, so that the best arm looks the worst."""

    name = "starve"

    def against(self, estimate: NDArray[np.float64] | None) -> NDArray[np.float64]:
        if estimate is None:
            return np.zeros(self.truth.shape)
        gaps = self.truth - estimate / np.linalg.norm(estimate, axis=-1, keepdims=True)
        return np.asarray(gaps / np.linalg.norm(gaps, axis=-1, keepdims=True).clip(1e-300))


# The warm start of 24 rounds is both T0 and 1.5 p per arm, so this lies in the theorem's domain.
RIDGE = {"p": 2, "s": 1, "k": 8, "sigma": 0.02, "kappa": 5.6e-4, "warm_start": 24}


class Favourite(Zero):
    """Make the first arm worth 1 in every round, and the others 0.5."""

    name = "favourite"

    def against(self, estimate: NDArray[np.float64] | None) -> NDArray[np.float64]:
        means = self.truth.copy()
        means[1:] /= 2
        return means


def short_start(T: int, *, k: int = 4, sigma: float = 1e-4, kappa: float = 5e-5) -> Values:
    return {"p": 20, "s": 3, "k": k, "sigma": sigma, "kappa": kappa, "warm_start": 100 * k, "T": T}


SHORT = f"{WINDOW} That needs a short warm start, which is outside the paper's precondition."
# The slices have so small a sigma that the log factor is 1 to within 4%.
claim = partial(
    replace(MEAN, statement=ROOT_K).slice,
    quantity="regret_last_half",
    ceiling=3.0,
    expected="tight",
    why=SHORT,
)

TAIL = paths.tail(
    MULTI_REGRET,
    {"T": 1024, "p": 4, "s": 1, "k": 4, "sigma": 0.02, "adversary": ["bisect", Starve]},
    derived={"n": f"ceil({FEWEST_PULLS})", **MULTI_REGRET.derived},
)

THEOREMS = [MULTI_REGRET, AS_READ, FOR_THE_MEAN, paths.against_any(MULTI_REGRET), TAIL]
CLAIMS = [
    *paths.variants(
        partial(claim, along="T"),
        "multi-horizon",
        "With a parameter for each arm, regret grows like √T.",
        {
            "grid": (2**12, 2**13, 2**14, 2**15, 2**16),
            "at": short_start,
            "runs_by_point": (64, 32, 16, 16, 24),
        },
    ),
    claim(
        "multi-horizon-warm",
        statement="After the paper's warm start, regret stays under the √T bound.",
        along="T",
        grid=(2, 4, 8, 16, 32),
        at=papers_start,
        runs_by_point=(64, 48, 32, 24, 16),
        expected="holds",
        why="The paper's precondition is met, and the horizon runs from 2 T0 to 32 T0.",
        finding="The paper's multi-parameter warm start ends just where the √T regime does. After "
        "it, regret grows like log T, so the bound is attained only for T near T0. The claims with "
        "a short warm start, outside the paper's precondition, show that the rate describes the "
        "algorithm well even there.",
    ),
    claim(
        "multi-sigma",
        statement="With a parameter for each arm, regret grows like 1/σ.",
        along="sigma",
        grid=(2e-5, 4e-5, 8e-5, 16e-5, 32e-5),
        at=lambda sigma: short_start(2**13, sigma=sigma, kappa=1e-5),
        runs=20,
    ),
    claim(
        "multi-arms",
        statement="With a parameter for each arm, regret pays a factor of √k.",
        along="k",
        grid=(2, 4, 8, 16, 32),
        at=lambda k: short_start(2**15, k=k),
        runs_by_point=(32, 16, 8, 8, 8),
    ),
    claim(
        "multi-arms-warm",
        statement="After the paper's warm start too, regret pays a factor of √k.",
        along="k",
        grid=(4, 8, 16, 32),
        at=lambda k: papers_start(7, k=k),
        runs_by_point=(96, 32, 12, 12),
        why="The paper's precondition is met: T0 rounds of round robin, then 6 T0 greedy ones. "
        "The grid starts at k = 4, as log k is a poor guide to the gap between two arms.",
    ),
    claim(
        "multi-width",
        statement="With a parameter for each arm, regret is linear in w.",
        along="w",
        grid=(32, 64, 128, 256),
        at=lambda p: short_start(48 * p, kappa=2e-6) | {"p": p, "s": p // 2, "warm_start": 8 * p},
        runs_by_point=(64, 24, 8, 8),
        why=f"{SHORT} Here s = p / 2, so this cannot tell w from √p; single-width does.",
    ),
    replace(MEAN, statement="regret_last_half <= C * sqrt(T)").slice(
        "control-no-warm-start",
        statement="With one pull per arm as its warm start, Algorithm 2's regret still grows like "
        "√T.",
        source="Section 1",
        along="T",
        grid=(2**7, 2**9, 2**11, 2**13),
        at=paths.dense(1)
        | {"k": 2, "warm_start": 2, "sigma": 0.01, "kappa": 1.0, "adversary": Favourite},
        runs=128,
        control=True,
        expected="violated",
        why="The best arm is always the same, and the noise is as large as its reward.",
        finding="When the best arm's first rewards are unlucky, greedy never pulls it again, and "
        "its mean regret is linear. The warm start is what prevents that.",
    ),
    FOR_THE_MEAN.at(adversary=Starve).slice(
        "multi-starved",
        statement="After T0 rounds, mean regret grows like √T against every adversary.",
        along="T",
        grid=(96, 192, 384, 768, 1536, 3072, 6144),
        at=RIDGE,
        runs_by_point=[256] * 7,
        slow=True,
        expected="violated",
        why="The adversary that paper/multi-regret-mean finds, written out.",
        finding=FOR_THE_MEAN.finding,
    ),
]
