"""The words and numbers that describe a result, shared by every kind of output."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from greedybounds.analysis.conclusions import how_often
from greedybounds.bounds.language.sides import POSITION
from greedybounds.bounds.statistics.band import axis_symbol, rate_text
from greedybounds.bounds.statistics.slopes import Interval
from greedybounds.report.instances import instance_facts
from greedybounds.results.base import Checked, Measured, Profile, setting_text
from greedybounds.results.records import DraftCount, Fit, Result
from greedybounds.results.theorems import Repair, TheoremResult

SYMBOLS: dict[str, str] = {
    "tight": "●",
    "holds": "■",
    "violated": "✖",
    "inconclusive": "◆",
    "error": "!",
    "skipped": "–",
}
CHANGES_KEY = (
    "level: new against old, pooled over the grid. "
    "detectable: the smallest change that would be seen 9 times in 10."
)
_FORMS = ("-as-read", "-any", "-tail", "-mean")  # the endings of a claim's other forms
# The paper's symbols for the names in its theorems' TeX.
_PAPER_SYMBOLS = {
    "rounds_to_positive_re": r"t_{\min}",
    "eigenvalue": r"\lambda_{\min}(Z^\top Z / T_e)",
    "restricted_eigenvalue": r"\mathrm{RE}(Z)",
    "error": r"\Vert \hat{\theta} - \theta^* \Vert_2",
    "regret_after_warm_start": r"\mathrm{Reg}(T)",
    "episode_regret": r"\mathrm{Reg}(e + 1)",
    "needed_warm_start": "T_0",
    "warm_start": r"t_{\min}",  # only the bound for Algorithm 1 names it
    "w": "w(A)",
    "n": "T_e",
}
# Line breaks, terminal escapes, marks that reorder text, and whatever XML or UTF-8 forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def shortened(text: str, most: int) -> str:
    """Cut the middle out of a long label, as similar ones tend to differ at an end."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def number(value: float, digits: int = 4) -> str:
    if 10**digits <= abs(value) < 1e7:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*(?=\d)", r"e\1", f"{value:.{digits}g}")


def ends(interval: Interval | None) -> tuple[float | None, float | None]:
    return interval or (None, None)


def with_interval(value: float | None, interval: Interval | None, spec: str = "z.3f") -> str:
    if value is None:
        return ""
    bounds = f" [{interval[0]:{spec}}, {interval[1]:{spec}}]" if interval else ""
    return f"{value:{spec}}{bounds}"


def claimed(result: Result) -> str:
    """Say which slopes the claim allows. "At most" a rate in small x is "at least" a slope."""
    if result.exponent is None:
        return ""
    shrinks = result.limit == "small" and result.side != "exactly"
    return f"{_rate(result)} as {axis_symbol(result.axis)} -> 0" if shrinks else _rate(result)


def _rate(result: Result) -> str:
    rate = rate_text(result.exponent or 0.0, result.log_power, result.limit, result.axis)
    return f"{result.side.replace('-', ' ')} {rate}"


def is_finding(result: Result | TheoremResult) -> bool:
    """Whether it teaches something about the paper, which a user's policy cannot."""
    if isinstance(result, TheoremResult):  # pointing it at another policy clears its finding
        return bool(result.finding) and result.passed
    teaches = bool(result.finding) or result.verdict == "violated"
    return teaches and result.passed and result.policy is None and not result.control


def is_known_mistake(result: TheoremResult) -> bool:
    return result.file.startswith("bounds/gallery/") and result.expected == ["violated"]


def claims_nothing(result: Checked) -> bool:
    return isinstance(result, Result) and result.exponent is None and result.verdict != "error"


def is_unexpected(result: Checked) -> bool:
    return not (result.passed or result.verdict == "skipped" or claims_nothing(result))


