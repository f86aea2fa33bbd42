"""The ranges that the paper's results share, and the paths along which several are sliced."""

from collections.abc import Callable
from dataclasses import replace
from math import sqrt
from typing import Any

from greedybounds import Bandit, Claim, Theorem

Values = dict[str, Any]
# What a theorem is searched over, unless it gives a range of its own.
RANGES: Values = {
    "s": (1, 16),
    "k": (2, 32),
    "sigma": (1e-4, 0.5),
    "kappa": (1e-6, 0.5),
    "adversary": ["zero", "bisect", "cancel"],
}
# "With high probability" is searched at this chance of failure, and followed further in ``tail``.
DELTA: Values = {"delta": 0.25}
OFTEN = "1 - delta"
LOG = "log(1 / delta)"
ANY: Values = {"adversary": "any", "theta": "any"}
WINDOW = "The bound is attained only against an adversary, and while σ ≪ error ≪ 1."
ROUGH = "The rows are those of one greedy episode, on an estimate whose error is near 0.3."
NARROW = "The tolerance is 0.15, as lower-order terms tilt the line over so short a range of w."
FIXED = f"p is fixed, so that plain least squares would not pass. {NARROW}"


def against_any(theorem: Theorem) -> Theorem:
    """Return it for every adversary and every theta*, in place of the built-in ones."""
    return replace(
        theorem,
        id=f"{theorem.id}-any",
        title=f"{theorem.title.removesuffix('.')}, against a searched adversary and θ*.",
        over={**theorem.over, **ANY},
        slow=True,
    )


def tail(theorem: Theorem, worst: Values, **changes: Any) -> Theorem:
    """Return it at its worst setting, for every delta down to one in a million."""
    return replace(
        theorem,
        id=f"{theorem.id}-tail",
        title=f"{theorem.title.removesuffix('.')}, down to δ = 10⁻⁶.",
        over={**worst, "delta": (1e-6, 0.1)},
        given=(),
        slow=True,
        **changes,
    )


def on_estimate_from(n: int, *, warm_start: int = 64, **rest: Any) -> Values:
    """Play the whole last half on an estimate fitted to one greedy episode of n rounds.

    Along a grid of n the warm start must stay fixed, or a policy that never refits passes.
    """
    rounds = {"n": n, "warm_start": warm_start, "T": 4 * n - 2 * warm_start}
    return {"p": 32, "s": 4, "sigma": 1e-4, "kappa": 1e-4} | rounds | rest


def after_one_episode(n: int, **rest: Any) -> Values:
    """Do the same with the first greedy episode, which is cheapest where p is large."""
    return on_estimate_from(n, warm_start=n // 2, **rest)


def after_four_p(shape: Values) -> Values:
    """n = 4p keeps clear of the spike at n = p."""
    return after_one_episode(4 * shape["p"], sigma=3e-6, kappa=1e-8, **shape)


def by_shape(shape: Callable[[int], Values], runs: dict[int, int]) -> Values:
    """Return the path through ``shape(x)``, with ``runs[x]`` runs at each x."""
    grid, counts = zip(*runs.items(), strict=True)
    return {"grid": grid, "at": lambda x: after_four_p(shape(x)), "runs_by_point": counts}


def greedy_rows(n: int, shape: Values, *, sigma: float = 0.1, **rest: Any) -> Values:
    """Play n rounds of the first greedy episode, on a rough estimate."""
    p, start = shape["p"], max(2 * shape["p"], (n + 1) // 2)
    bandit = Bandit(dim=p, sparsity=shape["s"], norm=shape.get("norm"), theta=shape.get("theta"))
    kappa = float(f"{0.3 * sigma * sqrt(start - p) / bandit.width:.2g}")
    return {"warm_start": start, "T": start + n, "sigma": sigma, "kappa": kappa, **shape, **rest}


def dense(p: int) -> Values:
    return {"norm": "dense", "p": p, "s": p}


def groups(size: int, p: int, s: int) -> Values:
    return {"norm": f"group:{size}", "p": p, "s": s}


def low_rank(side: int, rank: int) -> Values:
    return {"norm": "nuclear", "p": side**2, "s": rank}


def graded(p: int, s: int) -> Values:
    """With entries of equal size, the k-support norm's cone would be that of l1."""
    return {"norm": f"ksupport:{3 * s // 4}", "p": p, "s": s, "theta": "graded"}


def for_norm(slicer: Callable[..., Claim], id: str, says: str, name: str, **options: Any) -> Claim:
    """Restate a claim about w for another atomic norm."""
    options = {"tolerance": 0.15, "why": FIXED} | options
    return slicer(f"{id}-{name}", statement=f"{says} Norm: {name}.", **options)


def variants(slicer: Callable[..., Claim], id: str, says: str, path: Values) -> list[Claim]:
    """Return a rate in time as it is, with high probability, and under bounded noise."""
    claim = slicer(id, statement=says, **path)
    often = replace(
        claim,
        id=f"{id}-q90",
        statement=f"{says} So does its 0.9 quantile.",
        quantile=0.9,
        why=f"The paper's bounds hold with high probability. These are the runs of {id}.",
    )
    bounded = path | {
        "statement": f"{says} It does so under bounded noise too.",
        "grid": path["grid"][:-1],
        "at": lambda x: path["at"](x) | {"noise_law": "sign"},
        "why": f"As {id}, but the reward noise is +κ or −κ by a fair coin.",
    }
    return [claim, often, slicer(f"{id}-bounded", **bounded)]


# Error and regret are read from the same runs.
BY_ROUNDS: Values = {
    "grid": (2**9, 2**10, 2**11, 2**12, 2**13, 2**14),
    "at": on_estimate_from,
    "runs_by_point": (128, 96, 48, 32, 32, 48),
    "why": f"{WINDOW} The grid starts well above n = p.",
}
BY_SIGMA: Values = {
    "along": "sigma",
    "grid": (2e-5, 4e-5, 8e-5, 16e-5, 32e-5),
    "at": lambda sigma: on_estimate_from(2**11, sigma=sigma, kappa=1.5e-5),
    "runs": 48,
    "why": WINDOW,
}
BY_WIDTH: Values = {
    "along": "w",
    "grid": (12, 24, 48, 96, 192),
    "at": lambda s: after_one_episode(640, p=256, s=s, theta="spiky", sigma=3e-6, kappa=1e-8),
    "tolerance": 0.15,
    "runs_by_point": (48, 24, 16, 16, 24),
    "why": "p is fixed, or plain least squares would pass too. θ* is spiky, as regret depends on "
    "the angle between the estimate and θ*, not on its length. The tolerance is 0.15 as w then "
    "spans little more than a factor of 2, over which lower-order terms tilt the line by about "
    "0.05.",
}
BY_DENSE_WIDTH: Values = {
    **by_shape(dense, {32: 96, 64: 32, 128: 12, 256: 16}),
    "tolerance": 0.1,
    "why": "With no constraint only p moves w. n = 4p keeps clear of the spike at n = p.",
}
