"""The top of a report: its question, and the answers that the verdicts give."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from greedybounds.report import wording
from greedybounds.results.base import Checked
from greedybounds.results.records import Difference, Report, Result
from greedybounds.results.theorems import TheoremResult

Tone = Literal["good", "bad", "open"]
CAVEAT = "A verdict is evidence on a stated range, not a proof."
A_PASS = "A pass means only that no counterexample was found."
SURVIVED = "no counterexample was found on the stated ranges"
_MOST_NAMES = 10
_PROOFS = {"paper/single-regret": "paper/proof"}  # each shares its theorem's row
_LEMMAS = {"paper/warm-start": "paper/margin"}  # and so does each of these
CONTROLS = "These claims are wrong on purpose, to show that the checker can fail:"
OVERVIEW_KEY = (
    "Mark and bar: the slope and its interval; an arrow is off the scale. Wide strip: the claimed "
    "band. Thin strip: the forbidden side. * Violated as expected. ! Not as expected."
)
PROFILES_KEY = (
    "Each plot shows the worst ratio found at each value of one variable, measured again on fresh "
    "runs, with 95% intervals. The ratio is measured / bound, or its inverse for a lower bound, so "
    "higher is worse. Hollow points lie beyond the stated range. The grey line is the fitted slope."
)
THEOREMS_KEY = (
    "C is the measured value over the bound at the worst setting found, with its 95% interval. "
    "Tight: that ratio stays level as the variable moves. A slice is one path through the ranges."
)
PAPER_KEY = (
    "T: rounds. Tₑ or n: the rounds of one episode. k: arms. p: dimension. σ: the perturbation. "
    "κ: the reward noise. w(A): the Gaussian width, a measure of the structure of θ*. δ: the "
    "chance of failure. RE(Z): the restricted eigenvalue of the chosen contexts. Reg(T): regret "
    "after the warm start, of T₀ rounds. C: a constant, given at the worst setting found, with "
    "its 95% interval. Each plot shows how close the worst case comes to the bound, on log axes: "
    "a line that keeps rising breaks it."
)
GLOSSARY = {
    "tight": "The claim passes, and the slope is the claimed exponent to within its tolerance.",
    "holds": "The slope's interval stays off the forbidden side, and so do most of the simple "
    "rates that fit the points.",
    "violated": "The slope and the rates that fit are on the forbidden side, and measured / "
    "predicted has passed the claim's ceiling or floor, if it has one.",
    "inconclusive": "None of those; the claim says what would settle it.",
    "intervals": "Each slope's interval states its level, which is higher if runs were added in "
    "stages. The bars on single points are 95% intervals.",
    "reconstructed": "The statement was rebuilt from the paper's prose, so the exact theorem may "
    "differ.",
}


class Answer(NamedTuple):
    question: str
    words: str
    tone: Tone
    says_survived: bool = False  # whether the words say that no counterexample was found


def _judged(report: Report) -> list[Checked]:
    return [r for r in report.checked if r.verdict != "skipped" and not wording.claims_nothing(r)]


def _is_control(result: Checked) -> bool:
    return isinstance(result, Result) and result.control


def _any_theorem(results: Sequence[Checked]) -> bool:
    return any(isinstance(result, TheoremResult) for result in results)


def _answer(question: str, results: Sequence[Checked]) -> Answer:
    verdicts = {result.verdict for result in results}
    if not verdicts:
        return Answer(question, "Not checked", "open")
    if any(result.verdict == "violated" and not result.passed for result in results):
        return Answer(question, "No", "bad")
    if not all(result.passed for result in results):
        return Answer(question, "Not settled", "open")
    if "violated" in verdicts:
        return Answer(question, "No" if len(verdicts) == 1 else "In part", "open")
    if _any_theorem(results):  # A search that finds nothing does not make a theorem true.
        return Answer(question, f"As far as tested: {SURVIVED}", "good", says_survived=True)
    return Answer(question, "Yes, and tight" if verdicts == {"tight"} else "Yes", "good")


class Group(NamedTuple):
    """A theorem, if it was searched, and its slices."""

    id: str
    theorem: TheoremResult | None
    slices: list[Result]

    @property
    def results(self) -> list[Result | TheoremResult]:
        return [self.theorem, *self.slices] if self.theorem else [*self.slices]

    @property
    def formula(self) -> str:
        if self.theorem is not None:
            return self.theorem.formula
        return Counter(result.formula for result in self.slices).most_common(1)[0][0]

    @property
    def outcome(self) -> str:
        return self.theorem.verdict if self.theorem else "not searched"


class Row(NamedTuple):
    """A theorem on the first screen, with the paper's other forms of it."""

    main: Group
    as_read: Group | None = None  # without the condition that it needs
    searched: Group | None = None  # against a searched adversary and theta*
    proof: Group | None = None
    tail: Group | None = None  # down to a small chance of failure
    mean: Group | None = None  # for the mean, which the paper does not claim
    lemma: Group | None = None

    @property
    def doubts(self) -> list[Checked]:
        """The results that speak against the theorem. Violations of other formulas are ignored."""
        return [
            result
            for group in filter(None, self)
            for result in group.results
            if wording.is_unexpected(result)
            or (
                group is not self.as_read
                and group is not self.mean
                and (result.verdict, result.formula) == ("violated", group.formula)
                and not _is_control(result)
            )
        ]

    @property
    def is_violated(self) -> bool:
        return "violated" in (self.main.outcome, self.searched and self.searched.outcome)

    @property
    def answer(self) -> tuple[str, Tone]:
        main = self.main.outcome
        if self.is_violated:
            return "violated", "bad"
        if any(result.verdict == "violated" for result in self.doubts):
            return "violated in part", "bad"
        if main in ("not searched", "skipped"):
            return "not searched", "open"
        if self.doubts or main not in ("tight", "holds"):
            return "not settled", "open"
        if self.as_read and any(r.verdict == "violated" for r in self.as_read.results):
            return "survived only with a condition", "open"
        return "survived", "good"


