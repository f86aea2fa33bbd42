"""A setting: everything about a simulated bandit except its random numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from greedybounds.bounds.bandit.structure import Structure
from greedybounds.bounds.geometry.width import Width, gaussian_width
from greedybounds.bounds.labels import label
from greedybounds.core.adversaries import AdversaryFactory, Bisect, Cancel, Zero
from greedybounds.core.algorithms import episodic
from greedybounds.core.arrays import Array, generator
from greedybounds.core.environment import LinearBandit
from greedybounds.core.errors import BanditError, called
from greedybounds.core.laws import ContextLaw, DataRows, NoiseLaw, basis, bernoulli, normal, sign
from greedybounds.core.policy import Policy, PolicyFactory, Problem

SMALLEST_SIGMA = 1e-10  # beside a mean of length 1, a smaller one is mostly rounding
Truths = Callable[[int, np.random.Generator], Array]  # draws count theta*, as (count, dim)


def require_scales(sigma: float, noise: float) -> None:
    for name, value in (("sigma", sigma), ("noise", noise)):
        if not 0 <= value <= 1e10:
            raise ValueError(f"{name} must lie between 0 and 1e10, got {value}")
    if 0 < sigma < SMALLEST_SIGMA:
        raise ValueError(f"sigma {sigma} is lost in rounding; the least is {SMALLEST_SIGMA}")


@dataclass(frozen=True, kw_only=True)
class Setting:
    """It is made from a Bandit, which has checked that each count is a whole number."""

    structure: Structure
    horizon: int  # includes the warm start
    warm_start: int
    sigma: float
    noise: float
    model: Literal["single", "multi"] = "single"
    arms: int = 4
    adversary: AdversaryFactory = Bisect
    contexts: ContextLaw | None = None
    shared_context: bool = False
    noise_law: NoiseLaw = normal
    truths: Truths | None = None  # in place of the structure's draws
    paired: bool = False  # whether every policy must meet the same draws
    policy: PolicyFactory = episodic

    def __post_init__(self) -> None:
        if self.model not in ("single", "multi"):
            raise ValueError(f"model must be single or multi, got {self.model!r}")
        if self.model == "multi" and self.warm_start < self.arms:
            raise ValueError(f"warm start must be at least {self.arms}, got {self.warm_start}")
        require_scales(self.sigma, self.noise)
        if isinstance(self.contexts, DataRows) and self.contexts.rows.shape[1] != self.dim:
            columns = self.contexts.rows.shape[1]
            raise ValueError(f"the table gives {columns} columns, but the dimension is {self.dim}")
        if self.contexts is basis and self.dim != self.arms:
            raise ValueError(f"basis contexts need dim = arms, got {self.dim} and {self.arms}")
        if self.shared_context and self.model == "single":
            raise ValueError("arms that share a context and a parameter are alike; use model multi")
        if self.shared_context and self.adversary in (Bisect, Cancel):
            raise ValueError(f"{label(self.adversary)} needs a context per arm, not a shared one")
        if self.noise_law is bernoulli and self.adversary is not Zero:
            raise ValueError("Bernoulli rewards cannot be combined with an adversary")

    @property
    def dim(self) -> int:
        return self.structure.dim

    def __repr__(self) -> str:
        """Name the environment, for reports and for seeding. Every policy meets the same one."""
        sources = [label(self.contexts)] if self.contexts else []
        if self.adversary is not Zero or not sources:
            sources.append(label(self.adversary))
        released: dict[NoiseLaw, str] = {normal: "", sign: " bounded"}
        law = released.get(self.noise_law, f" {label(self.noise_law)}")
        return (
            f"{self.model}, {self.structure}{f', {label(self.truths)}' if self.truths else ''}, "
            f"k={self.arms}, sigma={self.sigma:.6g}, kappa={self.noise:.6g}{law}, "
            f"{' + '.join(sources)}{' shared' if self.shared_context else ''}, "
            f"warm start={self.warm_start}, T={self.horizon}"
        )

    def start(self, rng: np.random.Generator) -> tuple[Policy, LinearBandit]:
        """Draw theta*, and set up one run. Policy and environment get separate streams."""
        for_world, for_policy = rng.spawn(2)
        shared, norm = self.model == "single", self.structure.norm
        count = 1 if shared else self.arms
        if self.truths is None:
            truths = np.array([self.structure.draw(for_world) for _ in range(count)])
        else:
            truths = self.truths(count, for_world)
        radii = np.array([norm.value(truth) for truth in truths])
        problem = Problem(
            dim=self.dim,
            arms=self.arms,
            horizon=self.horizon,
            shared_parameter=shared,
            shared_context=self.shared_context,
            norm=norm,
            warm_start=self.warm_start,
            radius=float(radii[0]) if shared else radii,
            sigma=self.sigma,
            noise=self.noise,
        )
        truth = truths[0] if shared else truths
        adversary = called("the adversary", 0, self.adversary, problem, truth.copy(), for_world)
        if not callable(getattr(adversary, "means", None)):
            raise BanditError(f"the adversary {label(self.adversary)} has no means(history)")
        environment = LinearBandit(
            problem=problem,
            truth=truth,
            rng=for_world,
            adversary=adversary,
            contexts=self.contexts,
            noise_law=self.noise_law,
            paired=self.paired,
        )
        return self.policy(problem, for_policy), environment


@lru_cache(maxsize=1024)
def width_of(structure: Structure) -> Width:
    """Return the Monte Carlo width. Its stream is fixed, so that all seeds share one grid."""
    rng = generator(0)
    return gaussian_width(structure.norm, structure.draw(rng), samples=structure.samples, rng=rng)
