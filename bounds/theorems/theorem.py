"""A theorem: a bound in several variables, with the domain on which it is claimed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import signature
from numbers import Real
from pathlib import Path
from typing import Any

from greedybounds.bounds.bandit.description import WORST, Bandit
from greedybounds.bounds.bandit.experiment import (
    IMPLIED,
    QUANTITIES,
    BanditMeasure,
    searched_fields,
)
from greedybounds.bounds.bandit.run import RunMeasure
from greedybounds.bounds.bandit.structure import dimension_of
from greedybounds.bounds.drafts.statements import read_draft, reference_in
from greedybounds.bounds.language.claim import Claim, expected_verdicts, require_id
from greedybounds.bounds.language.domain import Domain, conditions_in
from greedybounds.bounds.language.formula import Formula
from greedybounds.bounds.language.instances import Box, read_spaces
from greedybounds.bounds.language.measure import Function, FunctionMeasure, Measure
from greedybounds.bounds.language.probability import Probability
from greedybounds.bounds.language.sides import POSITION, Sides
from greedybounds.bounds.language.spaces import Choices, Range, plain, read_variables
from greedybounds.bounds.language.statement import Statement
from greedybounds.bounds.language.trial import require_names
from greedybounds.bounds.notation.clauses import as_a_list
from greedybounds.bounds.notation.errors import unknown_name
from greedybounds.bounds.notation.problem import Problem, read_problem
from greedybounds.bounds.theorems.hypotheses import Fields, as_clauses, beside_a_measure
from greedybounds.bounds.theorems.slices import BANDIT_AXES, Slice, call, split
from greedybounds.bounds.verdict.rules import PASSES, Verdict
from greedybounds.core.adversaries import ADVERSARIES
from greedybounds.core.policy import PolicyFactory

_MOST_STEPS = 50


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Theorem:
    """``statement`` bounds the mean of ``measure(**variables, rng=rng)`` over a domain.

    In ``over``, a pair of ints is a range of whole numbers, a pair of floats a real range, a list a
    set of choices, and anything else a fixed value. ``given`` restricts the domain, and ``derived``
    names further variables; each is a formula, or a function of variables. ``forall``
    names arrays, each with its space, over which the worst case is searched at every setting.

    ``statement="draft.tex#label"`` takes the formula from a LaTeX file.

    With no measure and no bandit, both sides are formulas, and ``where`` gives the hypotheses as
    clauses such as ``x > 0``. It may also stand beside a measure, and beside the fields above.

    Both sides may be formulas of the keys of a dict that the measure returns. If those hold arrays,
    the statement is about every position t, from 1.

    For a bandit, give ``bandit`` and ``policy``. Its variables are T, p, s, k, sigma, kappa, w and
    the fields of a Bandit. It may also be a function of any variables. A measure takes ``run``.
    ``letters`` ties a paper's own letters to those names, as in ``{"d": "p", "R_T": "regret"}``.
    """

    id: str
    statement: str
    where: str | Sequence[str] = ()
    over: Mapping[str, Any] = field(default_factory=dict)
    forall: Mapping[str, Box] = field(default_factory=dict)
    measure: Callable[..., Any] | None = None
    bandit: Bandit | Callable[..., Bandit] | None = None
    policy: str | PolicyFactory | None = None
    given: str | Callable[..., bool] | Sequence[str | Callable[..., bool]] = ()
    derived: Mapping[str, str | Callable[..., Any]] = field(default_factory=dict)
    letters: Mapping[str, str] = field(default_factory=dict)
    quantile: float | None = None  # in place of the mean
    every_run: bool = False
    probability: str | float | None = None  # the share of runs in which it holds, as "1 - delta"
    steps: Sequence[str] = ()  # a proof: statements about the same measure, on the same domain
    limits: Mapping[str, str] = field(default_factory=dict)  # open ends: large, small or none
    effort: float = 1.0  # multiplies the runs
    expected: Verdict | Sequence[Verdict] = ()
    source: str = ""
    title: str = ""  # the statement in words
    finding: str = ""  # what the expected verdict teaches
    reconstructed: bool = False  # derived from the source's prose, and not copied from a theorem
    slow: bool = False  # the quick profile leaves it out
    location: str = ""  # FILE:LINE, if the statement comes from a draft

    def __post_init__(self) -> None:
        require_id(self.id)
        try:
            if (reference := reference_in(self.statement)) and reference[1]:
                self._take_from_a_draft(*reference)
            object.__setattr__(
                self, "expected", expected_verdicts(self.expected, ("tight", "holds"))
            )
            if self.quantile is not None and (self.every_run or not 0 < self.quantile < 1):
                raise ValueError("quantile must lie between 0 and 1, and not come with every_run")
            if self.probability is not None and (self.every_run or self.quantile):
                raise ValueError("probability does not go with quantile or every_run")
            if not isinstance(self.steps, list | tuple) or len(self.steps) > _MOST_STEPS:
                raise ValueError(f"steps must be a list of up to {_MOST_STEPS} statements")
            if not (isinstance(self.effort, Real) and 0.01 <= self.effort <= 1000):
                raise ValueError(f"effort must lie between 0.01 and 1000, got {self.effort!r}")
            for name in ("source", "title", "finding"):
                if not isinstance(text := getattr(self, name), str):
                    raise ValueError(f"{name} must be text, got {text!r}")
            for name in ("over", "derived", "limits"):
                object.__setattr__(self, name, tied(getattr(self, name), self.letters))
            if is_a_formula(self):
                problem_of(self)
                return
            domain = domain_of(self)
            is_about_a_mean = any(sides.statement.is_about_the_mean for sides in domain.proof)
            if is_about_a_mean and not compares_means(self):
                raise ValueError("the statement is about a mean, and not a quantile or every run")
            require_names(domain)
            if self.bandit is None or "w" not in domain.read:  # widths are slow, and can wait
                domain.validate()
        except (TypeError, ValueError) as error:
            raise ValueError(f"theorem {self.id}: {error}") from None

    def _take_from_a_draft(self, path: Path, label: str) -> None:
        written = read_draft(path).named(label)
        if written.problem:
            raise ValueError(f"{written.location}: {written.problem}")
        object.__setattr__(self, "statement", written.text)
        object.__setattr__(self, "location", written.location)
        if is_a_formula(self) and not self.where:
            object.__setattr__(self, "where", written.where)

    def at(self, **over: Any) -> "Theorem":
        """Return the same theorem with some variables fixed, or moved to other ranges."""
        over = {self.letters.get(name, name): value for name, value in over.items()}
        derived = {name: rule for name, rule in self.derived.items() if name not in over}
        chosen = {name: _chosen(value, self.over.get(name)) for name, value in over.items()}
        kept = dict(self.over)
        if self.bandit is not None and "p" in kept and (dim := dimension_of(over.get("norm"))):
            kept["p"] = dim
        return moved(self, over=kept | chosen, derived=derived)

    def slice(
        self,
        id: str,
        *,
        along: str,
        grid: Sequence[float],
        at: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] | None = None,
        quantity: str | None = None,
        **options: Any,
    ) -> Claim:
        """Return the claim that this bound makes along one axis, with the formula's exponent.

        ``along`` is a variable, which takes the values of ``grid``, and ``at`` fixes the others.
        Or ``at(x)`` gives them all, and ``along`` may be a formula. Factors of the bound that move
        with the axis are divided out. ``given`` is ignored, so a slice may leave the domain.
        A bandit's slice may measure another ``quantity``. The ``options`` are those of a Claim.
        """
        domain, along = domain_of(self), self.letters.get(along, along)
        statement, span = domain.statement, domain.variables.get(along)
        fixed = {
            name: variable.options[0]
            for name, variable in domain.variables.items()
            if isinstance(variable, Choices) and len(variable.options) == 1
        }

        def values(x: Any) -> Mapping[str, Any]:
            return fixed | dict(
                tied(at(x) if callable(at) else {**(at or {}), along: x}, self.letters)
            )

        try:
            if self.every_run or statement.is_always or domain.forall:
                raise ValueError("a slice is about a mean or a quantile, not every run or instance")
            if self.probability or not (domain.has_plain_bound and domain.sides.is_one_name):
                raise ValueError("a slice bounds one quantity by a formula of the variables")
            if self.bandit is not None and self.measure is not None:
                raise ValueError("a slice takes a measure or a bandit, and not both")
            if statement.up_to_logs:
                raise ValueError("a slice needs the bound's log factors to be written out")
            if not (callable(at) or along.isidentifier()):
                raise ValueError("along a formula, at must be a function that gives the variables")
            quantity = quantity or statement.quantity
            if self.bandit is not None and quantity not in QUANTITIES:
                raise unknown_name("quantity", quantity, QUANTITIES)
            shrinks = isinstance(span, Range) and span.direction < 0
            limit = options.get("limit", "small" if shrinks else "large")
            exponent, log_power, _ = split(
                statement, Formula(along, domain.known, self.letters), limit
            )
        except ValueError as error:
            raise ValueError(f"claim {id}: {error}") from None
        limits = [{"upper": "ceiling", "lower": "floor"}[side] for side in statement.sides]
        defaults: dict[str, Any] = {
            "side": {"<=": "at-most", ">=": "at-least", "~": "exactly"}[statement.relation],
            "limit": limit,
            "axis": along if self.bandit is None else BANDIT_AXES.get(along, along),
            "quantile": self.quantile,
            "source": self.source,
            "reconstructed": self.reconstructed,
            **dict.fromkeys([] if statement.has_constant else limits, 1.0),
        }
        return Slice(
            id=id,
            theorem=self.id,
            inequality=f"{quantity} {statement.relation} {statement.bound.text}",
            known=tuple(domain.known),
            letters=self.letters,
            quantity=quantity,
            along=along,
            grid=grid,
            at=values,
            exponent=exponent,
            log_power=log_power,
            rate=statement.bound,
            measure=call if self.bandit is None else QUANTITIES[quantity].measure,
            function=self.measure,
            bandit=self.bandit,
            derived=self.derived,
            policy=self.policy,
            **defaults | options,
        )

    def __str__(self) -> str:
        return self.id

    def __repr__(self) -> str:
        return f"<Theorem {self.id}: {self.statement}>"


def is_a_formula(theorem: Theorem) -> bool:
    """Tell whether its statement and its hypotheses are all there is to it."""
    return theorem.measure is None and theorem.bandit is None


def _fields(theorem: Theorem) -> Fields:
    given, forall = conditions_in(theorem.given), read_spaces(theorem.forall)
    return Fields(dict(theorem.over), forall, given, dict(theorem.derived))


def problem_of(theorem: Theorem, statement: str = "", clauses: Sequence[str] = ()) -> Problem:
    """Read a theorem that has no measure, or another statement on its domain."""
    for name in ("policy", "quantile", "every_run", "probability", "letters", "limits"):
        if getattr(theorem, name):
            raise ValueError(f"{name} needs a measure or a bandit")
    where = [*as_a_list(theorem.where), *as_clauses(_fields(theorem)), *clauses]
    steps, is_from_a_draft = () if statement else theorem.steps, bool(theorem.location)
    try:
        return read_problem(statement or theorem.statement, where, steps, is_from_a_draft)
    except ValueError as error:
        if theorem.where or "is not declared" not in str(error):
            raise
        raise ValueError(f"{error}. If it is measured, give either a measure or a bandit") from None


def compares_means(theorem: Theorem) -> bool:
    return not (theorem.every_run or theorem.quantile or theorem.probability)


def tied(named: Mapping[str, Any], letters: Mapping[str, str]) -> Mapping[str, Any]:
    """Return it with each of a paper's letters replaced by the name that it is tied to."""
    if not isinstance(letters, Mapping) or not all(
        isinstance(name, str) and name.isidentifier() for name in letters.values()
    ):
        raise ValueError('letters must be a dict from letters to names, such as {"d": "p"}')
    for name in letters.values():
        if letters.get(name, name) != name:
            raise ValueError(
                f"{name} is both a letter and what a letter is tied to; rename the letter"
            )
    if not (letters and isinstance(named, Mapping)):
        return named
    found = {letters.get(name, name): value for name, value in named.items()}
    if len(found) < len(named):
        raise ValueError("a variable is given twice, by its letter and by its name")
    return found


