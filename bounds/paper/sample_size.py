"""The sample size t_min.

Setting: the rows that Algorithm 1 chooses in one greedy episode. Besides the adversary's means, the
contexts have random means whose size falls by a factor of "spread" over the coordinates.
Guarantee: the restricted eigenvalue (RE) of those rows turns positive after about w^2 of them.
Condition: the contexts' spread is about even over the coordinates. With the perturbation, their
standard deviations differ by a factor of 2 at most. The constant grows with log k, as the best of
many arms varies little along the estimate. If the means are coins, it can grow like 2^k.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import hypot

import numpy as np
from numpy.typing import NDArray

from greedybounds import Bandit, Claim, Theorem
from greedybounds.bounds.paper import paths
from greedybounds.bounds.paper.paths import NARROW, ROUGH, Values, greedy_rows


def sizes(dim: int, spread: float) -> NDArray[np.float64]:
    falling = np.geomspace(1, 1 / spread, dim)
    return np.asarray(falling / np.linalg.norm(falling))


def skewed(
    rounds: int, arms: int, dim: int, rng: np.random.Generator, spread: float = 100
) -> NDArray[np.float64]:
    return np.asarray(rng.choice([-1.0, 1.0], (rounds, arms, dim)) * sizes(dim, spread))


def bandit(spread: float | None = None) -> Bandit:
    return Bandit() if spread is None else Bandit(contexts=partial(skewed, spread=spread))


def unevenness(p: int, sigma: float, spread: float) -> float:
    """Return the largest standard deviation of a context's entries, over the smallest."""
    largest, *_, smallest = sizes(p, spread)
    return hypot(largest, sigma) / hypot(smallest, sigma)


def even_within_2(p: int, sigma: float, spread: float) -> bool:
    return unevenness(p, sigma, spread) <= 2


# The solver that tests the RE cannot tell a smaller perturbation from none.
RESOLVED = "sigma >= 1e-5"
BADLY_CONDITIONED = (
    "t_min ≈ w² needs well-conditioned contexts. If the means are badly conditioned and much "
    "larger than σ, some directions are hardly ever sampled, and the RE stays 0. The paper's "
    "notation may hide this in its dependence on σ."
)

AS_READ = Theorem(
    id="paper/sample-size-as-read",
    title="About w² rounds make the RE positive, whatever the means.",
    statement="rounds_to_positive_re <= C * w**2",
    bandit=bandit,
    over={
        "p": (8, 48),
        "s": (1, 16),
        "k": (2, 4),
        "sigma": (1e-4, 0.5),
        "spread": (1.0, 1e4),
        "adversary": paths.RANGES["adversary"],
    },
    given=RESOLVED,
    derived={"warm_start": "2 * p", "T": "3 * p", "kappa": "0.3 * sigma"},
    limits=dict.fromkeys(["s", "k", "spread"], "none"),
    effort=0.25,
    expected="violated",
    source="Sections 1 and 2",
    reconstructed=True,
    finding=BADLY_CONDITIONED,
)
SAMPLE_SIZE = replace(
    AS_READ,
    id="paper/sample-size",
    title="About w² rounds make the RE positive, if the contexts are well conditioned.",
    given=[RESOLVED, even_within_2],
    expected=(),
    reconstructed=False,
    finding="",
)
# A searched adversary and theta* attain the two factors that the conditions leave in C. The ratio
# to w^2 alone nears them so slowly, as p grows, that it could not be told from growth.
AGAINST_ANY = replace(
    paths.against_any(SAMPLE_SIZE),
    statement="rounds_to_positive_re <= C * 2**k * rho**2 * w**2",
    derived={**SAMPLE_SIZE.derived, "rho": unevenness},
)

by_width = partial(SAMPLE_SIZE.slice, along="w**2", side="exactly", tolerance=0.15)
SAYS = "The restricted eigenvalue turns positive after about w² rounds."


def until_full_rank(shape: Values) -> Values:
    return greedy_rows(shape["p"], shape)


for_norm = partial(paths.for_norm, by_width, "tmin-width", SAYS, why=f"{ROUGH} {NARROW}")


def conic(name: str, shape: Callable[[int], Values], grid: Sequence[int], runs: int) -> Claim:
    """Beyond l1, the RE's sign takes a conic solver, which is slow."""
    return for_norm(name, grid=grid, at=lambda x: until_full_rank(shape(x)), runs=runs, slow=True)