def verdict(result: Checked) -> str:
    """Give the verdict, and say how to take one that does not speak for itself."""
    if claims_nothing(result):
        return ""
    if isinstance(result, TheoremResult) and survives(result) and (flaw := flawed_step(result)):
        return f"{result.verdict}, but {flaw}"
    if is_unexpected(result):
        is_usual = result.expected in ([], ["tight", "holds"])
        wanted = "" if is_usual else f", which was {' or '.join(result.expected)}"
        return f"{result.verdict} (NOT AS EXPECTED{wanted})"
    if result.verdict != "violated":
        return result.verdict
    if isinstance(result, Result) and (result.control or is_finding(result)):
        return f"violated (as expected: a {'control' if result.control else 'finding'})"
    return "violated (as expected)"


def tally(results: Iterable[Checked]) -> str:
    counts: Counter[str] = Counter(result.verdict for result in results)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in SYMBOLS if counts[outcome])


def tally_of_slices(slices: Sequence[Result]) -> str:
    """A control that fails as it should says nothing against the theorem."""
    controls = [result for result in slices if result.control and result.passed]
    others = tally(result for result in slices if result not in controls)
    count = counted(len(controls), "control") if controls else ""
    return ", ".join(filter(None, [others, count]))


def statistic(result: Checked) -> str:
    if result.quantile is None:
        return "mean"
    return "median" if result.quantile == 0.5 else f"{result.quantile:g} quantile"


def facts(result: Result) -> dict[str, str]:
    """Describe a result for a page, under headings; those with nothing to say are left out."""
    level = f"{100 * result.confidence:.3g}% interval"
    measured = with_interval(result.slope, result.interval)
    if measured and result.interval:
        measured += f" ({level})"
    if measured and result.last_half_slope is not None:
        half = with_interval(result.last_half_slope, result.last_half_interval)
        measured += f"; on the last half, {half}"
    lesson = result.finding if result.passed else ""
    notes = result.notes
    if result.slope is None and not verdict(result):  # no other heading gives the reason
        notes = [result.reason, *notes]
    found = {
        "Claimed": _allowed(result),
        "Slope": measured,
        "Verdict": verdict(result) and f"{verdict(result)}. {result.reason}".strip(),
        "Notes": " ".join(notes),
        "Finding": is_finding(result) and lesson,
        "Control": result.control
        and f"Wrong on purpose, to show that the checker can fail. {lesson}".strip(),
        "Divided out": result.divided_by and f"{result.divided_by}, before the fit",
        "Policy": result.policy,
        "Setting": result.setting,
        "Why": result.why,
        "Source": _source(result),
    }
    return {heading: text for heading, text in found.items() if text}


def _source(result: Result | TheoremResult) -> str:
    if not result.reconstructed:
        return result.source
    return f"{result.source}; reconstructed" if result.source else "reconstructed"


def _allowed(result: Result) -> str:
    if result.exponent is None:
        return ""
    toward = "grows" if result.limit == "large" else "shrinks"
    text = f"{_rate(result)} (tolerance {result.tolerance:g}), as {result.axis} {toward}"
    if result.points:
        grid = [point.x for point in result.points]
        text += f"; measured from {number(min(grid))} to {number(max(grid))}"
    return text


def survives(result: TheoremResult) -> bool:
    return result.verdict in ("tight", "holds")


def flawed_step(result: TheoremResult) -> str:
    if result.failed_step:
        return f"step {result.failed_step} of its proof fails"
    return "" if all(step.passed for step in result.steps) else "its proof is not settled"


def is_papers(theorem_id: str) -> bool:
    return theorem_id.startswith("paper/")


def in_papers_symbols(tex: str) -> str:
    def symbol(found: re.Match[str]) -> str:
        name = re.sub(r"\\[ _]", "_", found[1] or found[0])  # Older reports have spaces in names.
        return _PAPER_SYMBOLS.get(name, found[0])

    return re.sub(r"\\mathrm\{(.*?)\}|\\?[A-Za-z]+", symbol, tex)


def repair_text(repair: Repair) -> str:
    """Return the statement and its conditions, as they can be pasted."""
    return "; given ".join([repair.statement, *repair.given])


def repair_outcome(repair: Repair, has_measure: bool = True) -> str:
    constant = with_interval(repair.constant, repair.constant_interval, ".3g")
    name = "C" if repair.has_constant else "measured / bound"
    if not has_measure:
        return f"{repair.verdict}, with left / right = {constant}, at {repair.runs:,} new points"
    return f"{repair.verdict}, with {name} = {constant}, on {repair.runs:,} fresh runs"