def moved(theorem: Theorem, **changes: Any) -> Theorem:
    """Return it on another domain. What was expected on the old one says nothing about that."""
    found = replace(theorem, **changes)
    read = problem_of if is_a_formula(theorem) else domain_of
    if str(read(found)) == str(read(theorem)):
        return found
    expected: list[Any] = [*PASSES, "violated"] if "violated" in theorem.expected else [*PASSES]
    return replace(found, expected=expected, finding="")


def validate(theorem: Theorem) -> None:
    try:
        domain_of(theorem).validate()
    except ValueError as error:
        raise ValueError(f"theorem {theorem.id}: {error}") from None


def _chosen(value: Any, before: Any) -> Any:
    """Let a name, as a report shows it, stand for the choice that has it."""
    options = {
        plain(option): option for option in (before if isinstance(before, list) else [before])
    }
    if isinstance(value, list):
        return [options.get(each, each) if isinstance(each, str) else each for each in value]
    found = options.get(value, value) if isinstance(value, str) else value
    is_choice = found is not value and isinstance(before, list) and isinstance(found, tuple | list)
    return [found] if is_choice else found  # alone, a pair would be read as a range


def domain_of(
    theorem: Theorem, load_policy: Callable[[Any], PolicyFactory] | None = None
) -> Domain:
    """Policies have names only in the tool, which passes the function that finds them."""
    if is_a_formula(theorem):
        raise ValueError("give either a measure or a bandit")
    if theorem.policy is not None and theorem.bandit is None:
        raise ValueError("a policy needs a bandit to play")
    implied = list(IMPLIED if theorem.bandit is not None else ())
    fields = _fields(theorem)
    over, forall, given, derived = (
        beside_a_measure(theorem.where, fields, implied) if theorem.where else fields
    )
    if isinstance(theorem.bandit, Bandit) and theorem.bandit.adversary == WORST:
        over = {"adversary": WORST, **over}
    if (
        theorem.bandit is not None
        and isinstance(name := over.get("adversary"), str)
        and name == WORST
    ):
        over = {**over, "adversary": list(ADVERSARIES)}
    variables = read_variables(over, theorem.limits)
    known = [*variables, *derived, *implied]
    is_random = not callable(theorem.measure) or "rng" in signature(theorem.measure).parameters
    statement, *steps = (
        Statement(text, known, theorem.letters, of_means=is_random and compares_means(theorem))
        for text in (theorem.statement, *theorem.steps)
    )
    measured = [name for each in (statement, *steps) for name in Sides(each, known).in_order]
    declared = list(dict.fromkeys(measured)), [*variables, *forall], derived
    measure: Measure
    if theorem.bandit is None:
        assert theorem.measure is not None
        measure = FunctionMeasure(theorem.measure, *declared)
    else:
        policy = (load_policy or (lambda given: given))(theorem.policy or "episodic")
        kind = BanditMeasure if theorem.measure is None else partial(RunMeasure, theorem.measure)
        measure = kind(theorem.bandit, policy, *declared)
        if callable(theorem.bandit):  # it is made at each setting, before there is an instance
            Function(theorem.bandit, [*variables, *derived], "bandit")
    rules = given, derived
    domain = Domain(statement, variables, *rules, measure, forall, theorem.letters, steps)
    if isinstance(measure, BanditMeasure) and (searched := searched_fields(measure, domain)):
        if forall:
            raise ValueError(f"{min(searched)} any cannot be combined with forall")
        measure.search(searched)
        domain = Domain(
            statement, variables, *rules, measure, measure.spaces, theorem.letters, steps
        )
    reserved = {name for sides in domain.proof for name in sides.statement.constants}
    reserved |= {POSITION for sides in domain.proof if sides.has_position}
    getattr(measure, "own", measure).reserve(reserved)
    read = domain.read
    if theorem.probability is not None:
        formula = Formula(str(theorem.probability), known, theorem.letters)
        formula.require_known(known)
        if not (formula.names or 0 < formula({}) < 1):
            raise ValueError("a probability must lie between 0 and 1; for 1, use every_run")
        domain.probability = Probability(formula, measure.most_plain_runs * theorem.effort)
        read |= formula.names
    if isinstance(measure, FunctionMeasure) and measure.function.names & forall.keys():
        read = read.union(forall)  # it may ignore some of the arrays, but not all
    measure.require_known({*variables, *forall} - read)
    return domain
