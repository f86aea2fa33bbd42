"""The restricted eigenvalue (RE) condition.

Setting: the n rows Z that Algorithm 1 chooses in one greedy episode.
Guarantee: with probability 1 - delta, |Zu|^2 / n is at least of order sigma^2 / log k, for every
unit u in the descent cone. The measure is a certified lower bound on that.
Scope: n is at least 2 max(w^2, log(1 / delta)) log2(8k), which is often less than p. The factor in
k is needed, as the best of many arms varies little along the estimate.
Condition: the contexts are well conditioned, apart from the few directions of the adversary.
"""

from dataclasses import replace

from greedybounds import Bandit, Theorem
from greedybounds.bounds.paper.paths import (
    DELTA,
    LOG,
    OFTEN,
    RANGES,
    ROUGH,
    against_any,
    greedy_rows,
)
from greedybounds.bounds.paper.sample_size import BADLY_CONDITIONED, skewed

EIGENVALUE = Theorem(
    id="paper/eigenvalue",
    title="Greedy's choices keep the data well conditioned.",
    statement="restricted_eigenvalue >= C * sigma**2 / log(4 * k)",
    probability=OFTEN,
    bandit=Bandit(),
    # Over fewer arms, a log of k cannot be told from a small power.
    over={"p": (8, 48), **RANGES, "s": (1, 3), "k": (2, 128), "kappa": 1e-4, **DELTA},
    # A longer episode only helps, so the shortest one that is claimed is played.
    derived={"n": f"ceil(2 * max(w**2, {LOG}) * log2(8 * k))", "warm_start": "n", "T": "2 * n"},
    effort=0.25,
    source="Section 2, the RE condition",
    reconstructed=True,
)
# A certificate of 0 refutes nothing, so this asks when the RE turns positive, which is exact.
AS_READ = replace(
    EIGENVALUE,
    id="paper/eigenvalue-as-read",
    title="The RE is positive from about w² log k rows on, whatever the means.",
    statement="rounds_to_positive_re <= C * w**2 * log(4 * k)",
    probability=None,
    quantile=0.5,
    bandit=Bandit(contexts=skewed),
    over={"p": (8, 48), "s": 2, "k": 2, "sigma": 1e-4},
    derived={"warm_start": "2 * p", "T": "3 * p", "kappa": "0.3 * sigma"},
    expected="violated",
    finding=BADLY_CONDITIONED,
)
THEOREMS = [EIGENVALUE, AS_READ, against_any(EIGENVALUE)]

# The rates of the means. With n well above p, the smallest eigenvalue is a quicker lower bound.
MEAN = replace(EIGENVALUE, statement="eigenvalue >= C * sigma**2 / log(k)", probability=None)
CLAIMS = [
    MEAN.slice(
        "re-sigma",
        statement="The restricted eigenvalue is at least a constant times σ².",
        along="sigma",
        grid=(0.0125, 0.025, 0.05, 0.1, 0.2),
        at=lambda sigma: greedy_rows(200, {"p": 50, "s": 3}, sigma=sigma),
        runs_by_point=[32] * 5,
        floor=0.1,
        expected="tight",
        why=f"{ROUGH} With n = 4p the smallest eigenvalue, a certified lower bound, is positive.",
    ),
    MEAN.slice(
        "re-arms",
        statement="More arms lower the restricted eigenvalue by no more than log k.",
        along="k",
        grid=(2, 4, 8, 16, 32, 64),
        at=lambda k: greedy_rows(1024, {"p": 8, "s": 2}, k=k, adversary="cancel"),
        floor=0.1,
        runs=16,
        why="cancel leaves only the variance of the largest of k normals along the estimate, and "
        "that falls like 1 / log k, which gives the log factor.",
    ),
    replace(MEAN, statement="re_failure <= C * w**2 / warm_start").slice(
        "re-episodes",
        statement="The restricted eigenvalue is positive in every episode, with a failure rate "
        "that falls as the warm start passes w².",
        along="warm_start / w**2",
        axis="warm start / w²",
        grid=(5, 7, 9, 11),
        at=lambda t: {"p": 24, "s": 2, "warm_start": t, "T": 15 * t, "sigma": 0.1, "kappa": 0.01},
        runs_by_point=(16, 24, 48, 96),
        why="Four episodes are tested exactly; later ones have full rank. The exponent is Markov's "
        "inequality, the least that t_min ≈ w² implies. Further out, failures are too rare to "
        "count.",
    ),
]
