"""A draft's statements, each with its name, its place and its hypotheses."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from greedybounds.bounds.drafts.chains import chains_of
from greedybounds.bounds.drafts.formulas import Formula, read_formulas
from greedybounds.bounds.drafts.layout import without_layout
from greedybounds.bounds.drafts.tokens import Token, text_of

_NO_RELATION = "this formula states no relation. A mark is for the next formula, even an inline one"
_REFERENCE = re.compile(r"([^\n]*?\.tex)(?:#(.+))?", re.IGNORECASE)


@dataclass(frozen=True)
class Written:
    """One chain of relations."""

    id: str
    labels: list[str]
    text: str
    where: list[str]
    location: str
    step_locations: list[str]  # of its relations
    remarks: list[str]
    problem: str  # why it cannot be read
    is_marked: bool
    is_displayed: bool
    is_an_inequality: bool


@dataclass(frozen=True)
class Draft:
    path: Path
    statements: list[Written]
    notes: list[str]  # on the files that were not read

    def named(self, name: str) -> Written:
        for each in self.statements:
            if name in (each.id, *each.labels):
                return each
        labels = [label for each in self.statements for label in each.labels]
        close = "".join(f"; did you mean {each}?" for each in get_close_matches(name, labels, 1))
        raise ValueError(f"no formula of {self.path} has the label {name}{close}")


def reference_in(text: object) -> tuple[Path, str] | None:
    """Read FILE.tex or FILE.tex#LABEL. Any other text gives None."""
    found = _REFERENCE.fullmatch(text.strip()) if isinstance(text, str) else None
    return (Path(found[1]), found[2] or "") if found else None


def read_draft(path: Path) -> Draft:
    formulas, notes = read_formulas(path)
    found = [each for formula in formulas for each in _statements(formula, path.parent)]
    seen: Counter[str] = Counter()
    for place, each in enumerate(found):
        if each.is_marked:  # a label may be used twice, and a line may hold two formulas
            seen[each.id] += 1
            if seen[each.id] > 1:
                found[place] = replace(each, id=f"{each.id}-{seen[each.id]}")
    return Draft(path, found, notes)


def _statements(formula: Formula, folder: Path) -> list[Written]:
    clauses = [*formula.assumed, *formula.checks]
    where = [text for clause in clauses if (text := text_of(without_layout(clause)))]
    found = []
    for number, chain in enumerate(chains_of(formula.tokens)):
        start = chain.tokens[0] if number else formula.start
        found.append(
            Written(
                id=chain.labels[0] if chain.labels else _short_place(start, folder),
                labels=chain.labels,
                text=chain.text,
                where=where,
                location=start.place,
                step_locations=[each.place for each in chain.relations],
                remarks=chain.remarks,
                problem=formula.problem or ("" if chain.relations else _NO_RELATION),
                is_marked=formula.is_marked,
                is_displayed=formula.is_displayed,
                is_an_inequality=chain.is_an_inequality,
            )
        )
    return found


def _short_place(token: Token, folder: Path) -> str:
    """An id must not depend on the folder that the check is run from."""
    file = Path(token.file)
    return f"{file.relative_to(folder) if file.is_relative_to(folder) else file.name}:{token.line}"
