"""A searched adversary and theta*, in words."""

import numpy as np

from greedybounds.bounds.bandit.description import Bandit
from greedybounds.bounds.bandit.family import Strategy
from greedybounds.core import adversaries as columns
from greedybounds.core.arrays import Array

_SMALLEST_TERM = 0.25  # terms up to this share of a mean's largest are left out
_MOST_ENTRIES = 8  # of theta*
# Each column's symbol, what it stands for, and what an adversary does that is mostly made of it.
_FIXED = "shows fixed arms, whatever the policy has learnt"
_TERMS = {
    columns.TRUTH: ("θ", "θ is along θ*", _FIXED),
    columns.ESTIMATE: ("e", "e is along the estimate, once there is one", "follows the estimate"),
    columns.DIFFERENCE: (
        "d",
        "d is along the difference between the directions of θ* and the estimate, if any",
        "shows arms on which θ* and the estimate disagree",
    ),
    columns.TILT: (
        "t",
        "t is along the estimate, and as long as the distance from its direction to θ*",
        "follows the estimate",
    ),
    columns.LEAST_SEEN: (
        "v",
        "v is the direction that the data has seen least",
        "shows what the data has seen least",
    ),
} | {
    column: (f"a{number}", "each a is a fixed direction across θ*", _FIXED)
    for number, column in enumerate(range(columns.ACROSS.start, columns.ACROSS.stop), 1)
}


def adversary_in_words(strategy: Strategy, bandit: Bandit) -> str:
    table = strategy.table(bandit.arms).copy()
    added = columns.added_by_choosing(bandit.perturbation, bandit.arms)
    table[..., columns.ESTIMATE] -= added * table[..., columns.CANCELLING]
    table[..., columns.ACROSS][..., bandit.dimension - 1 :] = 0
    sizes = np.abs(table[..., list(_TERMS)])
    if not sizes.any():
        return "It adds nothing to the contexts."
    main = list(_TERMS.values())[sizes[-1].sum(axis=(0, 1)).argmax()][2]
    said = [f"It mostly {main}." if sizes[-1].any() else "It acts only in the warm start."]
    phases = list(dict.fromkeys(map(_phase, table)))
    times = ["Throughout"] if len(phases) == 1 else ["In the warm start", "After it"]
    said += [f"{time}, {phase}." for time, phase in zip(times, phases, strict=True)]
    if bandit.arms > table.shape[2]:
        said.append("Further arms repeat those.")
    rows = table.reshape(-1, columns.COLUMNS)
    shown = {column for row in rows for column in _large_terms(row)}
    key = list(dict.fromkeys(text for column, (_, text, _) in _TERMS.items() if column in shown))
    if any(row[columns.COIN] and _large_terms(row) for row in rows):
        key.append("± is its own fair coin")
    said += [f"Here {'; '.join(key)}.", "Small terms are left out, and means are cut to length 1."]
    return " ".join(said)


def _phase(cycle: Array) -> str:
    arms = []
    for arm, rows in enumerate(cycle.swapaxes(0, 1), 1):
        means = list(map(_mean, rows))
        while len(means) > 1 and means[: len(means) // 2] == means[len(means) // 2 :]:
            means = means[: len(means) // 2]
        verb = "gets in turn" if len(means) > 1 else "gets"
        arms.append(f"arm {arm} {verb} {', then '.join(means)}")
    return "; ".join(arms)


def _large_terms(row: Array) -> list[int]:
    least = _SMALLEST_TERM * np.abs(row[list(_TERMS)]).max()
    return [column for column in _TERMS if abs(row[column]) > least]


def _mean(row: Array) -> str:
    terms = [f"{row[column]:+.2g} {_TERMS[column][0]}" for column in _large_terms(row)]
    text = " ".join(terms).removeprefix("+").replace(" +", " + ").replace(" -", " - ")
    return f"±({text})" if text and row[columns.COIN] else text or "0"


def in_words(bandit: Bandit, searched: list[str]) -> dict[str, str]:
    """Describe the fields that were searched, of a bandit that has the finds in their place."""
    found = {}
    if "adversary" in searched and isinstance(bandit.adversary, Strategy):
        found["Searched adversary"] = adversary_in_words(bandit.adversary, bandit)
    if "theta" in searched:
        first, *others = np.atleast_2d(np.asarray(bandit.theta))
        places = np.argsort(-np.abs(first), kind="stable")[: np.count_nonzero(first)]
        entries = [f"{first[place]:.2g} at {place + 1}" for place in places[:_MOST_ENTRIES]]
        if len(places) > _MOST_ENTRIES:
            entries.append("and smaller entries elsewhere")
        elif len(places) < len(first):
            entries.append("and 0 elsewhere")
        whose = "The first arm's" if others else "It"
        found["Searched θ*"] = f"{whose} has {', '.join(entries)}."
    return found
