"""The built-in laws of contexts and of noise."""

import hashlib
from collections.abc import Callable

import numpy as np

from greedybounds import core
from greedybounds.core.arrays import Array, unit

Rng = np.random.Generator
ContextLaw = Callable[[int, int, int, Rng], Array]  # gives (rounds, arms, dim)
NoiseLaw = Callable[[int, Rng], Array]  # gives (rounds,)


def gaussian(rounds: int, arms: int, dim: int, rng: Rng) -> Array:
    return core.normals.standard_normal((rounds, arms, dim), rng)


def sphere(rounds: int, arms: int, dim: int, rng: Rng) -> Array:
    contexts = gaussian(rounds, arms, dim, rng)
    contexts /= np.sqrt(np.einsum("tki,tki->tk", contexts, contexts))[..., None]
    return contexts


def ball(rounds: int, arms: int, dim: int, rng: Rng) -> Array:
    radii = rng.random((rounds, arms, 1)) ** (1 / dim)
    return np.asarray(unit(gaussian(rounds, arms, dim, rng)) * radii)


def cube(rounds: int, arms: int, dim: int, rng: Rng) -> Array:
    return rng.uniform(-1, 1, (rounds, arms, dim))


def basis(rounds: int, arms: int, dim: int, rng: Rng) -> Array:
    """Arm i always shows the i-th basis vector, so theta* holds the arms' mean rewards."""
    return np.tile(np.eye(arms, dim), (rounds, 1, 1))


class DataRows:
    """Show each arm a random row of a data set, scaled as a whole into the unit ball."""

    def __init__(self, rows: Array) -> None:
        rows = np.asarray(rows, dtype=float)
        if rows.ndim != 2 or not rows.size or not np.isfinite(rows).all():
            raise ValueError("a table of contexts needs rows and columns of finite numbers")
        self.rows = rows / (np.linalg.norm(rows, axis=1).max() or 1.0)
        digest = hashlib.sha256(self.rows.astype(np.float32).tobytes()).hexdigest()[:8]
        self.name = f"table {digest}"

    def __call__(self, rounds: int, arms: int, dim: int, rng: Rng) -> Array:
        return self.rows.take(rng.integers(len(self.rows), size=(rounds, arms)), axis=0)


def normal(rounds: int, rng: Rng) -> Array:
    return core.normals.standard_normal((rounds,), rng)


def sign(rounds: int, rng: Rng) -> Array:
    return np.sign(normal(rounds, rng))


def student(rounds: int, rng: Rng, df: float) -> Array:
    return rng.standard_t(df, rounds)


def bernoulli(rounds: int, rng: Rng) -> Array:
    """This law is not added: an arm pays 1 if the draw is under its mean, and otherwise 0."""
    return rng.random(rounds)


CONTEXTS: dict[str, ContextLaw] = {
    law.__name__: law for law in (sphere, ball, gaussian, cube, basis)
}
NOISE_LAWS: dict[str, NoiseLaw] = {"gaussian": normal, "sign": sign, "bernoulli": bernoulli}
