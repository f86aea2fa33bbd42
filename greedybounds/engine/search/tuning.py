"""The search's tuning constants. They decide what evidence is gathered, and not how it is judged.

Costs are in runs of the costliest setting in the stated ranges, and budgets are at an effort of 1.
"""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    # Profiles. Baselines are matched by their values, so those must stay as they are.
    values: int = 7
    values_at_low_effort: int = 5  # under an effort of 0.5
    step_beyond: int = 4  # from one value beyond a range to the next
    reach: int = 64  # the most by which a variable goes beyond its range, and a run's most cost
    small_size: int = 64  # up to here a run may cost 2^n, so a range is left with care

    # Proposing settings.
    generations: int = 3  # the first search has this many times (1 + effort)
    first_challengers: int = 6  # drawn at random for each incumbent
    mutations: int = 3  # of an incumbent in each later generation; one fewer at a low effort
    free_mutations: int = 8  # multiplies that for the free incumbent, where it matters most
    restart_probability: float = 0.2  # that a challenger is drawn afresh, and not mutated
    corners: int = 16  # of the ranges, that are tried for themselves
    scanned: int = 10_000  # a cheap measure is tried at every setting, if there are no more
    dip: float = 0.15  # in the log ratio. An incumbent so far under the worst has missed something
    spike: float = math.log(1.5)  # a setting so far above a profile belongs on it
    blatant: float = math.log(4)  # a rise that is followed up before the first search is over

    # Successive halving (Jamieson and Talwalkar, 2016).
    halving: int = 3  # a third go on to each rung, with three times the runs
    rungs: int = 3
    most_first_runs: int = 12  # on the first rung. It has from 2, more for a noisier measure
    costly: float = 4  # a run that costs more races on two rungs only
    very_costly: float = 12  # and one that costs more than this, on one, against one mutation
    clear_lead: float = 4.0  # in standard errors, to win before the last rung
    negligible: float = 0.01  # a smaller relative gain is not worth more runs

    # Fresh runs.
    first_runs: int = 24  # at a setting
    budget_for_a_profile: int = 8000
    more_for_events: int = 8  # multiplies that to settle a chance, as a run tells only yes or no
    budget_for_constants: int = 120_000
    most_rounds: int = 24  # of requests for one profile
    final_runs: int = 128  # for the constant that is reported

    # Instances of forall.
    climbing: int = 750  # runs in the first generation. The next four double that
    extra_generations: int = 6  # while the worst ratio still rises


TUNING = Tuning()
