"""A bandit, as a user describes it."""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from greedybounds.bounds.bandit.family import ANY, NAMES, stored, usable
from greedybounds.bounds.bandit.setting import Setting, require_scales, width_of
from greedybounds.bounds.bandit.structure import Structure, default_dim, sparse_structure
from greedybounds.bounds.bandit.warm_start import affordable, suggested_warm_start
from greedybounds.bounds.labels import Labelled, label
from greedybounds.core import laws
from greedybounds.core.adversaries import ADVERSARIES, AdversaryFactory, Zero
from greedybounds.core.arrays import Array, generator
from greedybounds.core.errors import called, checked_vectors
from greedybounds.core.norms import Norm
from greedybounds.core.policy import PolicyFactory

WORST = "worst"
COUNTS = {"dim": 1, "arms": 2, "horizon": 1, "sparsity": 1, "warm_start": 1}  # and their least
Prior = Callable[[int, np.random.Generator], Array]


@dataclass(frozen=True, kw_only=True, eq=False)
class Bandit:
    """A linear bandit. An arm's context is a draw of ``contexts``, plus the adversary's mean, plus
    N(0, sigma^2 I). It pays the context's inner product with theta*, plus ``noise`` times a draw
    of ``noise_law``.

    Without ``contexts`` this is the paper's model, with sigma 0.1 and the adversary bisect. With
    them, neither is added unless it is asked for. ``theta`` is an array, or ``prior(dim, rng)``.
    By default it has unit length, and ``sparsity`` active parts of equal size under ``norm``. With
    "spiky" one of them dominates, and with "graded" the first entries have sizes 1, 2, 3, ...
    An ``adversary`` or ``theta`` of "any" is searched for, and "REPORT.json:ID" is an earlier find.
    """

    dim: int | None = None
    arms: int = 4
    horizon: int = 2**14
    model: Literal["single", "multi"] = "single"  # one parameter for all arms, or one per arm
    contexts: str | laws.ContextLaw | None = None
    shared_context: bool = False
    adversary: str | AdversaryFactory | None = None
    sigma: float | None = None
    noise: float = 0.1
    noise_law: str | laws.NoiseLaw = "gaussian"
    theta: ArrayLike | Prior | Structure | None = None
    norm: str | Norm | None = None  # l1, or dense if theta is given
    sparsity: int | None = None
    warm_start: int | None = None

    @classmethod
    def k_armed(cls, means: ArrayLike | Prior, **fields: Any) -> "Bandit":
        """Return a bandit with no contexts: arm i pays ``means[i]`` plus noise, by default 1."""
        arms = fields.get("arms", cls.arms) if callable(means) else np.size(means)
        noise = 0.5 if fields.get("noise_law") == "bernoulli" else 1.0
        fields = {"arms": arms, "noise": noise} | fields
        return cls(**fields, contexts="basis", theta=means)

    def __post_init__(self) -> None:
        for name in NAMES:
            object.__setattr__(self, name, stored(name, getattr(self, name)))
        for name, least in COUNTS.items():
            value = getattr(self, name)
            may_be_left = value is None and name not in ("arms", "horizon")
            if not (may_be_left or (isinstance(value, Integral) and int(value) >= least)):
                raise ValueError(f"{name} must be a whole number, at least {least}, got {value!r}")
        if not (isinstance(self.perturbation, Real) and isinstance(self.noise, Real)):
            raise ValueError(f"sigma and noise must be numbers, got {self.sigma!r}, {self.noise!r}")
        require_scales(self.perturbation, self.noise)
        if self.warm_start is not None and self.warm_start > self.horizon:
            raise ValueError(
                f"the horizon, {self.horizon}, must include the warm start, {self.warm_start}"
            )
        self._parts  # noqa: B018 (refuses an unknown name now, and not in a worker)
        if self.adversary == ANY and not self.has_room_for_any:
            raise ValueError("any adversary needs a context per arm, and no Bernoulli rewards")

    @property
    def has_room_for_any(self) -> bool:
        return not (self.shared_context or self._parts["noise_law"] is laws.bernoulli)

    @property
    def searched(self) -> list[str]:
        """The fields that are "any"."""
        given = {name: getattr(self, name) for name in NAMES}
        return [name for name, value in given.items() if isinstance(value, str) and value == ANY]

    @property
    def perturbation(self) -> float:
        return (0.0 if self.contexts else 0.1) if self.sigma is None else self.sigma

    @property
    def parameters(self) -> int:
        return 1 if self.model == "single" else self.arms

    @cached_property
    def _fixed_theta(self) -> Array | None:
        if isinstance(self.theta, str) and self.theta not in ("spiky", "graded", ANY):
            raise ValueError(f"unknown theta {self.theta!r}; use spiky, graded, any, or your own")
        if isinstance(self.theta, str | Structure | None) or callable(self.theta):
            return None
        theta = np.array(self.theta, dtype=float)
        if theta.ndim not in (1, 2) or not theta.size or not np.isfinite(theta).all():
            raise ValueError("theta must be a vector of finite numbers, or one for each arm")
        return np.atleast_2d(theta)

    @cached_property
    def dimension(self) -> int:
        """``dim``, or the dimension that another field implies."""
        contexts = self._parts["contexts"]
        if self.dim is not None:
            return int(self.dim)
        if self._fixed_theta is not None:
            return int(self._fixed_theta.shape[1])
        if contexts is laws.basis:
            return self.arms
        if isinstance(contexts, laws.DataRows):
            return int(contexts.rows.shape[1])
        return default_dim(self.norm)

    @cached_property
    def _parts(self) -> dict[str, Any]:
        default = "zero" if self.contexts or self.shared_context else "bisect"
        law = self.noise_law
        if isinstance(law, str) and law.startswith("student:"):
            law = Labelled(law, partial(laws.student, df=_degrees_of_freedom(law)))
        adversary = default if self.adversary is None else self.adversary
        return {
            "contexts": self.contexts and _named("contexts", self.contexts, laws.CONTEXTS),
            "noise_law": _named("noise law", law, laws.NOISE_LAWS, "student:DF"),
            "adversary": named_adversary(adversary),
        }

    @cached_property
    def _truths(self) -> Labelled | None:
        if callable(self.theta):
            draw = partial(_drawn, self.theta, self.dimension)
            return Labelled(f"theta from {label(self.theta)}", draw)
        if (theta := self._fixed_theta) is None:
            return None
        if theta.shape != (self.parameters, self.dimension):
            wanted = (self.dimension,) if self.model == "single" else (self.arms, self.dimension)
            raise ValueError(
                f"model {self.model} needs a theta of shape {wanted}, got {np.shape(self.theta)}"  # type: ignore[arg-type]
            )
        digest = hashlib.sha256(theta.astype(np.float32).tobytes()).hexdigest()[:8]
        return Labelled(f"theta {digest}", lambda count, rng: theta.copy())

    @cached_property
    def structure(self) -> Structure:
        """With the user's own theta*, this only describes it: one example gives the width."""
        if isinstance(self.theta, Structure):
            return self.theta
        if self._truths is None:
            plain = sparse_structure(self.norm or "l1", self.dimension, self.sparsity)
            if self.theta != "graded":
                return replace(plain, spiky=self.theta == "spiky")
            zeros = [0] * (plain.dim - plain.sparsity)
            return replace(plain, fixed=(*range(1, plain.sparsity + 1), *zeros))
        example = self._truths(self.parameters, generator(0))[0]
        example = example if example.any() else np.ones(self.dimension)
        plain = sparse_structure(self.norm or "dense", self.dimension, 1)
        active = self.sparsity or min(int(np.count_nonzero(example)), plain.slots)
        return replace(plain, sparsity=active, fixed=tuple(example))

    @property
    def width(self) -> float:
        """The Gaussian width w of the norm's descent cone at theta*, by Monte Carlo."""
        return width_of(self.structure).width

    @property
    def papers_warm_start(self) -> int:
        """2 w^2 rounds for each parameter, or the paper's T0 if that is longer."""
        count = self.parameters
        wanted = suggested_warm_start(
            self.width, parameters=count, sigma=self.perturbation, noise=self.noise
        )
        return max(wanted, count)