def about_repairs(result: TheoremResult) -> str:
    if result.verdict != "violated":
        return ""
    can_be_repaired = result.reproduction or not (
        result.has_measure or result.has_constant or "/step-" in result.id
    )
    if result.repair_runs is None and can_be_repaired and not result.repair_note:
        return "To seek a statement that survives, add --repair (in Python, repair=True)."
    return result.repair_note


def docstring_parts(result: TheoremResult) -> dict[str, str]:
    """A docstring's parts open with a heading, as in "Setting: ..."."""
    _, *parts = re.split(r"(?m)^([A-Z][a-z]+): ", result.about)
    return dict(zip(parts[::2], (" ".join(text.split()) for text in parts[1::2]), strict=True))


def name_in_a_row(result: TheoremResult | None) -> str:
    """Return the heading of a claim of the paper. Its other forms share its docstring."""
    if result is None or not is_papers(result.id) or result.id.endswith(_FORMS):
        return ""
    return result.about.partition("\n")[0].rstrip(".")


def first_sentence(text: str) -> str:
    return text and text.split(". ")[0].rstrip(".") + "."


def condition(result: TheoremResult) -> str:
    """The first sentence states it, and the rest explains."""
    return first_sentence(docstring_parts(result).get("Condition", ""))


def constant_moved(old: TheoremResult | None, new: TheoremResult | None) -> str:
    """Give the ratio of two constants, with the widest range that their intervals allow."""
    if not (old and new and old.constant and new.constant and survives(old) and survives(new)):
        return ""
    if old.statement != new.statement:
        return "The bound is written in another form there."
    before, after = old.constant_interval, new.constant_interval
    ends = (after[0] / before[1], after[1] / before[0]) if before and after and before[0] else None
    return f"C moves by a factor of {with_interval(new.constant / old.constant, ends, '.3g')}."


def variable_of(profile: Profile) -> str:
    held = setting_text(profile.held)
    return f"{profile.variable} at {held}" if held else profile.variable


def along(profile: Profile) -> str:
    name = variable_of(profile).replace(profile.variable, profile.axis or profile.variable, 1)
    return f"{name} (lower side)" if profile.side == "lower" else name


def profile_verdict(profile: Profile) -> str:
    """A skipped profile is that of a variable with no verdict of its own."""
    return "" if profile.verdict == "skipped" else profile.verdict


def reason_beside_facts(result: TheoremResult) -> str:
    """Return the reason without its list of what was held fixed, which the facts give."""
    return result.reason.replace(f" {result.about_held_fixed()}", "")


def tight_in(result: TheoremResult) -> str:
    if not survives(result) or not result.has_constant:
        return ""
    main = [profile for profile in result.profiles if not profile.held]
    loose = {profile.variable for profile in main if profile.verdict != "tight"}
    return ", ".join(dict.fromkeys(p.variable for p in main if p.variable not in loose))


def constant(result: TheoremResult) -> str:
    if not survives(result) or not result.has_constant:
        return ""
    return with_interval(result.constant, result.constant_interval, ".3g")


def closeness(result: TheoremResult) -> str:
    facts = {"C =": constant(result), "tight in": tight_in(result)}
    return "; ".join(f"{label} {text}" for label, text in facts.items() if text)


def failure(result: TheoremResult) -> str:
    """Say in a few words where a theorem fails, or is not settled."""
    if survives(result):
        return flawed_step(result)
    open_in = [p.variable for p in result.profiles if p.verdict == result.verdict and p.slope]
    names = ", ".join(dict.fromkeys(open_in))
    if result.counterexample is None:
        return f"in {names}" if result.verdict == "inconclusive" and names else ""
    setting = setting_text(result.searched_values() or result.counterexample)
    place = ""
    if setting:
        place = f"at {setting}"
    elif result.instance:
        place = "on an instance"
    return f"in {names}; {place}" if names and result.has_constant else place


