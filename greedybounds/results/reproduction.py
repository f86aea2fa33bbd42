"""What `export` needs to write a counterexample's script. It holds nothing of the user's code."""

from greedybounds.results.base import Record


class Reproduction(Record):
    """What a script needs to measure a counterexample again."""

    seed: int
    source: str = ""  # format 3 stored the user's code here
    takes: list[str] = []  # what else the measure takes: rng, and arrays of the instance
    measured: list[str] = []  # the names that the statement takes from the measure
    problem: str = ""  # why there can be no script
