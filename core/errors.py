"""Failures in play, which name the round and who is at fault."""

from collections.abc import Callable
from typing import Any

import numpy as np

from greedybounds.core.arrays import Array, all_finite


class PlayError(ValueError):
    """Its message already holds that of its cause."""


class PolicyError(PlayError):
    """A policy raised, or broke the protocol."""


class BanditError(PlayError):
    """The contexts, the noise law, the prior or the adversary failed."""


def called(who: str, played: int, function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except PlayError:  # an adversary may have asked the policy for its estimate
        raise
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise BanditError(f"round {played + 1}: {who} raised {cause}") from error


def checked_draws(who: str, played: int, draws: Any, shape: tuple[int, ...]) -> Array:
    """Return a new float array of ``shape``, whose first axis is the rounds after ``played``."""
    try:
        array = np.array(draws, order="C")
        array = array.astype(float, casting="same_kind", copy=False)
    except (TypeError, ValueError):
        problem = f"must return an array of real numbers, got {type(draws).__name__}"
        raise BanditError(f"round {played + 1}: {who} {problem}") from None
    if array.shape != shape:
        raise BanditError(f"round {played + 1}: {who} must return shape {shape}, got {array.shape}")
    if not all_finite(array):
        first = played + 1 + np.argwhere(~np.isfinite(array))[0, 0]
        raise BanditError(f"round {first}: {who} gave NaN or infinity")
    return array


def checked_vectors(who: str, played: int, given: Any, count: int, dim: int) -> Array:
    """Return ``count`` vectors for one round, of which one may stand for all."""
    shape = called(who, played, np.shape, given)
    if shape not in ((dim,), (count, dim)):
        wanted = f"{(dim,)} or {(count, dim)}" if count > 1 else f"{(dim,)}"
        raise BanditError(f"round {played + 1}: {who} must return shape {wanted}, got {shape}")
    return checked_draws(who, played, [given], (1, *shape)).reshape(-1, dim)
