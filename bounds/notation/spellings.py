"""The ways in which LaTeX and Unicode spell each letter and sign."""

import unicodedata
from functools import lru_cache


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {each: meaning for meaning, several in spellings.items() for each in several.split()}


_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
VARIANTS = {"ell": "l"} | {f"var{name}": name for name in ("epsilon", "phi", "theta", "rho")}
LETTERS = {*GREEK.values(), *VARIANTS, "nabla"}

SIGNS = _table(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "!=": r"\ne \neq ≠",
        "=": r"==",
        "<": r"\lt",
        ">": r"\gt",
        "⪯": r"\preceq \preccurlyeq ≼",
        "⪰": r"\succeq \succcurlyeq ≽",
        "≺": r"\prec",
        "≻": r"\succ",
        "≲": r"\lesssim",
        "≳": r"\gtrsim",
        "≍": r"\asymp",
        "∼": r"\sim",
        "∈": r"\in",
        ":=": r"\coloneqq \triangleq \defeq ≔",
        "*": r"\ast \star ∗",
        "·": r"\cdot ⋅",
        "×": r"\times",
        "•": r"\bullet",
        "⊙": r"\odot \circ ∘",
        "⊗": r"\otimes",
        "-": "− –",
        "±": r"\pm",
        "∨": r"\vee \lor",
        "∧": r"\wedge \land",
        "root": r"\sqrt",
        "frac": r"\frac \dfrac \tfrac \nicefrac \cfrac",
        "binom": r"\binom \dbinom \tbinom",
        "choose": r"\choose",
        "∑": r"\sum",
        "∏": r"\prod",
        "∫": r"\int",
        "∞": r"\infty",
        "…": r"\dots \ldots \cdots \dotsc \dotsb \dotsm ... ⋯",
        "⊤": r"\top \intercal",
        "'": r"\prime ′",
        "→": r"\to \rightarrow",
        "∀": r"\forall",
        "ℙ": r"\Pr",
        ":": r"\colon",
        "(": r"\lparen",
        ")": r"\rparen",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "⟨": r"\langle",
        "⟩": r"\rangle",
        "⌈": r"\lceil",
        "⌉": r"\rceil",
        "⌊": r"\lfloor",
        "⌋": r"\rfloor",
        "|": r"\vert",
        "‖": r"\| \Vert",
        "(|": r"\lvert",
        "|)": r"\rvert",
        "(‖": r"\lVert",
        "‖)": r"\rVert",
        "∣": r"\mid \parallel",
        "gap": r"\quad \qquad \\",
    }
)
PLAIN_SIGNS = {*SIGNS.values(), *"+/^_,;!~{}√ℝℕℤ𝕊𝔼𝟙", "**", "and", "or", "not"}
BRACKETS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟨": "⟩", "⌈": "⌉", "⌊": "⌋"}
BRACKETS |= {"(|": "|)", "(‖": "‖)"}
ORDER_SIGNS = ("<=", "<", ">=", ">")
MATRIX_SIGNS = ("⪯", "≺", "⪰", "≻")
RELATIONS = (*ORDER_SIGNS, *MATRIX_SIGNS, "=", "!=", "≲", "≳", "≍", "∼", "~", "∈", ":=")

# Commands that change only the look of a formula.
LAYOUT = _table(
    {
        "space": r"$ & \, \; \: \! \> \( \) \[ \] \displaystyle \textstyle \nonumber \notag "
        r"\limits \nolimits \thinspace \enspace \allowbreak \qedhere",
        "size": r"\big \Big \bigg \Bigg \middle \bigm \Bigm",
        "opening": r"\left \mleft \bigl \Bigl \biggl \Biggl",
        "closing": r"\right \mright \bigr \Bigr \biggr \Biggr",
        "remark": r"\label \tag \hspace \phantom",
        "wrapper": r"\ensuremath \mathop \mathnormal",
        "annotation": r"\overset \stackrel \underset",
        "environment": r"\begin \end",
    }
)
DISPLAYS = ("equation", "align", "aligned", "gather", "multline", "split", "eqnarray")
FONTS = _table(
    {
        "upright": r"\mathrm \mathsf \mathit \mathtt \text \textrm \textsf \textit \textup "
        r"\textnormal \mbox \operatorname",
        "bold": r"\mathbf \boldsymbol \bm \pmb \textbf \vec \mathcal \mathscr",
        "blackboard": r"\mathbb \mathbbm \mathds",
    }
)
SWITCHES = _table({"upright": r"\rm \sf \it", "bold": r"\bf \cal"})
BLACKBOARD = dict(zip("RNZSEP1I", "ℝℕℤ𝕊𝔼ℙ𝟙𝟙", strict=True))
ACCENTS = _table(
    {
        "hat": "\\hat \\widehat \u0302",
        "tilde": "\\tilde \\widetilde \u0303",
        "bar": "\\bar \\overline \u0304",
        "check": r"\check",
        "under": r"\underline",
        "grad": r"\nabla",
    }
)
_MARKS = {mark: rf"\{mark}{{#}}" for mark in ("hat", "tilde", "bar", "check")}
_MARKS |= {"star": "{#}^{*}", "bold": r"\mathbf{#}", "grad": r"\nabla #"}


def in_ascii(name: str) -> str:
    """Spell out Greek letters and accents, so that θ̂ is theta_hat."""
    letters = unicodedata.normalize("NFKD", name.replace("ℓ", "ell"))
    marked = "".join(f"_{ACCENTS[each]}" if each in ACCENTS else each for each in letters)
    parts = unicodedata.normalize("NFC", marked).split("_")
    return "_".join(GREEK.get(part, part) for part in parts)


@lru_cache(maxsize=4096)
def spelled(name: str) -> str:
    r"""Return what all the ways to write a name share, as ϵ, ε and \varepsilon share epsilon."""
    return "_".join(VARIANTS.get(part, part) for part in in_ascii(name).split("_"))


def name_in_tex(name: str) -> str:
    """A letter may have accents and a subscript. A word is upright, or it would be a product."""
    stem = name.rstrip("'")
    letter, *parts = in_ascii(stem).split("_")
    marks = [part for part in parts if part in _MARKS]
    subscripts = [part for part in parts if part not in _MARKS]
    if not (len(letter) == 1 or letter in LETTERS) or subscripts[1:] or "" in subscripts:
        return r"\mathrm{" + name.replace("_", r"\_") + "}"
    text = "\\" + letter if letter in LETTERS else letter
    for mark in marks:
        text = _MARKS[mark].replace("#", text)
    script = f"_{{{name_in_tex(subscripts[0])}}}" if subscripts else ""
    return text + script + name[len(stem) :]