def groups(report: Report) -> list[Group]:
    theorems = {result.id: result for result in report.theorems}
    ids = dict.fromkeys([*theorems, *(result.theorem for result in report.claims)])
    return [
        Group(id, theorems.get(id), [result for result in report.claims if result.theorem == id])
        for id in ids
        if id
    ]


def rows(report: Report) -> list[Row]:
    """Give each theorem a row, which the paper's other forms of it, such as NAME-any, share."""
    by_id = {group.id: group for group in groups(report)}
    found = [
        Row(
            group,
            by_id.get(f"{id}-as-read"),
            by_id.get(f"{id}-any"),
            by_id.get(_PROOFS.get(id, "")),
            by_id.get(f"{id}-tail"),
            by_id.get(f"{id}-mean"),
            by_id.get(_LEMMAS.get(id, "")),
        )
        if wording.is_papers(id)
        else Row(group)
        for id, group in by_id.items()
    ]
    shared = {group.id for row in found for group in row[1:] if group}
    return [row for row in found if row.main.id not in shared]


def _papers_answer(report: Report, checked: Sequence[Checked]) -> Answer:
    """Count what the reader sees first: the rows if theorems were searched, else the slices."""
    answer = _answer("Does the paper hold?", checked)
    violated = sum(result.verdict == "violated" for result in checked)
    counted = f"the {wording.counted(len(checked), 'statement')} checked"
    if answer.tone == "good" and not _any_theorem(checked):
        return answer._replace(words=f"Yes, in {counted}")
    is_open = answer.tone == "open" and not all(result.passed for result in checked)
    if not violated or (is_open and not report.theorems):
        return answer
    opening = "In part" if any(r.verdict in ("tight", "holds") for r in checked) else "No"
    tally = f"{violated} of {counted} {'is' if violated == 1 else 'are'} violated"
    if report.theorems:
        shown = rows(report)
        counts = Counter(row.answer[0] for row in shown)
        if all(row.is_violated for row in shown):
            opening = "No"
        tally = f"of {wording.counted(counts.total(), 'claim')} checked, "
        tally += ", ".join(f"{count} {words}" for words, count in sorted(counts.items()))
        if all(row.answer[1] == "good" for row in shown):
            tally += "; a statement beside them is violated"
    return answer._replace(words=f"{answer.words if is_open else opening}: {tally}")


