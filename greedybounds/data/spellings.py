"""Labels that differ only as a slip of the hand would make them, such as greedy and GREEDY."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from greedybounds.core.arrays import Array
from greedybounds.data.cells import Cells
from greedybounds.data.table import Table, folded, listed

_SLIPS = re.compile(r"""[\u00ad\u200c-\u200f]|(?<=[a-z])-(?=[a-z])|^['"‘“]+|['"’”.,;:!。]+$""")
_RARE_SHARE = 0.25  # of the rows that have the usual spelling


def lookalikes(names: Iterable[str]) -> list[str]:
    """Return each pair of names that look alike, in words."""
    return [f"{first!r} and {name!r}" for first, name in _alike_pairs(names)]


def _alike_pairs(names: Iterable[str]) -> list[tuple[str, str]]:
    """Pair each name with the first that looks like it."""
    firsts: dict[str, str] = {}
    pairs = []
    for name in names:
        first = firsts.setdefault(_SLIPS.sub("", folded(name)), name)
        if first != name:
            pairs.append((first, name))
    return pairs


def with_usual_spellings(table: Table, labels: Cells, x: Array) -> Cells:
    """Give a label's usual spelling to rows that have a rare one, and fill gaps in its design.

    Labels such as m and M may differ on purpose. Each then has its own rows at the same x.
    """
    counts = Counter(labels.tolist())
    labels = labels.copy()
    for usual, rare in _alike_pairs(name for name, _ in counts.most_common()):
        if counts[rare] > _RARE_SHARE * counts[usual]:
            continue
        usual_rows, rare_rows = np.flatnonzero(labels == usual), np.flatnonzero(labels == rare)
        if _most_repeats(x[np.r_[usual_rows, rare_rows]]) > _most_repeats(x[usual_rows]):
            continue
        labels[rare_rows] = usual
        lines = listed([table.line(row) for row in rare_rows.tolist()])
        table.notes.append(f"Took {rare!r} as another spelling of {usual!r}: line {lines}.")
    return labels


def _most_repeats(x: Array) -> int:
    """Return the largest number of rows that share one setting."""
    return int(np.unique(x, axis=0, return_counts=True)[1].max())