def about_width(id: str, bound: str, **options: object) -> Claim:
    lemma = replace(SAMPLE_SIZE.at(s=1), statement=f"width ~ C * {bound}", source="Section 1")
    return lemma.slice(id, runs=16, **options)  # type: ignore[arg-type]


BY_ARMS: Values = {
    "along": "log(k)",
    "axis": "log(k)",
    "grid": (2, 6, 24, 128, 1024),
    "at": lambda k: greedy_rows(96, {"p": 96, "s": 1}, k=k, adversary="cancel"),
    "runs_by_point": (48, 24, 16, 16, 24),
}
SPARSE: Values = {"grid": (4, 8, 16, 32, 64, 128), "at": lambda s: {"p": 2048, "s": s}}

THEOREMS = [SAMPLE_SIZE, AS_READ, AGAINST_ANY]
CLAIMS = [
    by_width(
        "tmin-width",
        statement=SAYS,
        grid=(64, 96, 128, 160),
        at=lambda p: until_full_rank({"p": p, "s": {64: 8, 96: 16, 128: 32, 160: 64}[p]}),
        runs_by_point=(24, 8, 6, 6),
        why=f"{ROUGH} s grows faster than p, so that rank alone would not pass. The tolerance is "
        "0.15, as the first n lies a few rounds above w², which flattens the line at small w.",
    ),
    for_norm(
        "dense",
        grid=(8, 16, 32, 64),
        at=lambda p: until_full_rank(paths.dense(p)),
        runs=4,
        tolerance=0.1,
        why="With no constraint, the RE is positive exactly when the rows have full rank.",
    ),
    conic("group", lambda s: paths.groups(4, 96, s), grid=(3, 5, 8, 14), runs=24),
    conic("nuclear", lambda side: paths.low_rank(side, 2), grid=(4, 6, 8, 10), runs=12),
    conic("ksupport", lambda s: paths.graded(96, s), grid=(8, 16, 28, 48), runs=24),
    replace(SAMPLE_SIZE, statement="rounds_to_positive_re <= C * w**2 * log(k)").slice(
        "tmin-arms",
        statement="More arms raise the number of rounds by no more than log k.",
        why="cancel leaves only the variance of the largest of k normals along the estimate.",
        **BY_ARMS,
    ),
    AS_READ.slice(
        "tmin-arms-no-log",
        statement="About w² rounds are enough, whatever the number of arms.",
        expected="violated",
        why="The runs of tmin-arms, read against w² alone.",
        finding="The sample size grows with the arms, by about √(log k) up to k = 1024, which the "
        "paper's notation hides. The best of many arms varies little along the estimate.",
        **BY_ARMS,
    ),
    AS_READ.slice(
        "tmin-skewed",
        statement="About w² rounds are enough even when the means are badly conditioned and σ is "
        "tiny.",
        along="p",
        grid=(16, 32, 64, 128),
        at=lambda p: greedy_rows(p, {"p": p, "s": 2}, sigma=1e-4, contexts=skewed),
        ceiling=3.0,
        runs_by_point=(48, 24, 16, 16),
        expected="violated",
        slow=True,
        why="s is fixed, so w² grows only like log p. The means' spread falls 100-fold over the "
        "coordinates, and is much larger than σ.",
        finding=AS_READ.finding,
    ),
    about_width(
        "width-dense",
        "sqrt(p)",
        statement="With no constraint, the width grows like √p.",
        along="p",
        grid=(16, 64, 256, 1024),
        at=paths.dense,
        why="Each run is the mean of 16 Monte Carlo samples.",
    ),
    about_width(
        "width-sparse",
        "sqrt(s * log(p / s))",
        statement="For an s-sparse parameter, the width grows like √(s log(p/s)).",
        along="s * log(p / s)",
        axis="s log(p/s)",
        why="The paper rounds log(p/s) to log p, which is fair only while s ≪ p.",
        **SPARSE,
    ),
    about_width(
        "width-sparse-misprint",
        "s * log(p)",
        statement="For an s-sparse parameter, the width grows like s log p, without the root.",
        along="s * log(p)",
        axis="s log p",
        expected="violated",
        why="The runs of width-sparse, read against the other formula.",
        finding="The introduction once prints w = Θ(s log p). That is a misprint: the width grows "
        "like the square root, as the paper says a few lines later, and its results use the root.",
        **SPARSE,
    ),
]
