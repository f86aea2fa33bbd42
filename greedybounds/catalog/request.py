"""What ``greedybounds check`` is asked for, and the commands that ask for a part of it again."""

import glob
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from greedybounds.bounds.bandit.description import COUNTS, Bandit
from greedybounds.bounds.bandit.experiment import FIELDS, QUANTITIES, SYMBOLS
from greedybounds.bounds.drafts.statements import reference_in
from greedybounds.bounds.labels import label
from greedybounds.bounds.language.domain import conditions_in
from greedybounds.bounds.language.spaces import plain
from greedybounds.bounds.language.study import Study
from greedybounds.bounds.notation.clauses import as_a_list
from greedybounds.bounds.theorems.marked import Marked
from greedybounds.bounds.theorems.theorem import Theorem, moved, tied
from greedybounds.catalog.bandits import Tell, bandit_fields, load_part
from greedybounds.catalog.built_in import Stated
from greedybounds.catalog.claims import in_drafts, offered, retargeted, select, suited_to
from greedybounds.results.paths import with_relative_paths

TYPED = "theorem"  # the id of one that is typed on the command line
_PARTS = ("adversary", "contexts", "noise_law")
_EXAMPLES = {
    "--over": "T=256..8192, sigma=0.1 or adversary=zero,bisect",
    "--derived": "warm_start=2*p",
    "--letters": "d=p,K=k,R_T=regret",
    "--limits": "sigma=small,k=none",
}
_WORDS = {"True": True, "False": False}


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options that decide the figures, besides the seed."""

    globs: list[str]
    profile: str
    claim_files: list[str]
    policy: str | None
    theorem: str | None
    over: list[str]
    given: list[str]
    derived: list[str]
    where: list[str] = field(default_factory=list)
    repair: bool = False
    changes: dict[str, Any] = field(default_factory=dict)  # to a theorem's other fields
    bandit: dict[str, Any] = field(default_factory=dict)  # the fields of a Bandit that were set

    def assigned(self, texts: list[str], flag: str) -> dict[str, str]:
        """Return the text that is given for each variable, by its name and not by a letter."""
        return dict(tied(_distinct(texts, flag), self.changes.get("letters", {})))

    def command(self, id: str, seed: int, at: Mapping[str, Any] | None = None) -> str:
        """Return the command that repeats one result, or measures one setting of a theorem."""
        over = self.assigned(self.over, "--over")
        for name, value in (at or {}).items():  # a choice from a file is shown by its own name
            from_files = (
                word for word in over.get(name, "").split(",") if word.endswith(f":{value}")
            )
            over[name] = next(from_files, value)
        options = [("seed", seed), ("profile", self.profile if self.profile != "quick" else None)]
        options += [("claims", file) for file in self.claim_files] + [("policy", self.policy)]
        options += self.bandit.items()
        for name, value in self.changes.items():
            is_pairs = isinstance(value, dict)
            options.append((name, ",".join(map("=".join, value.items())) if is_pairs else value))
        if self.repair and at is None:
            options.append(("repair", True))
        options += [("where", text) for text in self.where]
        options += [("derived", text) for text in self.derived]
        options += [("given", text) for text in self.given]
        options += [("over", f"{name}={value}") for name, value in over.items()]
        pattern = re.sub("^-", "[-]", glob.escape(id))  # which cannot be taken for an option
        if any(map(reference_in, self.globs)):
            pattern = with_relative_paths(id)
        chosen = ["--theorem", self.theorem] if self.theorem else [pattern]
        words = ["greedybounds", "check", *chosen]
        for name, value in options:
            flag = "--" + name.replace("_", "-")
            if value is True:
                words.append(flag)
            elif value is not None:
                words += [flag, with_relative_paths(str(value))]
        return shlex.join(words)


def requested(request: Request, tell: Tell) -> tuple[list[Stated | Study], list[str]]:
    """Return what is to be checked, and the names of what was loaded from files for it."""
    if request.theorem is None and (marked := in_drafts(request.globs)):
        return _as_asked(marked, request), []
    items = [] if request.theorem is not None else offered(request.claim_files, request.globs)
    texts = request.assigned(request.over, "--over")
    declared = _declared_choices(items, request) if items and texts else set()
    over = {
        name: text if (name, text) in declared else _values(name, text, tell)
        for name, text in texts.items()
    }
    derived = request.assigned(request.derived, "--derived")
    fields = bandit_fields(request.bandit, tell)
    loaded = [label(value) for value in (*fields.values(), *over.values())]
    if request.theorem is not None:
        if request.globs or request.claim_files:
            raise ValueError("--theorem is checked alone, without ids or --claims")
        theorem = Theorem(
            id=TYPED,
            statement=request.theorem,
            where=request.where,
            over=over,
            bandit=Bandit(**fields) if _is_about_a_bandit(request) else None,
            policy=request.policy,
            given=request.given,
            derived=derived,
            **request.changes,
        )
        return [theorem], loaded

    adversary = load_part(request.bandit.get("adversary"), lambda note: None)
    items = select(items, request.globs, request.profile)
    if request.policy or adversary:
        items = _for_another_player(items, request, tell)
    items = retargeted(items, policy=request.policy, adversary=adversary)
    others = {name: fields[name] for name in request.bandit if name != "adversary"}
    if not (over or derived or others or request.given or request.where or request.changes):
        return items, loaded
    if not any(isinstance(item, Theorem) for item in items):
        raise ValueError(
            "--over, --given and a bandit's options apply to theorems, and none was chosen"
        )
    symbols = {name: symbol for symbol, name in SYMBOLS.items()}
    over = {symbols.get(name, name): value for name, value in others.items()} | over

    def changed(theorem: Theorem) -> Theorem:
        if others and theorem.bandit is None:
            raise ValueError(
                f"theorem {theorem.id} is not about a bandit, so it takes no --{min(others)}"
            )
        given = [*conditions_in(theorem.given), *request.given]
        kept = {name: value for name, value in theorem.over.items() if name not in derived}
        rules = {**theorem.derived, **derived}
        changes = request.changes | {
            "limits": {**theorem.limits, **request.changes.get("limits", {})}
        }
        if request.where:
            changes["where"] = [*as_a_list(theorem.where), *request.where]
        if changes.keys() & {"quantile", "every_run"}:  # they take the place of its own
            changes.setdefault("probability", None)
        return moved(theorem, given=given, derived=rules, over=kept, **changes).at(**over)

    return [changed(item) if isinstance(item, Theorem) else item for item in items], loaded


def _as_asked(marked: list[Marked], request: Request) -> list[Stated | Study]:
    of_a_domain = request.over or request.given or request.derived or request.where
    of_a_measure = request.claim_files or request.policy or request.bandit
    if of_a_domain or of_a_measure or request.changes.keys() - {"effort"}:
        raise ValueError("a draft's hypotheses go in its marks, and only --effort changes a check")
    return [replace(each, **request.changes) if request.changes else each for each in marked]


def _is_about_a_bandit(request: Request) -> bool:
    """With --where, it is so only if it has a bandit's option, or names what a bandit measures."""
    words = set(re.findall(r"[A-Za-z]\w*", (request.theorem or "").replace("\\_", "_")))
    declared = set(re.findall(r"[A-Za-z]\w*", " ".join(request.where)))
    has_options = request.policy or request.bandit or request.changes.keys() - {"effort"}
    if has_options or (words - declared) & QUANTITIES.keys():
        return True
    return not request.where and bool(request.over or "\\" not in (request.theorem or ""))


