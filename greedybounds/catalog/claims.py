"""Choosing claims: by name, from a user's file, and for another policy or adversary."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from greedybounds.bounds.bandit.description import named_adversary
from greedybounds.bounds.bandit.experiment import TIME, suits_any_policy
from greedybounds.bounds.bandit.family import ANY
from greedybounds.bounds.drafts.statements import read_draft, reference_in
from greedybounds.bounds.language.claim import Claim
from greedybounds.bounds.language.study import Study
from greedybounds.bounds.theorems.marked import Marked, marked_in
from greedybounds.bounds.theorems.slices import Slice
from greedybounds.bounds.theorems.theorem import Theorem, domain_of
from greedybounds.catalog.built_in import Stated, built_in, is_built_in, paper
from greedybounds.catalog.policies import load_policy, policy_name
from greedybounds.core.laws import DataRows
from greedybounds.core.policy import PolicyFactory
from greedybounds.engine.usercode import load_module
from greedybounds.results.base import Checked
from greedybounds.results.records import StudyResult, Subject

Item = TypeVar("Item", bound=Stated | Study | Checked | StudyResult)


def select(
    items: Sequence[Item],
    globs: Sequence[str],
    profile: str = "quick",
    hint: str = "see `greedybounds list`",
) -> list[Item]:
    """Return what the globs match. The quick profile has a slow item only if nothing else does."""
    if profile not in ("quick", "full"):
        raise ValueError(f"profile must be quick or full, got {profile!r}")
    chosen: set[str] = set()
    for glob in globs or ["*"]:
        found = [item for item in items if item.id == glob or fnmatchcase(item.id, glob)]
        if "/" not in glob:  # a built-in theorem is chosen by its folder, as in paper/*
            found = [i for i in found if not (isinstance(i, Theorem) and is_built_in(i))] or found
        if not found:
            close = get_close_matches(glob, [item.id for item in items])
            hint = f"did you mean {' or '.join(close)}?" if close else hint
            raise ValueError(f"unknown claim {glob!r}; {hint}")
        quick = [item for item in found if profile == "full" or not getattr(item, "slow", False)]
        chosen |= {item.id for item in quick or found}
    return [item for item in items if item.id in chosen]


def paper_claims(
    *globs: str, policy: PolicyFactory | str | None = None, profile: str = "quick"
) -> list[Stated]:
    """Return the paper's claims whose ids match, by default all of the profile's.

    Its theorems are chosen by a glob such as "paper/*".

    ``policy`` is a factory ``make(problem, rng)``, or a name that ``--policy`` takes. The claims
    then measure that policy, and pass on tight or holds; those that cannot apply are skipped.
    """
    chosen = select(built_in(globs), globs, profile)
    return retargeted(suited_to(policy, chosen, globs), policy=policy)


def offered(files: Sequence[str], globs: Sequence[str] = ("gallery/",)) -> list[Stated | Study]:
    """Return all that the files define or, with no files, all that is built in."""
    if files:
        return [*load_claims(files)]
    from greedybounds.bounds.studies import STUDIES  # it loads the paper, which is slow

    return [*built_in(globs), *STUDIES]


def resolved(
    given: Stated | str | Path | Iterable[Stated | str | Path],
    policy: PolicyFactory | str | None = None,
) -> list[Stated]:
    """Return the claims themselves, and the built-in ones that the globs among them match."""
    chosen: list[Stated] = []
    named = []
    for each in [given] if isinstance(given, Stated | str | Path) else given:
        item = str(each) if isinstance(each, Path) else each
        if not isinstance(item, Stated | str):
            raise ValueError(f"expected a Theorem, a Claim or a claim's id, got {item!r}")
        found = _named_by(item) if isinstance(item, str) else [item]
        chosen += [claim for claim in found if not any(claim is other for other in chosen)]
        named.append(item if isinstance(item, str) else item.id)
    return retargeted(suited_to(policy, distinct(chosen), named), policy=policy)


def _named_by(text: str) -> list[Stated]:
    return [*in_drafts([text])] or select(built_in([text]), [text])


def in_drafts(names: Sequence[str]) -> list[Marked]:
    """Return what is marked in the drafts, if those are what the names stand for."""
    references = list(filter(None, map(reference_in, dict.fromkeys(names))))
    if 0 < len(references) < len(set(names)):
        raise ValueError("drafts are checked alone, without the ids of other theorems")
    drafts = {path: read_draft(path) for path in dict.fromkeys(path for path, _ in references)}
    found = [each for path, label in references for each in marked_in(drafts[path], label)]
    counts = Counter(each.id for each in found)  # two drafts may use one label
    return [replace(e, id=f"{e.draft.path}#{e.id}") if counts[e.id] > 1 else e for e in found]


def suited_to(
    policy: PolicyFactory | str | None, items: Sequence[Item], named: Collection[str]
) -> list[Item]:
    """Leave out the built-in theorems about one algorithm, unless their ids are ``named``."""

    def is_left_out(item: Item) -> bool:
        if not (isinstance(item, Theorem) and is_built_in(item)) or item.id in named:
            return False
        return not is_for_any_policy(item)

    if policy is None:
        return list(items)
    return [item for item in items if not is_left_out(item)] or list(items)


def subject_of(claims: Sequence[Stated]) -> Subject | None:
    theorems = {claim.theorem if isinstance(claim, Slice) else claim.id for claim in claims}
    if not (theorems and all(str(id).startswith("paper/") for id in theorems)):
        return None
    is_the_papers = theorems <= {theorem.id for theorem in paper().THEOREMS}
    return Subject(citation=paper().CITATION) if is_the_papers else None


def with_policy_loaded(claim: Claim) -> Claim:
    """A slice's theorem may give its policy by name."""
    if isinstance(claim, Slice) and claim.played is None and claim.policy is not None:
        return replace(claim, played=load_policy(claim.policy))
    return claim