def overall(report: Report) -> Answer:
    """Answer from every result. One that is violated counts, even if that was expected."""
    checked = [result for result in _judged(report) if not _is_control(result)]
    if report.policy is not None and (report.claims or report.subject is not None):
        return _answer(f"Does {report.policy} meet the bounds?", checked)
    if report.subject is not None:
        return _papers_answer(report, checked)
    if report.drafts:
        return _answer("Do the marked formulas hold?", checked)
    if report.theorems and not report.claims:
        several = len(report.theorems) > 1
        return _answer("Do the theorems hold?" if several else "Does the theorem hold?", checked)
    is_claimed = checked or any(result.exponent is not None for result in report.claims)
    if not is_claimed and (report.claims or report.fits):
        return Answer("Fitted rates.", "Nothing was claimed", "open")
    return _answer("Do the claims hold?", checked)


def extent(theorems: Sequence[TheoremResult], headline: Answer | None = None) -> str:
    """Say how far the passes go, unless the headline has, and what was not varied for them."""
    passes = list(filter(wording.survives, theorems))
    sentences = []
    if passes and not (headline and headline.says_survived):
        which = "Where a theorem survived" if len(theorems) > 1 else "For the theorem"
        sentences.append(f"{which}, {SURVIVED}.")
    # An older report lists nothing, so an empty list does not mean that everything was varied.
    counts = Counter(name for result in passes for name in result.held_fixed)
    if names := ", ".join(name for name, _ in counts.most_common(_MOST_NAMES)):
        if len(counts) > _MOST_NAMES:
            names += f" and {len(counts) - _MOST_NAMES} more"
        sentences.append(
            "Each theorem's own section says what its search held fixed."
            if len(theorems) > 1
            else f"The search held these fixed, at the values below: {names}."
        )
    return " ".join(sentences)


def adversaries(report: Report) -> str:
    """Say so if a claim of the paper met only the adversaries that are written out."""
    claims = [row for row in rows(report) if wording.name_in_a_row(row.main.theorem)]
    if all(row.searched for row in claims):
        return ""
    return "Unless its row says otherwise, a claim was tried only against built-in adversaries."


def score(report: Report) -> str:
    """Count the verdicts, and those that were as expected. Controls are counted apart."""
    checked = [result for result in _judged(report) if not _is_control(result)]
    controls = [result for result in _judged(report) if _is_control(result)]
    kinds = {"statement" if report.theorems else "claim": checked, "control": controls}
    return " ".join(
        f"{sum(r.passed for r in results)} of {wording.counted(len(results), noun)} came out as "
        f"expected ({wording.tally(results)})."
        for noun, results in kinds.items()
        if results
    )


def provenance(report: Report) -> str:
    facts = {"profile": report.profile, "seed": report.seed, "policy": report.policy}
    facts |= {"commit": report.commit, "reused runs": report.reused_runs or None, **report.versions}
    return ", ".join(f"{name} {value}" for name, value in facts.items() if value is not None)


def findings(report: Report) -> dict[str, list[Checked]]:
    """Return each finding, with the results that show it."""
    found: dict[str, list[Checked]] = {}
    for result in filter(wording.is_finding, report.checked):
        text = result.finding or f"Violated, as expected: {result.statement or result.id}"
        found.setdefault(text, []).append(result)
    return found


def comparison(differences: Sequence[Difference]) -> Answer:
    counts: Counter[str] = Counter(found.change for found in differences)
    gravest_first = ("worse", "missing", "incomparable", "better", "new", "same")
    tally = ", ".join(f"{counts[change]} {change}" for change in gravest_first if counts[change])
    question = "Did anything get worse?"
    if counts["worse"]:
        return Answer(question, f"Yes: {tally}", "bad")
    if not all(found.passed for found in differences) or counts.keys() <= {"new"}:
        return Answer(question, f"Not settled: {tally or 'nothing was compared'}", "open")
    return Answer(question, f"No, not beyond noise: {tally}", "good")


def short_answers(report: Report) -> list[tuple[str, str, str]]:
    """Return the name and the answer of each of the paper's claims, and what qualifies it."""
    found = []
    for row in rows(report):
        result, remarks = row.main.theorem, []
        if result and row.as_read and row.as_read.outcome == "violated":
            remarks.append(f"Condition: {wording.condition(result)}")
        if row.mean and row.mean.outcome == "violated":
            remarks.append("It is violated for the mean.")
        found.append(
            (wording.name_in_a_row(result) or row.main.id, row.answer[0], " ".join(remarks))
        )
    return found
