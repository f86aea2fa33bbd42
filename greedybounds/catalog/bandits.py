"""Finding the parts of a bandit that are named by a file."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

from greedybounds.bounds.bandit.description import Bandit
from greedybounds.bounds.bandit.family import stored
from greedybounds.core.laws import DataRows
from greedybounds.engine.usercode import load_attribute

Tell = Callable[[str], None]
# The file that each table of contexts came from, so that a script can read it again.
TABLE_FILES: WeakKeyDictionary[DataRows, str] = WeakKeyDictionary()


def load_part(name: Any, tell: Tell) -> Any:
    """Load table:FILE, REPORT.json:ID or FILE.py:NAME. Anything else is left for Bandit."""
    if not isinstance(name, str) or name.startswith("student:"):
        return name
    if ".json:" in name.lower() and not name.startswith("table:"):
        return stored("adversary", name)
    if not name.startswith("table:"):
        return load_attribute(name) or name
    from greedybounds.data import read_table  # pandas is slow to load
    from greedybounds.data.features import context_rows

    table = read_table(name.removeprefix("table:"))
    rows, notes = context_rows(table)
    for note in dict.fromkeys([*table.notes, *notes]):
        tell(note)
    contexts = DataRows(rows)
    TABLE_FILES[contexts] = name.removeprefix("table:")
    return contexts


def bandit_fields(given: dict[str, Any], tell: Tell) -> dict[str, Any]:
    """Return the fields of a Bandit that these options set, with their files loaded."""
    fields = dict(given)
    for name in fields.keys() & {"contexts", "noise_law", "adversary"}:
        fields[name] = load_part(fields[name], tell)
    if isinstance(fields.get("adversary"), DataRows):  # the paper's model, with a table's means
        if "contexts" in fields:
            raise ValueError("--adversary table:FILE gives the contexts, so leave out --contexts")
        fields = {"sigma": Bandit().perturbation} | fields
        fields |= {"contexts": fields["adversary"], "adversary": "zero"}
    return fields
