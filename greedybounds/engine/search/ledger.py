"""The count of what a check has spent, and why it may have to stop."""

import math

from greedybounds.engine.cells import Cell


class CutShort(Exception):
    """The time limit has passed."""


class OverBudget(CutShort):
    """One check may spend no more, though others may go on."""


class SettingFailed(ValueError):
    def __init__(self, message: str, declined: bool = False) -> None:
        super().__init__(message)
        self.declined = declined


class Ledger:
    """All the statements and sides of a check share one, as they share runs."""

    def __init__(self, most_calls: float = math.inf, most_cost: float = math.inf) -> None:
        self.most_calls, self.most_cost = most_calls, most_cost
        self.calls = 0  # of the measure
        self.cost = 0.0
        self._calls_by_cell: dict[Cell, int] = {}

    def add(self, cell: Cell, calls: int, cost: float) -> None:
        """``calls`` are all that the cell has taken, and ``cost`` is that of its new runs."""
        before = self._calls_by_cell.get(cell, 0)
        self._calls_by_cell[cell] = max(before, calls)
        self.calls += max(calls - before, 0)
        self.cost += cost

    def require_room(self, calls: float, cost: float) -> None:
        if self.calls + calls > self.most_calls or self.cost + cost > self.most_cost:
            raise OverBudget
