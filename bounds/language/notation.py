"""LaTeX and Unicode: their spellings reduced to those of the grammar, and a tree set as TeX."""

import ast
import re
import unicodedata

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True))
_VARIANTS = {"ell": "l"} | {f"var{name}": name for name in ("epsilon", "phi", "theta", "rho")}
_LETTERS = {*GREEK.values(), *_VARIANTS}
_WORDS = {*_LETTERS, "log", "ln", "exp", "min", "max"}
_SIGNS = {
    "<=": r"\le \leq \leqslant ≤ ⩽",
    ">=": r"\ge \geq \geqslant ≥ ⩾",
    "!=": r"\ne \neq ≠",
    "=": r"\in ∈",
    "<": r"\lt",
    ">": r"\gt",
    "≲": r"\lesssim",
    "≳": r"\gtrsim",
    "≍": r"\asymp",
    "∼": r"\sim",
    "*": r"\cdot \times × · ⋅",
    "-": "− –",
    "∨": r"\vee \lor",
    "∧": r"\wedge \land",
    "√": r"\sqrt",
    "⁄": r"\frac \dfrac \tfrac \nicefrac",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "(": r"\{",
    ")": r"\} \rvert",
    " abs(": r"\lvert",
    "_": r"\_",
    " ": r"$ & \\ \, \; \: \! \( \) \[ \] \quad \qquad \displaystyle \textstyle \nonumber",
}
_MEANINGS = {sign: meaning for meaning, signs in _SIGNS.items() for sign in signs.split()}
UPRIGHT = "`"  # stands before a word that was set as one, such as \mathrm{gap}
_SUBSCRIPT = r"_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?[^\W_]+)"


def _upright(match: re.Match[str]) -> str:
    has_subscript = match.string.startswith("_", match.end())
    return f" {UPRIGHT}{match[1]}" if has_subscript else f" {UPRIGHT}{match[1]} "


_BEFORE = [
    (r"\\(?:begin|end|label|tag|hspace)\{[^{}]*\}|(?<!\\)\\\s", " "),
    (r"\\(?:left|[bB]igg?l)\s*\|", r"\\lvert "),
    (r"\\(?:right|[bB]igg?r)\s*\|", r"\\rvert "),
    (r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])", " "),
    (r"\\mathbb\s*(?:\{E\}|E)", " 𝔼 "),
    (r"\\mathcal\s*(?:\{O\}|O)|\{\\cal O\}|𝒪", "O"),
    (r"\\(?:wide)?tilde\s*(?:\{\s*\\?(Omega|O|Theta)\s*\}|\\?(Omega|O|Theta))", r" \1\2_tilde"),
    (r"Õ(?=\s*\()", " O_tilde"),
    ("([OΩΘ])\u0303", r" \1_tilde"),
    # Without braces, TeX takes one character or command.
    (r"(?<!\\)_(\\[A-Za-z]+(?:\{\w+\})?)", r"_{\1}"),
    (r"(\\[dt]?frac)\s*([0-9])\s*([0-9])", r"\1{\2}{\3}"),
    (r"(\\(?:[dt]?frac|sqrt))(?:\s+([A-Za-z])(?!_)|\s*(\d)(?![\d.]))", r"\1{\2\3}"),
    (r"\\log_(\d)(?!\d)", r"\\log_{\1}"),
    (rf"(\^(?:\{{[^{{}}]*\}}|\d))({_SUBSCRIPT})", r"\2\1"),
    ("[⁰¹²³⁴-⁹⁺⁻ⁿ]+", lambda m: f"^({unicodedata.normalize('NFKC', m[0])})"),
    ("[₀-₉]+", lambda m: f"_{unicodedata.normalize('NFKC', m[0])}"),
    (r"\\(?:math(?:rm|sf|it|cal)|text(?:rm)?|operatorname)\s*\{\s*([^{}]*)\}", _upright),
]
_AFTER = [
    (r"_\{[\s`]*(\w+)\s*\}", r"_\1 "),
    (r"\s*(?:′|\^\{?'\s*\}?)", "'"),
    (r"\|([^|]*)\|", r" abs(\1)"),
    (r"√\s*\[", "√["),
]


