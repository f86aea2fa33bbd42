"""Numbers that are written with a unit, such as 3.4 ms, 1m30s, 512 KiB or 12 kg."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.data.cells import (
    Cells,
    NotANumber,
    decimal_marks,
    is_number,
    numbers_and_texts,
    read_numbers,
)

# Each key lists the spellings of one unit.
_SECONDS = {
    ("ps",): 1e-12,
    ("ns", "nsec", "nanosecond", "nanoseconds"): 1e-9,
    ("us", "μs", "usec", "μsec", "microsecond", "microseconds"): 1e-6,
    ("ms", "msec", "millisecond", "milliseconds"): 1e-3,
    ("s", "sec", "secs", "second", "seconds"): 1,
    ("min", "mins", "minute", "minutes"): 60,
    ("h", "hr", "hrs", "hour", "hours"): 3600,
    ("day", "days"): 86400,
}
_BYTES = {
    ("B", "byte", "bytes"): 1,
    ("kB", "KB"): 1000,
    ("MB",): 1000**2,
    ("GB",): 1000**3,
    ("TB",): 1000**4,
    ("KiB", "kiB"): 1024,
    ("MiB",): 1024**2,
    ("GiB",): 1024**3,
    ("TiB",): 1024**4,
}
# Beside another unit of time, as in 1m30s, these letters cannot mean anything else.
_WITHIN_A_DURATION = {"m": "min", "d": "days"}
# These scale a number, so they cannot be left out as a unit can.
_MULTIPLIER = re.compile(r"[kKMGT]i?|bn|mn|(?i:thousand|million|billion|trillion)s?")
# The groups are atomic, and not possessive, as Python 3.11.2 matches a possessive group wrongly.
_NUMBER_AND_UNIT = re.compile(
    r"((?>[-+−]?[.,]?[0-9](?:[0-9.,'’]|\s(?=[0-9]{3}))*(?:[eE][-+−]?[0-9]+)?))"
    r"\s*+((?>°?[^\W\d_]+(?:/[^\W\d_]+)?))\s*+"
)


class Unit(NamedTuple):
    """A unit is ``size`` times its ``base``. One that is not known is its own base."""

    base: str
    size: float
    is_known: bool


class Term(NamedTuple):
    """A number and its unit, as they are written. The cell 1m30s has two terms."""

    number: str
    unit: str


_KNOWN_UNITS = {
    spelling: Unit(base, size, is_known=True)
    for base, sizes in (("seconds", _SECONDS), ("bytes", _BYTES))
    for spellings, size in sizes.items()
    for spelling in spellings
}


@lru_cache(maxsize=1000)
def unit_named(name: str) -> Unit:
    """Return a unit, which may be a rate such as MB/s or ns/op."""
    name = normalize("NFKC", name)  # Unicode has two letters mu.
    numerator, slash, denominator = name.partition("/")
    # Only words are forgiven their case, since Mb is not MB.
    unit = _KNOWN_UNITS.get(numerator.lower() if len(numerator) > 3 else numerator)
    if unit is None:
        return Unit(name, 1, is_known=False)
    return unit._replace(base=unit.base + slash + denominator)


def split_terms(cell: str) -> list[Term]:
    """Return the terms of a cell, or none if it is not a number with a unit."""
    terms, position = [], 0
    while position < len(cell):
        match = _NUMBER_AND_UNIT.match(cell, position)
        if match is None or not is_number(match[1]):
            return []
        terms.append(Term(match[1], match[2]))
        position = match.end()
    if len(terms) == 1:
        return terms
    terms = [Term(number, _WITHIN_A_DURATION.get(unit, unit)) for number, unit in terms]
    return terms if _is_duration(terms) else []


def _is_duration(terms: list[Term]) -> bool:
    """Tell whether these are unsigned times in ever smaller units, which add up."""
    units = [unit_named(term.unit) for term in terms]
    sizes = [unit.size for unit in units]
    return (
        all(unit.base == "seconds" for unit in units)
        and all(term.number[0].isdigit() for term in terms)
        and sizes == sorted(set(sizes), reverse=True)
    )


def base_unit(cell: str) -> str | None:
    """Return the unit in which a cell would be read, if it is a number with a unit."""
    terms = split_terms(cell)
    return unit_named(terms[0].unit).base if terms else None


def has_known_unit(cell: str) -> bool:
    terms = split_terms(cell)
    return bool(terms) and unit_named(terms[0].unit).is_known


def read_with_units(
    column: Cells, marks: set[str], likely_mark: str, place: Callable[[int], str]
) -> tuple[Array, list[str], str]:
    """Return a column's numbers in one base unit, what was assumed, and that unit."""
    values, rows, cells = numbers_and_texts(column)
    # Zero is the same in every unit, so it needs none.
    bare_rows = np.flatnonzero(np.nan_to_num(values)).tolist()
    by_unit: defaultdict[str, dict[int, str]] = defaultdict(dict)  # the numbers, by their rows
    for row, cell in zip(rows.tolist(), cells, strict=True):
        values[row] = 0
        terms = split_terms(cell)
        if not terms and not is_number(cell):
            raise NotANumber(f"{place(row)} is not a number")
        if not terms and cell.strip("0.,"):
            bare_rows.append(row)
        for number, name in terms:
            by_unit[name][row] = number
    if bare_rows:
        raise ValueError(f"{place(min(bare_rows))} has no unit, but other cells have one")
    base = _shared_base({name: min(own) for name, own in by_unit.items()}, place)

    marks = decimal_marks({number for own in by_unit.values() for number in own.values()}) or marks
    assumed = [_describe_conversion(list(by_unit), base)]
    # Each unit is read apart, or 1.250 ms after 820 us would look like a count in thousands.
    for name, own in by_unit.items():
        numbers, own_assumed = _read_rows(own, marks, likely_mark, place)
        values[list(own)] += numbers * unit_named(name).size
        assumed += own_assumed
    return values, assumed, base


def _read_rows(
    numbers: dict[int, str], marks: set[str], likely_mark: str, place: Callable[[int], str]
) -> tuple[Array, list[str]]:
    rows = list(numbers)
    cells = np.array(list(numbers.values()), dtype=object)
    return read_numbers(cells, marks, likely_mark, lambda index: place(rows[index]))


def _shared_base(first_rows: dict[str, int], place: Callable[[int], str]) -> str:
    """Return the base of all these units, each of which is given with its first row."""
    first = next(iter(first_rows))
    base = unit_named(first).base
    for name, row in first_rows.items():
        if _MULTIPLIER.fullmatch(name):
            raise ValueError(f"{place(row)} ends in {name}; write the number out in full")
        if unit_named(name).base != base:
            raise ValueError(
                f"{place(row)} is in {name}, which is not converted to the {first} of the cells "
                "above it; write the column in one unit"
            )
    return base


def _describe_conversion(names: list[str], base: str) -> str:
    if not unit_named(names[0]).is_known:
        return f"the unit {base} was left out"
    description = f"the values in {', '.join(names)} were read as {base}"
    # Some programs write KB for 1024 bytes.
    if base.startswith("bytes") and any(unit_named(name).size % 1000 == 0 for name in names):
        description += ", with 1000 bytes to a kB"
    return description
