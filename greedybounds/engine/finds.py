"""A searched adversary or theta*, measured beside the built-in ones."""

import shlex
from dataclasses import fields, replace
from typing import Any

import numpy as np

from greedybounds.bounds.bandit.description import Bandit, warm_start_of, with_finds
from greedybounds.bounds.bandit.experiment import QUANTITIES, BanditMeasure, suits_any_policy
from greedybounds.bounds.bandit.measures import Quantity, bandit_curves, curve_rounds
from greedybounds.bounds.bandit.structure import norm_name
from greedybounds.bounds.bandit.words import in_words
from greedybounds.bounds.language.domain import Domain, Values
from greedybounds.core.adversaries import ADVERSARIES
from greedybounds.engine.sweep import Sweep
from greedybounds.results.theorems import Find, TheoremResult

_RUNS = 64


def find_of(sweep: Sweep, domain: Domain, result: TheoremResult) -> Find | None:
    measure = domain.measure
    if not (isinstance(measure, BanditMeasure) and result.worst and result.worst.instance):
        return None
    stated = measure.stated(Values(domain, domain.key(result.worst.setting)))
    if not stated.searched or sweep.out_of_time:
        return None
    bandits = {"searched": (found := with_finds(stated, result.instance))}
    if "adversary" in stated.searched:
        bandits |= {name: replace(found, adversary=name) for name in ADVERSARIES}
    else:
        bandits["equal parts"] = replace(stated, theta=None)
    wanted, has_curves = QUANTITIES[measure.quantity], suits_any_policy(measure.quantity)
    run = bandit_curves if has_curves else wanted.measure
    cells = {
        name: sweep.cell(run, wanted.argument(bandit, measure.policy), "beside the built-in ones")
        for name, bandit in bandits.items()
    }
    sweep.fill(dict.fromkeys(cells.values(), _RUNS))
    done = {name: runs for name, cell in cells.items() if len(runs := cell.first(_RUNS)) == _RUNS}

    def means(runs: Any, key: str) -> list[tuple[float, float]]:
        table = np.array([run[key] for run in runs], dtype=float).reshape(_RUNS, -1)
        return list(zip(table.mean(axis=0), table.std(axis=0, ddof=1) / _RUNS**0.5, strict=True))

    return Find(
        words=in_words(found, stated.searched),
        options=_options(stated, f"report.json:{result.id}"),
        quantity=measure.quantity,
        runs=_RUNS,
        means={name: means(runs, wanted.key)[-1] for name, runs in done.items()},
        rounds=curve_rounds(found.horizon).tolist() if has_curves else [],
        regret={name: means(runs, Quantity.REGRET) for name, runs in done.items() if has_curves},
    )


def _options(bandit: Bandit, source: str) -> str:
    """Parts that are Python objects have no option, and are left for the reader to add."""
    structure = bandit.structure
    options = {field.name: getattr(bandit, field.name) for field in fields(bandit)}
    options |= dict.fromkeys(bandit.searched, source)
    options |= {"dim": structure.dim, "sparsity": structure.sparsity, "sigma": bandit.perturbation}
    options |= {"norm": norm_name(structure.norm), "warm_start": warm_start_of(bandit)}
    words = ["--shared-context"] if options.pop("shared_context") else []
    for name, value in options.items():
        if isinstance(value, str | int | float):
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)