def simplified(text: str) -> str:
    """Return the same formula with no TeX commands, and one spelling for each sign."""

    def meaning(match: re.Match[str]) -> str:
        if (word := match[0][1:]) in _WORDS:
            has_suffix = match.string.startswith(("_", "'"), match.end())
            return f" {word}" if has_suffix else f" {word} "
        if match[0].startswith("\\") and match[0] not in _MEANINGS:
            raise ValueError(f"{match[0]} cannot stand in a formula")
        return _MEANINGS.get(match[0], match[0])

    for pattern, replacement in _BEFORE:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    text = re.sub(r"\\[A-Za-z]+|\\.|[^\w\s]", meaning, text.replace(r"\prime", "'"))
    for pattern, replacement in _AFTER:
        text = re.sub(pattern, replacement, text)
    return text


def spelled(name: str) -> str:
    r"""Return what all the ways to write a name share, as ϵ, ε and \varepsilon share epsilon."""
    parts = unicodedata.normalize("NFKC", name).split("_")
    return "_".join((GREEK | _VARIANTS).get(part, part) for part in parts)


def tex(node: ast.expr) -> str:
    """Set a formula as it was written, with nothing rearranged."""
    match node:
        case ast.Name(name):
            return name_in_tex(name)
        case ast.Constant(int() | float() as value):
            if repr(value).isalpha():  # pi or e
                return name_in_tex(repr(value))
            digits, _, power = repr(value).partition("e")
            return rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits
        case ast.UnaryOp(op, operand):
            return ("-" if isinstance(op, ast.USub) else "+") + _factor(operand)
        case ast.BinOp(left, ast.Add(), right):
            return f"{tex(left)} + {tex(right)}"
        case ast.BinOp(left, ast.Sub(), right):
            return f"{tex(left)} - {_factor(right)}"
        case ast.BinOp(left, ast.Mult(), right):
            first = tex(left) if isinstance(left, ast.UnaryOp) else _factor(left)
            second = _factor(right)
            return first + (r" \cdot " if second[0].isdigit() else r" \, ") + second
        case ast.BinOp(left, ast.Div(), right):
            return rf"\frac{{{tex(left)}}}{{{tex(right)}}}"
        case ast.BinOp(left, ast.Pow(), right):
            base, power = tex(left), tex(right)
            if isinstance(left, ast.BinOp | ast.UnaryOp) or r"\cdot" in base:
                base = rf"\left({base}\right)"
            power = re.sub(r"^\\frac\{(\d+)\}\{(\d+)\}$", r"\1/\2", power)
            return f"{base}^{{{power}}}"
        case ast.Subscript(_, inner):
            return rf"\mathbb{{E}}\left[{tex(inner)}\right]"
        case ast.Call(ast.Name(name), parts):
            opening, closing = _BRACKETS.get(name, (rf"\{name}\left(", r"\right)"))
            return opening + ", ".join(map(tex, parts)) + closing
    raise ValueError(f"{ast.unparse(node)} cannot be typeset")


_BRACKETS = {
    "sqrt": (r"\sqrt{", "}"),
    "abs": (r"\left|", r"\right|"),
    "ceil": (r"\left\lceil ", r"\right\rceil"),
    "floor": (r"\left\lfloor ", r"\right\rfloor"),
    "log2": (r"\log_{2}\left(", r"\right)"),
}


def _factor(node: ast.expr) -> str:
    match node:
        case ast.UnaryOp() | ast.BinOp(op=ast.Add() | ast.Sub()):
            return rf"\left({tex(node)}\right)"
    return tex(node)


def name_in_tex(name: str) -> str:
    """A letter may have a subscript. A word is upright, or it would look like a product."""
    name = {"ℓ": "ell"}.get(name, name)
    letter, _, subscript = name.partition("_")
    letter = GREEK.get(unicodedata.normalize("NFKC", letter), letter)
    is_letter = len(letter) == 1 or letter in _LETTERS
    if not is_letter or "_" in subscript or name.endswith("_"):
        return r"\mathrm{" + name.replace("_", r"\_") + "}"
    if letter in _LETTERS:
        letter = "\\" + letter
    return f"{letter}_{{{name_in_tex(subscript)}}}" if subscript else letter
