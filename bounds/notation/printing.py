"""A typed tree as plain text and as TeX, with each product and each bracket written out."""

import re
from decimal import Decimal

from greedybounds.bounds.notation.spellings import name_in_tex
from greedybounds.bounds.notation.tree import ANY_SIZE, ONE, Node, Shape

_SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(5)
TEX_SIGNS = {"<=": r"\leq", ">=": r"\geq", "!=": r"\neq", "⪯": r"\preceq", "⪰": r"\succeq"}
TEX_SIGNS |= {"≺": r"\prec", "≻": r"\succ", "≲": r"\lesssim", "≳": r"\gtrsim", "≍": r"\asymp"}
# Each operation's precedence, the least of each operand, and its two templates.
_FORMS = {
    "add": (_SUM, (_SUM, _PRODUCT), "#0 + #1", "#0 + #1"),
    "sub": (_SUM, (_SUM, _PRODUCT), "#0 - #1", "#0 - #1"),
    "mul": (_PRODUCT, (_PRODUCT, _POWER), "#0 * #1", r"#0 \, #1"),
    "matmul": (_PRODUCT, (_PRODUCT, _POWER), "#0 * #1", r"#0 \, #1"),
    "div": (_PRODUCT, (_PRODUCT, _POWER), "#0 / #1", r"\frac{#0}{#1}"),
    "neg": (_SIGN, (_POWER,), "-#0", "-#0"),
    "pow": (_POWER, (_ATOM, _ATOM), "#0^#1", "{#0}^{#1}"),
    "transpose": (_POWER, (_ATOM,), "#0^⊤", r"{#0}^{\top}"),
}
_FUNCTIONS = {
    "sqrt": ("sqrt(#0)", r"\sqrt{#0}"),
    "root": ("√[#1](#0)", r"\sqrt[#1]{#0}"),
    "abs": ("abs(#0)", r"\left|#0\right|"),
    "floor": ("floor(#0)", r"\left\lfloor #0\right\rfloor"),
    "ceil": ("ceil(#0)", r"\left\lceil #0\right\rceil"),
    "binom": ("binom(#0, #1)", r"\binom{#0}{#1}"),
    "factorial": ("factorial(#0)", r"\left(#0\right)!"),
    "Gamma": ("Gamma(#0)", r"\Gamma\left(#0\right)"),
    "Phi": ("Phi(#0)", r"\Phi\left(#0\right)"),
}
_OPERATORS = ("log", "exp", "min", "max", "det", "sin", "cos", "tan", "sinh", "cosh", "tanh")
_CONSTANTS = {"pi": ("pi", r"\pi"), "e": ("e", "e"), "inf": ("∞", r"\infty")}


def plain(node: Node) -> str:
    return _printed(node, is_tex=False)[0]


def tex(node: Node) -> str:
    return _printed(node, is_tex=True)[0]


def call_templates(called: str, count: int) -> tuple[str, str]:
    parts = ", ".join(f"#{at}" for at in range(count))
    head = f"\\{called}" if called in _OPERATORS else name_in_tex(called)
    default = f"{called}({parts})", rf"{head}\left({parts}\right)"
    return _FUNCTIONS.get(called, default)


def in_words(shape: Shape) -> str:
    sizes = [plain(size) if size != ANY_SIZE else "any" for size in shape]
    if len(shape) == 2 and shape[0] == ONE:
        return f"a row of {sizes[1]} numbers"
    if len(shape) == 1:
        return f"a vector of {sizes[0]} numbers"
    return f"a matrix of size {' × '.join(sizes)}" if shape else "a number"


def _printed(node: Node, is_tex: bool) -> tuple[str, int]:
    """Return the text, and how tightly it holds together."""
    if node.op == "name":
        word = node.value.partition("·")[0]
        return name_in_tex(word) if is_tex else word, _ATOM
    if node.op == "number":
        text = str(Decimal(node.value.numerator) / node.value.denominator).lower()
        return text, _SIGN if node.value < 0 else _ATOM
    if node.op == "constant":
        return _CONSTANTS[node.value][is_tex], _ATOM
    if node.op in _FORMS:
        precedence, least, *templates = _FORMS[node.op]
        if is_tex and node.op in ("div", "pow"):  # the typesetting shows where these parts end
            least = (_SUM if node.op == "div" else _ATOM, _SUM)
        parts = [_bracketed(each, own, is_tex) for each, own in zip(node.args, least, strict=True)]
        template = (
            r"#0 \cdot #1"
            if is_tex and node.op == "mul" and parts[1][0].isdigit()
            else templates[is_tex]
        )
        return _filled(template, parts), _POWER if is_tex and node.op == "div" else precedence
    if node.op == "compare":
        sign = TEX_SIGNS.get(node.value, node.value) if is_tex else node.value
        return f" {sign} ".join(_printed(each, is_tex)[0] for each in node.args), _SUM
    if node.display is None:
        forms, args = call_templates(str(node.value or node.op), len(node.args)), node.args
    else:
        forms, args = node.display[:2], node.display.parts
    # A part that is marked with ! stands beside something, and so may need brackets.
    parts = [
        _bracketed(each, _ATOM if f"!{at}" in forms[is_tex] else _SUM, is_tex)
        for at, each in enumerate(args)
    ]
    is_loose = forms[0].startswith(("∑", "∏", "∫", "max_", "min_"))
    return _filled(forms[is_tex], parts), _SUM if is_loose else _POWER if "^" in forms[0][
        :4
    ] else _ATOM


def _bracketed(node: Node, least: int, is_tex: bool) -> str:
    text, precedence = _printed(node, is_tex)
    if precedence >= least:
        return text
    return rf"\left({text}\right)" if is_tex else f"({text})"


def _filled(template: str, parts: list[str]) -> str:
    return re.sub(r"[#!](\d+)", lambda found: parts[int(found[1])], template)
