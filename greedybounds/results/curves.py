"""A policy's regret and error against time, run by run."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from greedybounds.bounds.statistics.intervals import Mean
from greedybounds.core.arrays import Arms, Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Curves:
    """One policy's runs."""

    policy: str
    setting: str
    adversary: str
    rounds: Arms
    regret: Array  # (runs, rounds), cumulative
    regret_last_half: Array  # (runs,)
    error: Array  # (runs, rounds); NaN where there is no estimate
    notes: list[str]

    def finals(self) -> dict[str, Mean]:
        """Return the means at the horizon. The error's is left out unless every run has one."""
        finals = {"regret": self.regret[:, -1], "regret_last_half": self.regret_last_half}
        finals["error"] = self.error[:, -1]
        return {name: Mean.of(runs) for name, runs in finals.items() if not np.isnan(runs).any()}

    def to_frame(self) -> pd.DataFrame:
        """Return a row for each run and recorded round."""
        import pandas as pd

        run, place = np.indices(self.regret.shape).reshape(2, -1)
        columns = {"policy": self.policy, "run": run, "round": self.rounds[place]}
        return pd.DataFrame(columns | {"regret": self.regret.ravel(), "error": self.error.ravel()})

    def __repr__(self) -> str:
        return f"<Curves of {self.policy}: regret {self.finals()['regret']}>"