def _counterexample(found: Measured, result: TheoremResult) -> str:
    ratio = with_interval(found.ratio, found.interval, ".3g") or "infinite"
    if found.ratio and ratio == "1":  # just over the bound
        ratio = f"{found.ratio:.12g}"
    setting = found.setting | ({POSITION: found.position} if found.position else {})
    where = f"{setting_text(setting)}, where " if setting else ""
    runs = counted(found.runs, "repeat" if result.probability and not result.every_run else "run")
    text = f"{where}the ratio is {ratio}"
    if result.has_measure:
        text += f" on {runs}"
    if result.tail and result.failure_probability:
        at = setting_text(found.setting)
        return f"{at}{', where ' if at else ''}it {how_often(result)}"
    if found.measured is None or found.bound is None:
        return text
    left, right = found.exact or (number(found.measured, 7), number(found.bound, 7))
    if not (result.has_measure or result.has_constant):  # its sides may have any sign
        return f"{where}{result.quantity} is {left} against {right}"
    unit = " with C = 1" if result.has_constant else ""
    return f"{text} ({result.quantity} = {left} against {right}{unit})"


def _failing_run(result: TheoremResult) -> str:
    if not (result.tail and result.tail.failing_run):
        return ""
    sign = 1 if result.tail.side == "upper" else -1
    position, left, right = max(result.tail.failing_run, key=lambda row: sign * (row[1] - row[2]))
    where = f"at {POSITION} = {position:g}, " if position else ""
    return f"{where}{result.quantity} = {number(left, 7)} against {number(right, 7)}"


def theorem_facts(result: TheoremResult) -> dict[str, str]:
    """Describe a theorem's result under headings; those with nothing to say are left out."""
    found = result.at_counterexample
    worst = result.worst if result.passed and result.has_constant and not found else None
    told = docstring_parts(result)
    about = "every run's" if result.every_run else f"the {statistic(result)} of"
    facts = {
        **{heading: text[:1].upper() + text[1:] for heading, text in told.items()},
        "Location": result.location,
        "Compares": result.compares and f"{result.compares}.",
        "About": result.has_measure
        and not (result.compares or result.probability)
        and f"{about} {result.quantity}",
        "Probability": result.probability,
        "Domain": result.domain,
        "Held fixed": setting_text(result.held_fixed),
        "Policy": result.policy,
        "Counterexample": found and _counterexample(found, result),
        "A failing run": _failing_run(result),
        **instance_facts(result),
        "Finding": result.passed
        and (told.get("Finding") or (is_finding(result) and result.finding)),
        "Worst setting": worst and setting_text(worst.setting),
        "Notes": " ".join(result.notes),
        "Runs": result.runs and f"{result.runs:,}",
        "Source": told.get("Source") or _source(result),
        "File": result.file,
    }
    return {heading: text for heading, text in facts.items() if text}


def share_checked(count: DraftCount) -> str:
    words = (
        f"Of the inequalities in {count.file}, this check covers {count.displayed_checked} of "
        f"{count.displayed} displayed and {count.inline_checked} of {count.inline} inline. "
    )
    if count.equalities_checked:
        words += f"It also covers {counted(count.equalities_checked, 'equation')}. "
    if count.unreadable:
        words += f"{counted(count.unreadable, 'more marked formula')} could not be read. "
    return " ".join([words + "Nothing else was checked.", *count.notes])


def fit_facts(fit: Fit) -> dict[str, str]:
    """Describe what a fit found, besides the slope that a line's own result shows."""
    exponents = [
        f"{name} {with_interval(each.slope, each.interval) or 'unknown'}"
        for name, each in fit.exponents.items()
    ]
    constants = [
        f"{name} = {with_interval(each.value, each.interval, '.4g')}"
        for name, each in fit.constants.items()
    ]
    rates = [
        f"{each.formula} + a constant" if each.added_constant else each.formula
        for each in fit.candidates
    ]
    more = f"; and {len(rates) - 5} more" if len(rates) > 5 else ""
    facts = {
        "Form": fit.form,
        "Constants": "; ".join(constants),
        "Exponents": "; ".join(exponents) if len(exponents) > 1 and not fit.form else "",
        "Rates that fit, best first": "; ".join(rates[:5]) + more,
        "Undecided": fit.undecided,
    }
    return {heading: text for heading, text in facts.items() if text}
