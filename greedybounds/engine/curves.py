"""Running policies on a bandit, for their curves."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from greedybounds.bounds.bandit.measures import (
    NO_ESTIMATE,
    Quantity,
    bandit_curves,
    bandit_run,
    curve_rounds,
    remarks,
)
from greedybounds.bounds.bandit.setting import Setting
from greedybounds.bounds.labels import label
from greedybounds.core.adversaries import ADVERSARIES
from greedybounds.engine.sweep import Sweep
from greedybounds.results.curves import Curves

PILOT_RUNS = 8


def worst_adversary(
    sweep: Sweep, name: str, setting: Setting, quantity: str = Quantity.REGRET
) -> tuple[Setting, str]:
    """Return the setting under the built-in adversary that hurts most, and a note that says so.

    The runs that choose it serve nothing else, as the largest of several means is too high.
    """
    tried = {kind: replace(setting, adversary=make) for kind, make in ADVERSARIES.items()}
    # One key for all, so that each adversary meets the same theta*.
    cells = {kind: sweep.cell(bandit_run, each, f"pilot {setting}") for kind, each in tried.items()}
    runs = sweep.runs({f"{name}, against {kind}": cell for kind, cell in cells.items()}, PILOT_RUNS)
    means = {
        kind: float(np.mean([run.get(quantity, 0.0) for run in done] or 0.0))
        for kind, done in zip(tried, runs.values(), strict=True)
    }
    worst = max(means, key=means.__getitem__)
    others = " and ".join(kind for kind in tried if kind != worst)
    note = f"The worst adversary was {worst}: it beat {others} on {PILOT_RUNS} other runs."
    return tried[worst], note


def run_curves(
    sweep: Sweep, settings: Mapping[str, Setting], runs: int, *, worst: bool
) -> list[Curves]:
    chosen = {
        name: worst_adversary(sweep, f"policy {name}", setting) if worst else (setting, "")
        for name, setting in settings.items()
    }
    cells = {
        # The stream is that of a claim's runs at this setting, whatever the policy.
        f"policy {name}": sweep.cell(bandit_curves, setting, f"{bandit_run.__name__} {setting}")
        for name, (setting, _) in chosen.items()
    }
    found = []
    for (name, (setting, note)), done in zip(
        chosen.items(), sweep.runs(cells, runs).values(), strict=True
    ):
        errors = np.array([run[Quantity.ERROR] for run in done])
        notes = remarks(done, repr(setting))
        curves = Curves(
            policy=name,
            setting=repr(setting),
            adversary=label(setting.adversary),
            rounds=curve_rounds(setting.horizon),
            regret=np.array([run[Quantity.REGRET] for run in done]),
            regret_last_half=np.array([run[Quantity.LATE_REGRET] for run in done]),
            error=np.where(errors == NO_ESTIMATE, np.nan, errors),
            notes=[note, *notes] if note else notes,
        )
        found.append(curves)
    return found