def warm_start_of(bandit: Bandit) -> int:
    return bandit.warm_start or affordable(
        bandit.papers_warm_start, horizon=bandit.horizon, parameters=bandit.parameters
    )


def with_finds(bandit: Bandit, instance: Mapping[str, Any]) -> Bandit:
    """Put the searched arrays in place of "any". What follows from the structure stays as it is."""
    changes = {name: usable(name, instance[NAMES[name]]) for name in bandit.searched}
    if "theta" in changes:
        changes |= {"norm": bandit.structure.norm, "sparsity": bandit.structure.sparsity}
        changes["warm_start"] = min(warm_start_of(bandit), bandit.horizon)
    return replace(bandit, **changes)


def setting_of(bandit: Bandit, policy: PolicyFactory, *, paired: bool = False) -> Setting:
    if bandit.searched:
        name = bandit.searched[0]
        raise ValueError(f"{name} any is searched on the whole of a theorem, and not in a claim")
    return Setting(
        structure=bandit.structure,
        truths=bandit._truths,
        model=bandit.model,
        arms=int(bandit.arms),
        horizon=int(bandit.horizon),
        warm_start=int(warm_start_of(bandit)),
        sigma=float(bandit.perturbation),
        noise=float(bandit.noise),
        shared_context=bool(bandit.shared_context),
        policy=policy,
        paired=paired,
        **bandit._parts,
    )


def named_adversary(given: str | AdversaryFactory) -> AdversaryFactory:
    """Until runs have chosen the worst adversary, zero holds its place."""
    known = {**ADVERSARIES, WORST: Zero, ANY: Zero}
    found: AdversaryFactory = _named("adversary", stored("adversary", given), known)
    return found


def _named(kind: str, given: Any, built_in: Mapping[str, Any], *others: str) -> Any:
    if isinstance(given, str) and given in built_in:
        return built_in[given]
    if not callable(given):
        known = ", ".join([*built_in, *others])
        raise ValueError(f"unknown {kind} {given!r}; use one of {known}, or your own")
    # Settings are keys of dictionaries, and not every callable object can be one.
    return given if isinstance(given, Hashable) else Labelled(label(given), given)


def _degrees_of_freedom(law: str) -> float:
    with suppress(ValueError):
        if 0 < (df := float(law.removeprefix("student:"))) < np.inf:
            return df
    raise ValueError(f"{law} needs degrees of freedom above 0, as in student:3")


def _drawn(prior: Prior, dim: int, count: int, rng: np.random.Generator) -> Array:
    draws = [called("the prior", 0, prior, dim, rng) for _ in range(count)]
    return np.concatenate([checked_vectors("the prior", 0, draw, 1, dim) for draw in draws])
