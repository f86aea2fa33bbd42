"""The theorems that are marked in a LaTeX draft."""

from collections.abc import Sequence
from dataclasses import dataclass

from greedybounds.bounds.drafts.statements import Draft, Written
from greedybounds.bounds.theorems.theorem import Theorem

MOST_MARKS = 1000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Marked(Theorem):
    """One that cannot be read keeps its problem, so that the others are still checked."""

    draft: Draft
    written: Written
    problem: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "expected", self.expected or ("tight", "holds"))
        try:
            if self.written.problem:
                raise ValueError(self.written.problem)
            super().__post_init__()
        except ValueError as error:
            object.__setattr__(self, "problem", str(error).removeprefix(f"theorem {self.id}: "))


def marked_in(draft: Draft, name: str = "") -> list[Marked]:
    """Return all that are marked, or the one of this name."""
    chosen = [draft.named(name)] if name else [each for each in draft.statements if each.is_marked]
    if not any(each.is_marked for each in chosen):
        raise ValueError(_how_to_mark(draft, chosen or draft.statements, name))
    if len(chosen) > MOST_MARKS:
        raise ValueError(f"{draft.path} has over {MOST_MARKS:,} marked formulas")
    return [
        Marked(
            id=each.id,
            statement=each.text,
            where=each.where,
            location=each.location,
            draft=draft,
            written=each,
        )
        for each in chosen
    ]


def _how_to_mark(draft: Draft, statements: Sequence[Written], name: str) -> str:
    opening = f"{name} is not marked" if name else f"{draft.path} has no marked formula"
    readable = [each for each in statements if each.is_an_inequality and not each.problem]
    example = min(readable, key=lambda each: (not each.is_displayed, len(each.text)), default=None)
    if example is None:
        return f"{opening}, and no inequality was found. A mark is a line such as % check: x > 0"
    return (
        f"{opening}. To check the one at {example.location}, put a comment before it that says "
        "what each of its names is. For positive numbers a and b, and a vector x, it would be:\n\n"
        "    % check: a, b > 0; x \\in \\mathbb{R}^d\n"
        f"    \\[ {example.text} \\]"
    )