def retargeted(
    claims: Sequence[Item], *, policy: PolicyFactory | str | None = None, adversary: Any = None
) -> list[Item]:
    """Point what is about a bandit at another policy or adversary. The rest stays as it is."""
    if policy is None and adversary is None:
        return list(claims)
    if all(getattr(claim, "bandit", None) is None for claim in claims):
        raise ValueError(
            "a policy or an adversary applies to statements about a bandit, and not to these"
        )
    if adversary == ANY and any(isinstance(c, Slice) and c.bandit is not None for c in claims):
        raise ValueError(
            "adversary any is searched in a theorem, as in paper/*, and not in a claim"
        )
    fields: dict[str, Any] = {} if adversary is None else {"adversary": adversary}
    if isinstance(adversary, DataRows):
        fields = {"adversary": "zero", "contexts": adversary, "p": adversary.rows.shape[1]}
    elif adversary is not None:
        named_adversary(adversary)  # refuses an unknown name now
    own: dict[str, Any] = {}
    if policy is not None:
        own = {"played": load_policy(policy), "policy_name": policy_name(policy)}

    def pointed(claim: Any) -> Any:
        if getattr(claim, "bandit", None) is None:
            return claim
        # A better algorithm, or a milder adversary, must not fail.
        claim = replace(claim, expected=("tight", "holds"), finding="", **_skip(claim, fields))
        if isinstance(claim, Theorem):
            return replace(claim.at(**fields), policy=policy or claim.policy)
        at, why = partial(_changed, claim.at, fields), "" if fields else claim.why
        return replace(claim, at=at, retargeted=True, why=why, **own)

    return list(map(pointed, claims))


def _changed(at: Callable[[Any], Mapping[str, Any]], fields: dict[str, Any], x: Any) -> Any:
    values = {**at(x), **({"contexts": None} if fields else {}), **fields}
    if "p" in fields and "s" in values:
        values["s"] = min(values["s"], fields["p"])
    return values


def is_for_any_policy(claim: Stated) -> bool:
    """Tell whether it is a bound on regret or error, and no finding about one algorithm."""
    if isinstance(claim, Theorem) and (claim.measure is not None or claim.bandit is None):
        return False
    quantity = (
        claim.quantity
        if isinstance(claim, Slice)
        else domain_of(cast(Theorem, claim)).statement.quantity
    )
    is_special = isinstance(claim, Slice) and claim.policy is not None and is_built_in(claim)
    return suits_any_policy(quantity) and "violated" not in claim.expected and not is_special


def _skip(claim: Stated, fields: Mapping[str, Any]) -> dict[str, str]:
    if not isinstance(claim, Slice) or claim.retargeted:
        return {}
    if not is_for_any_policy(claim):
        return {"skip": "It is about one algorithm and setting, not a bound on regret or error."}
    if "p" in fields and claim.along not in (*TIME, "sigma", "k"):
        return {"skip": "It needs dimensions of its own, and a table fixes the dimension."}
    return {}


def load_claims(files: Sequence[str]) -> list[Stated]:
    """Return the theorems and claims at the top level of each file, alone or in lists."""
    claims: dict[int, Stated] = {}
    for file in files:
        found = [
            item
            for value in vars(load_module(file)).values()
            for item in (value if isinstance(value, list | tuple) else [value])
            if isinstance(item, Stated)
        ]
        if not found:
            raise ValueError(
                f"{file} defines no claim; assign a greedybounds.Theorem or Claim to a name in it"
            )
        claims |= {id(claim): claim for claim in found}
    return distinct(list(claims.values()))


def distinct(claims: list[Stated]) -> list[Stated]:
    for name, count in Counter(claim.id for claim in claims).items():
        if count > 1:
            raise ValueError(f"{count} claims have the id {name!r}; give each its own")
    return claims
