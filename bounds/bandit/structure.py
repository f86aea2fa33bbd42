"""Structured parameters theta*, of unit length."""

import re
from dataclasses import dataclass
from math import isqrt, prod
from numbers import Integral

import numpy as np

from greedybounds.core.arrays import Array, unit
from greedybounds.core.norms import L1, GroupL2, KSupport, Norm, Nuclear, Unconstrained


@dataclass(frozen=True)
class Structure:
    """A norm, and a theta* with ``sparsity`` active entries, groups or singular values.

    They are equal in size, with random signs and places. In a spiky theta* one is 1 and the
    others are 0.2 / sparsity, so that nearly all of the error changes the estimate's direction.
    """

    norm: Norm
    dim: int
    sparsity: int
    spiky: bool = False
    fixed: tuple[float, ...] | None = None  # one theta* for every run, for a norm with no symmetry

    def __post_init__(self) -> None:
        for name in ("dim", "sparsity"):
            if not isinstance(value := getattr(self, name), Integral) or value < 1:
                raise ValueError(f"{name} must be a whole number, at least 1, got {value}")
        if self.sparsity > self.slots:
            limits = {GroupL2: "number of groups", Nuclear: "largest rank"}
            limit = limits.get(type(self.norm), "dimension")
            raise ValueError(f"sparsity {self.sparsity} is above the {limit}, {self.slots}")

    @property
    def slots(self) -> int:
        if isinstance(self.norm, GroupL2):
            return len(self.norm.groups)
        return min(self.norm.shape) if isinstance(self.norm, Nuclear) else self.dim

    @property
    def samples(self) -> int:
        """Draws for the width. Each has a deviation under 1, so wide cones need fewer."""
        built_in = type(self.norm) in (Unconstrained, L1, GroupL2, Nuclear, KSupport)
        return max(1000, 2**18 // self.dim) if built_in else 400

    def draw(self, rng: np.random.Generator) -> Array:
        if self.fixed is not None:
            return unit(np.array(self.fixed))
        sizes = np.full(self.sparsity, 0.2 / self.sparsity if self.spiky else 1.0)
        sizes[0] = 1.0
        if isinstance(self.norm, Nuclear):
            left, right = (
                np.linalg.qr(rng.standard_normal((side, self.sparsity)))[0]
                for side in self.norm.shape
            )
            return unit(((left * sizes * rng.choice([-1, 1], sizes.size)) @ right.T).ravel())
        theta, places = np.zeros(self.dim), rng.permutation(self.slots)[: self.sparsity]
        if isinstance(self.norm, GroupL2):
            for size, place in zip(sizes, places, strict=True):
                group = list(self.norm.groups[place])
                theta[group] = size * unit(rng.standard_normal(len(group)))
        else:
            theta[places] = np.copysign(sizes, rng.standard_normal(self.sparsity))
        return unit(theta)

    def __repr__(self) -> str:
        text = f"{norm_name(self.norm)}, p={self.dim}, s={self.sparsity}"
        return f"{text} spiky" if self.spiky else text


def norm_name(norm: Norm) -> str:
    """Return the name that ``--norm`` takes, or a stable one for a user's norm."""
    match norm:
        case Unconstrained():
            return "dense"
        case L1():
            return "l1"
        case GroupL2(groups):
            return "group:" + ",".join(map(str, sorted({len(group) for group in groups})))
        case Nuclear((rows, columns)):
            return f"nuclear:{rows}x{columns}"
        case KSupport(k):
            return f"ksupport:{k}"
    return str(getattr(norm, "name", type(norm).__name__))


def parse_norm(text: str, dim: int) -> Norm:
    """Make the norm that ``--norm`` names, for vectors of ``dim`` entries."""
    if text in ("dense", "l1"):
        return Unconstrained() if text == "dense" else L1()
    if found := re.fullmatch(r"group:([1-9]\d*)", text):
        size = int(found[1])
        if dim % size:
            raise ValueError(f"the dimension, {dim}, is not a multiple of the group size, {size}")
        return GroupL2([range(start, start + size) for start in range(0, dim, size)])
    if text == "nuclear":
        if isqrt(dim) ** 2 != dim:
            raise ValueError(f"nuclear needs a dimension that is a square, or a shape; got {dim}")
        return Nuclear((isqrt(dim), isqrt(dim)))
    if found := re.fullmatch(r"nuclear:([1-9]\d*)x([1-9]\d*)", text):
        rows, columns = int(found[1]), int(found[2])
        if rows * columns != dim:
            raise ValueError(f"{text} needs dimension {rows * columns}, got {dim}")
        return Nuclear((rows, columns))
    if found := re.fullmatch(r"ksupport:([1-9]\d*)", text):
        if int(found[1]) > dim:
            raise ValueError(f"{text} needs a dimension of at least {found[1]}, got {dim}")
        return KSupport(int(found[1]))
    raise ValueError(
        f"unknown norm {text!r}; use dense, l1, group:SIZE, nuclear, nuclear:ROWSxCOLS or "
        "ksupport:K"
    )


def dimension_of(norm: object) -> int | None:
    """Return the only dimension that a norm, or its name, allows."""
    if isinstance(norm, str):
        found = re.fullmatch(r"nuclear:(\d+)x(\d+)", norm)
        return int(found[1]) * int(found[2]) if found else None
    if isinstance(norm, GroupL2):
        return sum(map(len, norm.groups))
    return prod(norm.shape) if isinstance(norm, Nuclear) else getattr(norm, "dim", None)


def default_dim(norm: object) -> int:
    """Return the dimension that the norm implies, or else about 50."""
    if found := re.fullmatch(r"group:([1-9]\d*)", str(norm)):
        return int(found[1]) * max(50 // int(found[1]), 3)
    return dimension_of(norm) or (49 if norm == "nuclear" else 50)


def sparse_structure(norm: str | Norm, dim: int, sparsity: int | None) -> Structure:
    """Return the structure for a norm or its name. By default, 3 parts of theta* are active."""
    least = Structure(parse_norm(norm, dim) if isinstance(norm, str) else norm, dim, 1)
    return Structure(least.norm, dim, min(3, least.slots) if sparsity is None else sparsity)
