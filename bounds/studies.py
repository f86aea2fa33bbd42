"""Studies of the paper's algorithms: measurements that inform without a verdict."""

import time
from collections import deque
from collections.abc import Iterator
from itertools import product

import numpy as np

from greedybounds.bounds.bandit.description import Bandit, setting_of
from greedybounds.bounds.bandit.experiment import with_values
from greedybounds.bounds.bandit.measures import Quantity, Readings, bandit_run, re_sign_and_bracket
from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.language.statement import Statement
from greedybounds.bounds.language.study import Coordinates, Study
from greedybounds.bounds.paper.estimation_error import MEAN
from greedybounds.bounds.paper.paths import Values, dense, greedy_rows, on_estimate_from
from greedybounds.bounds.paper.sample_size import skewed
from greedybounds.core.algorithms import episodic, episodic_raw
from greedybounds.core.arrays import generator
from greedybounds.core.policy import PolicyFactory
from greedybounds.core.rivals import rival
from greedybounds.core.simulator import play

Cells = Iterator[tuple[Coordinates, Setting]]
SIGMAS = (1e-4, 3.16e-4, 1e-3, 3.16e-3, 0.01, 0.0316, 0.1, 0.316)


def _setting(values: Values, policy: PolicyFactory = episodic) -> Setting:
    return setting_of(with_values(Bandit(), values), policy)


def _last_half_regret(setting: Setting, rng: np.random.Generator) -> Readings:
    return {"regret": bandit_run(setting, rng)[Quantity.LATE_REGRET]}


def _regime_cells() -> Cells:
    width = Bandit(dim=12, sparsity=2).width
    for sigma, power in product(SIGMAS, range(6, 15, 2)):
        values = on_estimate_from(2**power, p=12, s=2, warm_start=32, sigma=sigma, kappa=0.02)
        linear_until = (values["kappa"] * width / sigma) ** 2
        borders = {"linear_until": linear_until, "root_until": linear_until / sigma**2}
        yield {"sigma": sigma, "horizon": values["T"], **borders}, _setting(values)


REGIME_MAP = Study(
    id="regime-map",
    title="Does the bound matter at my σ?",
    setting="Algorithm 1 against bisect, with l1, p = 12, s = 2, k = 4 and κ = 0.02.",
    measure=_last_half_regret,
    cells=_regime_cells,
    quantities=("regret",),
    runs=16,
)


def _refitting_cells() -> Cells:
    policies = {"doubling episodes": episodic, "a refit every round": rival("greedy")}
    fixed = dense(10) | {"T": 2048, "warm_start": 20, "kappa": 0.001}
    for adversary, sigma, refits in product(("bisect", "zero"), SIGMAS, policies):
        setting = _setting(fixed | {"sigma": sigma, "adversary": adversary}, policies[refits])
        yield {"sigma": sigma, "refits": refits, "adversary": adversary}, setting


REFITTING = Study(
    id="refitting",
    title="Do episodes cause the factor 1/σ?",
    setting="Greedy least squares with no constraint, p = 10, k = 4, T = 2048 and κ = 0.001. "
    "Algorithm 1 has a warm start of 20 rounds; the rival greedy refits to all rounds so far.",
    measure=_last_half_regret,
    cells=_refitting_cells,
    quantities=("regret",),
    runs=16,
)


def _transition_cells() -> Cells:
    squared = Bandit(dim=48, sparsity=2).width ** 2
    cases: dict[str, Values] = {
        "harmless, 4 arms": {"adversary": "zero"},
        "cancel, 64 arms": {"adversary": "cancel", "k": 64},
        "ill-conditioned means": {"adversary": "zero", "contexts": skewed, "sigma": 1e-3},
    }
    for (case, rest), n in product(cases.items(), (6, 9, 13, 18, 24, 32, 44, 64)):
        at: Coordinates = {"case": case, "rounds": n, "width_squared": squared}
        yield at, _setting(greedy_rows(n, {"p": 48, "s": 2}, **rest))


