"""What `export` needs to write a counterexample's script: where the user's code can be found."""

from greedybounds.results.base import Record


class SourceFile(Record):
    path: str  # from the working folder of the check or, if it is built in, within the package
    sha256: str
    built_in: bool = False


class Place(Record):
    """A name at the top of a file, or else the definition or expression that fills ``span``."""

    module: str  # a key of the files
    name: str = ""
    span: tuple[int, int, int, int] | None = None  # its first line and column, and its last


class Reproduction(Record):
    """What a script needs to measure a counterexample again. No text in it is run by `export`."""

    seed: int
    files: dict[str, SourceFile] = {}  # by the name under which the script may import each
    places: list[Place] = []
    # Defines the measure, the two sides and their arguments. PART_0 stands for the first place.
    setup: str = ""
    source: str = ""  # only format 3 has this: the setup, with the user's code and values in it
    takes: list[str] = []  # what else the measure takes: rng, and arrays of the instance
    measured: list[str] = []  # the names that the statement takes from the measure
    takes_means_first: bool = False  # the sides are formulas of those names' means
    follows_means: bool = False  # they were estimated by subset simulation
    problem: str = ""  # why there can be no script
