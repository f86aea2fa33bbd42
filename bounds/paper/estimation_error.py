"""The estimation error.

Setting: Algorithm 1's estimate, fitted to one greedy episode of n rounds.
Guarantee: with probability 1 - delta, its distance from theta* is at most of order
kappa sqrt(w^2 + 2 log(1 / delta) + log k) / (sigma sqrt(n)). The paper leaves out logs. That of k
comes from one direction, as the best of many arms varies little along the estimate.
Condition: an episode has at least 1.5 p rounds. Near n = p the error spikes, however small w is.
"""

from dataclasses import replace
from functools import partial

from greedybounds import Bandit, Theorem
from greedybounds.bounds.paper import paths
from greedybounds.bounds.paper.paths import DELTA, LOG, OFTEN, Values, after_one_episode, by_shape

FEWEST_ROUNDS = f"max(2 * w**2, 1.5 * p, p + 2 * {LOG})"
ERROR = Theorem(
    id="paper/estimation-error",
    title="The error follows the width, if an episode has at least 1.5 p rounds.",
    statement=f"error <= C * kappa * sqrt(w**2 + 2 * {LOG} + log(k)) / (sigma * sqrt(n))",
    probability=OFTEN,
    bandit=Bandit(),
    over={"n": (12, 512), "p": (8, 64), **paths.RANGES, **DELTA},
    given=f"n >= {FEWEST_ROUNDS}",
    derived={"warm_start": "n / 2", "T": "1.5 * n + 2"},
    effort=0.25,
    source="Section 2, estimation error",
    reconstructed=True,
)
TAIL = paths.tail(
    ERROR,
    {"p": 8, "s": 2, "k": 2, "sigma": 1e-3, "kappa": 1e-6, "adversary": "zero"},
    derived={"n": f"2 * ceil(({FEWEST_ROUNDS}) / 2)", **ERROR.derived},
)

# The rate of the mean, which the slices measure.
MEAN = replace(
    ERROR,
    statement="error <= C * kappa * w / (sigma * sqrt(n))",
    probability=None,
    over={"n": (16, 512), "p": (8, 64), **paths.RANGES},
    given=(),
)
# It is enough to refute a part of the domain. A fit to fewer than p rounds is slow, so the
# statements as read leave those out. They hold with high probability, so they are about the median.
AS_READ = replace(
    MEAN,
    id="paper/estimation-error-as-read",
    title="The error follows the width, in any episode of at least 2 w² rounds.",
    over={name: MEAN.over[name] for name in ("n", "s", "sigma", "kappa")} | {"p": (8, 128)},
    given=["n >= 2 * w**2", "n >= p"],
    derived={"warm_start": "n", "T": "n"},
    quantile=0.5,
    expected="violated",
    finding="On Puffer data the error spikes at n = p, to about √p times the bound. With full rank "
    "the estimate is ordinary least squares, projected, so the true rate has n − p + 1 in place of "
    "n. The paper's exact theorem may exclude the case.",
)

claim = partial(MEAN.slice, ceiling=3.0, expected="tight")
SAYS = "The error is linear in w."
for_norm = partial(paths.for_norm, claim, "error-width", SAYS, along="w")
AT_N_EQUAL_P: Values = {
    "along": "p",
    "grid": (16, 32, 64, 128, 256),
    "at": lambda p: {"p": p, "s": 4, "n": p, "warm_start": p, "T": p, "sigma": 0.1, "kappa": 1e-5},
    "ceiling": 3.0,
}

THEOREMS = [ERROR, AS_READ, paths.against_any(ERROR), TAIL]
CLAIMS = [
    *paths.variants(
        partial(claim, along="n"),
        "error-rounds",
        "The estimate's error falls like 1/√n with the rounds that it was fitted to.",
        paths.BY_ROUNDS,
    ),
    claim("error-sigma", statement="The error grows like 1/σ.", **paths.BY_SIGMA),
    claim("error-width", statement=SAYS, **paths.BY_WIDTH),
    for_norm("dense", **paths.BY_DENSE_WIDTH),
    for_norm("group", **by_shape(partial(paths.groups, 4, 128), {2: 64, 4: 24, 8: 16, 16: 24})),
    for_norm("nuclear", **by_shape(partial(paths.low_rank, 12), {1: 96, 2: 24, 3: 24, 6: 40})),
    for_norm("ksupport", **by_shape(partial(paths.graded, 128), {4: 96, 12: 24, 32: 16, 64: 32})),
    claim(
        "error-dimension",
        statement="At fixed sparsity, the error depends on p only through w.",
        along="p",
        grid=(16, 32, 64, 128, 256),
        at=lambda p: after_one_episode(4 * p, p=p, kappa=1e-6),
        runs_by_point=(96, 64, 48, 24, 16),
        why="n = 4p keeps clear of the spike at n = p. Plain least squares would grow like √p / w.",
    ),
    AS_READ.slice(
        "error-square",
        statement="The error bound holds at n = p too, where n is far above w².",
        runs_by_point=(128, 96, 64, 64, 64),
        expected="violated",
        why="The rows are the warm start's, so they are random. The median is used, as the error's "
        "tail is heavy.",
        finding=AS_READ.finding,
        **AT_N_EQUAL_P,
    ),
    replace(AS_READ, policy="episodic-raw").slice(
        "error-square-raw",
        statement="On raw data, the error bound holds at n = p.",
        runs_by_point=(128, 96, 64, 32, 24),
        why="The rows of error-square, fitted without the Puffer transformation.",
        **AT_N_EQUAL_P,
    ),
]
