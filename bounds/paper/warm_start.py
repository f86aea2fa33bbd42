"""The warm start T0 of Algorithm 2.

Setting: one parameter per arm. Arms take turns, until greedy would pick the best half the time.
Guarantee: that takes at most of order k log(k) kappa^2 w^2 / sigma^4 rounds. The error must fall
under the gap between the two best arms, which is about sigma / sqrt(log k).
Condition: T0 is at least 2p rounds per arm, the fewest that the measure tries.
"""

from dataclasses import replace
from functools import cache, partial
from math import ceil

from scipy.special import ndtr

from greedybounds import Bandit, Theorem
from greedybounds.bounds.paper.paths import RANGES, Values, against_any

T0 = "k * log2(k) * kappa**2 * w**2 / sigma**4"
ENDLESS = 2**22
WARM_START = Theorem(
    id="paper/warm-start",
    title="With one parameter per arm, the warm start that greedy needs grows like 1/σ⁴.",
    statement=f"needed_warm_start <= C * {T0}",
    bandit=Bandit(model="multi", horizon=ENDLESS, warm_start=ENDLESS),
    over={"p": (4, 32), **RANGES, "k": (2, 16), "sigma": (1e-3, 0.5), "kappa": (1e-6, 1.0)},
    given=f"2 * k * p <= {T0} <= 4096",  # the upper limit keeps a run affordable
    effort=0.25,
    source="Sections 1 and 4",
)


def papers_start(times: int, *, k: int = 4, sigma: float = 0.02) -> Values:
    """Play the paper's warm start T0, and go on until ``times`` T0."""
    kappa = 0.0015  # keeps T0 affordable, and far above p rounds per arm
    bandit = Bandit(model="multi", dim=20, sparsity=3, arms=k, sigma=sigma, noise=kappa)
    start = k * ceil(bandit.papers_warm_start / k)
    rounds = {"warm_start": start, "T": times * start}
    return {"p": 20, "s": 3, "k": k, "sigma": sigma, "kappa": kappa, **rounds}


@cache
def top_gap(k: int) -> float:
    """Return the mean distance between the two largest of k standard normals."""
    from scipy.integrate import quad  # slow to load, and few checks need it

    def one_is_above(x: float) -> float:
        return float(k * ndtr(x) ** (k - 1) * ndtr(-x))

    return float(quad(one_is_above, -10, 10)[0])


BY_THE_GAP = replace(
    WARM_START,
    statement="needed_warm_start <= C * k * kappa**2 * w**2 / (gap**2 * sigma**4)",
    derived={"gap": top_gap},
)
claim = partial(WARM_START.slice, side="exactly")
NEEDED = "T0 is the shortest round robin after which greedy picks the best arm half the time."
about_pulls = partial(
    replace(WARM_START, statement="share_when_best >= C / 2", source="Section 4").slice,
    along="sigma",
    floor=1 / 3,
)

# 1 / gap^2 is of order log k, but nears it so slowly that a precise search would see growth.
THEOREMS = [WARM_START, against_any(BY_THE_GAP)]
CLAIMS = [
    claim(
        "warm-sigma",
        statement="The warm start that greedy needs grows like 1/σ⁴.",
        along="sigma",
        grid=(0.007, 0.01, 0.014, 0.02),
        at={"p": 16, "s": 2, "kappa": 0.003},
        tolerance=0.2,
        runs_by_point=(32, 20, 48, 128),
        why=f"{NEEDED} The tolerance is 0.2, which is 5% of this exponent.",
    ),
    BY_THE_GAP.slice(
        "warm-arms",
        statement="The warm start that greedy needs grows like k / gap², which is about k log k.",
        side="exactly",
        along="k",
        grid=(8, 16, 32, 64),
        at={"p": 32, "s": 2, "sigma": 0.02, "kappa": 0.0025},
        runs_by_point=(48, 24, 12, 10),
        why=f"{NEEDED} The error must fall under the gap between the two largest of k normals. "
        "That nears 1 / √(2 log k) so slowly that, up to k = 128, the measurement does not tell "
        "k log k from a power of k. So the gap's exact mean is used.",
    ),
    claim(
        "warm-width",
        statement="The warm start that greedy needs is linear in w².",
        along="w**2",
        grid=(16, 32, 64, 128),
        at=lambda p: {"p": p, "s": p // 4, "sigma": 0.02, "kappa": 0.0015},
        runs_by_point=(96, 32, 16, 12),
        why=f"{NEEDED} Here s = p / 4.",
    ),
    about_pulls(
        "missed-pulls",
        statement="After the paper's warm start, every arm is chosen with constant probability "
        "when it is the best.",
        grid=(0.01, 0.0125, 0.016, 0.02),
        at=lambda sigma: papers_start(2, sigma=sigma),
        runs_by_point=[32] * 4,
        why="The share is taken over the first T0 greedy rounds, when estimates are at their "
        "worst.",
    ),
    about_pulls(
        "control-short-warm-start",
        statement="After a short warm start too, every arm is chosen with constant probability "
        "when it is the best.",
        grid=(0.0125, 0.014, 0.017, 0.02),
        at=lambda sigma: papers_start(2, sigma=sigma) | {"warm_start": 400, "T": 800},
        runs=64,
        control=True,
        expected="violated",
        why="As missed-pulls, but the warm start stays at 100 pulls per arm as σ shrinks. "
        "Below this grid the share is nearly always 0, which has no logarithm.",
        finding="If the warm start does not grow as σ shrinks, some arm is nearly always passed "
        "over when it is the best.",
    ),
]