def _declared_choices(items: list[Stated | Study], request: Request) -> set[tuple[str, Any]]:
    """Such a choice is meant as it is, even if it looks like a number or a range."""
    found = set()
    for item in select(items, request.globs, request.profile):
        if isinstance(item, Theorem):
            for name, given in item.over.items():
                if isinstance(given, list):
                    found |= {(name, plain(option)) for option in given}
    return found


def _for_another_player(
    items: list[Stated | Study], request: Request, tell: Tell
) -> list[Stated | Study]:
    """Leave out, and name, what does not apply to another policy or adversary."""
    stated: list[Stated | Study] = [item for item in items if not isinstance(item, Study)]
    kept = suited_to(request.policy, stated, request.globs)
    kept_ids = {item.id for item in kept}
    if skipped := [item.id for item in items if item.id not in kept_ids]:
        tell(f"Skipped, as they are about one algorithm or setting: {', '.join(skipped)}.")
    return kept


def _assignment(text: str, flag: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name.isidentifier() and equals and value):
        raise ValueError(f"cannot read {flag} {text!r}; write it like {_EXAMPLES[flag]}")
    return name, value


def read_pairs(text: str | None, flag: str) -> dict[str, str] | None:
    return _distinct(text.split(","), flag) if text else None


def _distinct(texts: list[str], flag: str) -> dict[str, str]:
    found = dict(_assignment(text, flag) for text in texts)
    if len(found) < len(texts):
        raise ValueError(f"{flag} names a variable twice")
    return found


def _values(name: str, text: str, tell: Tell) -> Any:
    """Read LOW..HIGH as a range, A,B,C as choices, and anything else as a fixed value."""
    is_count = FIELDS.get(name) in COUNTS

    def value(word: str) -> Any:
        if re.fullmatch(r"[-+]?\d+", word):
            return int(word)
        try:
            number = float(word)
        except ValueError:
            return load_part(word, tell) if name in _PARTS else _WORDS.get(word, word)
        return int(number) if is_count and number.is_integer() else number  # as in T=1e4

    if ".." in text and ":" not in text:
        ends = tuple(value(end.strip()) for end in text.split("..", 1))
        if any(isinstance(end, str) for end in ends):
            raise ValueError(f"cannot read the range {name}={text}; write it like 256..8192")
        return tuple(map(float, ends)) if name in ("sigma", "kappa") else ends
    choices = [value(word.strip()) for word in text.split(",")]
    return choices if len(choices) > 1 else choices[0]