RE_TRANSITION = Study(
    id="re-transition",
    title="How many rounds does the restricted eigenvalue need?",
    setting="Rows of one greedy episode, with l1, p = 48, s = 2 and σ = 0.1. The ill-conditioned "
    "means have a spread that falls 100-fold over the coordinates, with σ = 0.001 and 4 arms.",
    measure=re_sign_and_bracket,
    cells=_transition_cells,
    quantities=("positive", "lower", "upper"),
    runs=8,
)


def _estimator_cells() -> Cells:
    fixed: Values = {"p": 64, "s": 4, "sigma": 0.003, "kappa": 3e-5, "adversary": "zero"}
    squared = with_values(Bandit(), fixed).width ** 2
    for (contexts, law), n, (estimator, policy) in product(
        (("harmless", None), ("ill-conditioned", skewed)),
        (round(squared), 24, 32, 48, 58, 64, 70, 96, 128, 256, 512),
        (("puffer", episodic), ("raw", episodic_raw)),
    ):
        at: Coordinates = {"contexts": contexts, "estimator": estimator, "rounds": n}
        predicted = Statement(MEAN.statement).bound(fixed | {"C": 1, "w": squared**0.5, "n": n})
        at |= {"dim": fixed["p"], "width_squared": squared, "predicted": predicted}
        yield at, _setting(fixed | {"warm_start": n, "T": n, "contexts": law}, policy)


PUFFER_VS_RAW = Study(
    id="puffer-vs-raw",
    title="Puffer data against raw data, and the spike at n = p",
    setting="Both estimators on the same random rows, with l1, p = 64, s = 4, σ = 0.003 and "
    "κ/σ = 0.01. Ill-conditioned means have a spread that falls 100-fold over the coordinates.",
    measure=bandit_run,
    cells=_estimator_cells,
    quantities=("error",),
    runs=16,
)


RIVALS = ("greedy", "oful", "thompson", "greedy-first", "sparse-ucb")


def _rival_cells() -> Cells:
    """The paper's comparison, from its Section 1."""
    policies = {"episodic": episodic, **{name: rival(name) for name in RIVALS}}
    for p, kind, name in product((8, 16, 32, 64), ("dense", "sparse"), policies):
        shape = dense(p) if kind == "dense" else {"p": p, "s": 3}
        setting = _setting(shape | {"T": 1024, "sigma": p**-0.5, "kappa": 0.25}, policies[name])
        yield {"policy": name, "structure": kind, "dim": p}, setting


def _measure(setting: Setting, rng: np.random.Generator) -> dict[str, float]:
    # A first few rounds load the compiled code, which is no part of a round's cost.
    deque(play(*setting.start(generator(0)), 2), maxlen=0)
    policy, environment = setting.start(rng)
    started = time.thread_time()  # CPU time, which other work on the machine does not inflate
    regret = sum(float(block.regret.sum()) for block in play(policy, environment, setting.horizon))
    return {"regret": regret, "seconds_per_round": (time.thread_time() - started) / setting.horizon}


BASELINES = Study(
    id="baselines",
    title="Regret against dimension at sigma^2 = 1/p, beside the rival algorithms",
    setting="single, k=4, kappa=0.25, T=1024, s=3 when sparse; the greedy policies get a warm "
    "start of 2 w^2 rounds, which counts in their regret. The adversary is bisect, aimed at each "
    "policy's own estimate: the paper compares worst-case bounds, and harmless contexts would "
    "favour greedy. It need not be a rival's worst case. Cost is CPU time, with the simulator's "
    "share.",
    measure=_measure,
    cells=_rival_cells,
    quantities=("regret", "seconds_per_round"),
    runs=8,
    slow=True,
)

STUDIES = (REGIME_MAP, REFITTING, RE_TRANSITION, PUFFER_VS_RAW, BASELINES)
