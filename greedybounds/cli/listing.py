"""greedybounds list"""

from fnmatch import fnmatchcase
from typing import Annotated

from typer import Argument

from greedybounds.cli.options import AsJson, ClaimFiles, print_json


def list_claims(
    patterns: Annotated[
        list[str] | None,
        Argument(metavar="PATTERN", help="A glob on ids, or a part of one.  [default: all]"),
    ] = None,
    claims: ClaimFiles = None,
    as_json: AsJson = False,
) -> None:
    """Show the theorems, claims and studies."""
    from greedybounds.api import describe
    from greedybounds.bounds.language.study import Study
    from greedybounds.catalog.claims import offered

    globs = [each if set(each) & set("*?[") else f"*{each}*" for each in patterns or ["*"]]
    items = [i for i in offered(claims or []) if any(fnmatchcase(i.id, glob) for glob in globs)]
    if patterns and not items:
        raise ValueError(f"no id matches {' or '.join(map(repr, patterns))}")
    of_a_claim = {"exponent", "side", "axis", "tolerance"}
    fields = {"id", "expected", "statement", "source", "domain"} | of_a_claim
    rows = [
        describe(item).model_dump(include=fields)
        | {"profile": "full" if getattr(item, "slow", False) else "quick"}
        for item in items
        if not isinstance(item, Study)
    ]
    if as_json:
        print_json([{"exponent": None} | row for row in rows])
        return
    for row in rows:
        about = (
            f"theorem over {row['domain'] or 'no variables'}"
            if "domain" in row
            else f"exponent {row['side']} {row['exponent']:g} in {row['axis']}"
        )
        slow = "; full profile" if row["profile"] == "full" else ""
        print(f"{row['id']:<26} {about}; expects {' or '.join(row['expected'])}{slow}")
        if row["statement"]:
            print(f"    {row['statement']}")
    if studies := [item for item in items if isinstance(item, Study)]:
        print("\nStudies, which have no verdict:")
        for study in studies:
            slow = " (full profile)" if study.slow else ""
            print(f"{study.id:<26} {study.title}{slow}")
