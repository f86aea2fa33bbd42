"""The grammar of a factor: a number, a name, a bracket or a function, with its scripts."""

import ast
import re
from collections.abc import Sequence

from greedybounds.bounds.notation.cursor import Cursor, flat
from greedybounds.bounds.notation.dots import without_dots
from greedybounds.bounds.notation.errors import Misread, ambiguous
from greedybounds.bounds.notation.functions import BASIC, DIVERGENCES, SPELLINGS
from greedybounds.bounds.notation.spellings import LETTERS, RELATIONS, spelled
from greedybounds.bounds.notation.syntax import (
    NUMBERS,
    ORDER,
    binary,
    call,
    is_unknown_constant,
    items_of,
    text_of,
)
from greedybounds.bounds.notation.tokens import Token, depths, split
from greedybounds.bounds.notation.words import Vocabulary

_GROUPS = ("(", "[", "{", r"\{")
_OPENINGS = (*_GROUPS, "(|", "(‖", "frac", "root", "binom", *"|‖⟨⌈⌊√∑∏∫∞…𝔼ℙ𝟙")
_SEPARATORS = (",", ";", "∣", "|", "‖")
_SPECTRA = {"lambda": "eigenvalue", "sigma": "singular_value", "s": "singular_value"}


class Atoms(Cursor):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__([])
        self.vocabulary = vocabulary
        self.bare_operand: ast.expr | None = None  # of the last function that had no brackets

    def group(self, tokens: Sequence[Token]) -> ast.expr:
        """Read all that a bracket holds."""
        raise NotImplementedError

    def body(self, limits: ast.expr, kind: str) -> ast.expr:
        """Read the product that stands under a sum, a mean or the like."""
        raise NotImplementedError

    def starts_a_factor(self) -> bool:
        return self.peek().kind in ("number", "name", "string") or self.comes(*_OPENINGS)

    def signed(self) -> ast.expr:
        if self.comes("+", "-"):
            return ast.UnaryOp(ast.USub() if self.take().text == "-" else ast.UAdd(), self.signed())
        return self._with_scripts(self._atom())

    # Scripts

    def _with_scripts(self, base: ast.expr) -> ast.expr:
        while self.comes("^", "**", "_", "!"):
            sign = self.take().text
            if sign == "!":
                base = call("factorial", base)
            elif sign == "_":
                base = self._lowered(base, self.script())
            elif sign == "^" and (self.comes("{", "+", "⊤") or self._comes_an_upright_t()):
                base = self._raised(base, self.script())
            else:
                base = binary(base, "^", self._exponent())
        return base

    def _comes_an_upright_t(self) -> bool:
        return (self.peek().text, self.peek().style) == ("T", "upright")

    def _exponent(self) -> ast.expr:
        """One with no braces is read as Python reads it, so 2^-3^2 is 2^(-(3^2))."""
        if self.comes("+", "-"):
            op = ast.USub() if self.take().text == "-" else ast.UAdd()
            return ast.UnaryOp(op, self._exponent())
        found = self._operand()
        return binary(found, "^", self._exponent()) if self.skips("^", "**") else found

    def _operand(self) -> ast.expr:
        """Read an atom that takes no scripts of its own."""
        token = self.peek()
        is_a_function = self.vocabulary.kind(token.text) == "function" or (
            not self.vocabulary.declared(token.text) and self._function_of(token.text, token, 1)
        )
        if token.kind == "name" and not is_a_function:
            return _placed(self._plain(self.take().text), token)
        return self._atom()

    def _raised(self, base: ast.expr, script: list[Token]) -> ast.expr:
        text = flat(script)
        is_upright = any(token.style == "upright" for token in script)
        if text in ("⊤", "-⊤") or (text in ("T", "-T") and is_upright):
            found = call("transpose", base)
            return binary(found, "^", ast.Constant(-1)) if "-" in text else found
        if text in ("+", "-"):
            return _part(base, text)
        if script and script[0].is_sign("⊗"):
            return call("tensor_power", base, self.group(script[1:]))
        if _is_a_count_in_brackets(script):
            raise ambiguous(f"the power {text[1:-1]}", "a label or a repeat", script[0].at)
        return binary(base, "^", self.group(script))

    def _lowered(self, base: ast.expr, script: list[Token]) -> ast.expr:
        if flat(script) in ("+", "-"):
            return _part(base, flat(script))
        return ast.Subscript(base, self.group(script))

    # Atoms

    def _atom(self) -> ast.expr:
        token = self.peek()
        if token.kind == "name":
            return _placed(self._name(), token)
        if token.kind in ("number", "string"):
            return _placed(_literal(self.take()), token)
        if not token.is_sign(*_OPENINGS):
            raise self.unexpected()
        found = _placed(self._construct(token.text), token)
        if not token.is_sign("∑", "∏", "𝔼"):
            self.bare_operand = None
        return found

    def _construct(self, sign: str) -> ast.expr:
        if sign in _GROUPS:
            return self.group(self.inside())
        if sign in ("⟨", "⌈", "⌊"):
            name = {"⟨": "inner", "⌈": "ceil", "⌊": "floor"}[sign]
            return call(name, *items_of(self.group(self.inside())))
        if sign in ("|", "‖", "(|", "(‖"):
            return self._bars()
        self.take()
        if sign in ("frac", "binom"):
            top, bottom = self._argument(), self._argument()
            return binary(top, "/", bottom) if sign == "frac" else call("binom", top, bottom)
        if sign in ("root", "√"):
            return self._root(is_tex=sign == "root")
        if sign in ("∑", "∏"):
            return self._over("sum" if sign == "∑" else "prod")
        if sign in ("𝔼", "ℙ"):
            return self._chance("E" if sign == "𝔼" else "P")
        if sign == "∫":
            return self._integral()
        if sign == "𝟙":
            return self._indicator()
        return ast.Constant(...) if sign == "…" else call("infinity")

    def _argument(self) -> ast.expr:
        r"""Without braces, TeX takes one character, as in \frac12 or \frac pn."""
        token = self.peek()
        is_a_run = token.kind == "name" and not (
            token.style or self.vocabulary.declared(token.text)
        )
        if (token.text.isdigit() or (is_a_run and token.text.isalpha())) and token.text[1:]:
            self.tokens[self.at] = token._replace(text=token.text[1:], at=token.at + 1)
            return self.group([token._replace(text=token.text[0])])
        return self._operand()

    def _root(self, is_tex: bool) -> ast.expr:
        degree = self.group(self.inside()) if self.comes("[") else None
        token = self.peek()
        is_one_digit = is_tex and token.kind == "number" and len(token.text) == 1
        inner = self._argument() if is_one_digit else self._atom()
        if degree is None:
            return call("sqrt", inner)
        if self.vocabulary.is_closed:  # an odd root of a negative number is real
            return call("root", inner, degree)
        return binary(inner, "^", binary(ast.Constant(1), "/", degree))

    def _bars(self) -> ast.expr:
        opening = self.peek()
        is_doubled = False
        if opening.text in ("|", "‖"):
            tokens = self._between_bars()
            is_doubled = _is_doubled(opening, tokens, self.tokens[self.at - 1])
        else:
            tokens = self.inside()
        inner = self.group(tokens[1:-1] if is_doubled else tokens)
        if "|" in opening.text and not is_doubled:
            return call("abs", inner)
        power = self.script() if self._has_a_power_first() and self.skips("^") else None
        found = call("norm", inner, *([self._order_of_a_norm()] if self.skips("_") else []))
        return self._raised(found, power) if power else found

    def _between_bars(self) -> list[Token]:
        """A bar that follows a whole operand closes, and any other opens."""
        opening, start, open_bars = self.take(), self.at, 1
        rest, is_after_an_operand = self.rest_of_the_group(), False
        is_a_later_bar = any(token.text == opening.text for token in self.tokens[: start - 1])
        if (
            rest
            and rest[0].is_sign("+", "-")
            and is_a_later_bar
            and self._follows_a_factor(start - 1)
        ):
            raise ambiguous("bars inside bars", r"a product; use \left| and \right|", opening.at)
        for at, (token, depth) in enumerate(zip(rest, depths(rest), strict=True)):
            if depth == 0 and token.is_sign(opening.text):
                open_bars += -1 if is_after_an_operand else 1
                if open_bars == 0:
                    self.at = start + at + 1
                    return rest[:at]
            elif depth == 0:
                is_a_script = at > 0 and rest[at - 1].is_sign("^", "_")
                is_after_an_operand = is_a_script or not token.is_sign(*"+-*·×/,", *RELATIONS)
        raise Misread(
            r"this bar is never closed; for bars in bars, use \left| and \right|", opening.at
        )

    def _follows_a_factor(self, at: int) -> bool:
        return at > 0 and not self.tokens[at - 1].is_sign(*"+-*·×/,", *RELATIONS)

    def _has_a_power_first(self) -> bool:
        """Tell whether a subscript follows the superscript that comes next."""
        if not self.comes("^"):
            return False
        start = self.at
        self.take()
        self.script()
        found, self.at = self.comes("_"), start
        return found

    def _order_of_a_norm(self) -> ast.expr:
        script = self.script()
        text = flat(script)
        is_a_label = all(
            not self.vocabulary.declared(token.text) or token.style == "upright" for token in script
        )
        if "→" in text or text == "*" or (is_a_label and text.isalpha()):
            return ast.Constant(text)
        if text.startswith(("ell_", "ell^", "S_")):
            if script[0].text == "ell":
                return self.group(script[2:])
            if not self.vocabulary.declared("S"):
                return call("schatten", self.group(script[2:]))
        return self.group(script)

    def _limits(self) -> tuple[list[Token], list[Token]]:
        found: dict[str, list[Token]] = {"_": [], "^": []}
        while self.comes("_", "^"):
            sign = self.take().text
            found[sign] = self.script()
        return found["_"], found["^"]

    def _over(self, kind: str) -> ast.expr:
        below, above = self._limits()
        parts = [
            each for part in split(below, ":")[0] if part for each in items_of(self.group(part))
        ]
        limits = ast.Tuple(parts)
        top = [self.group(above)] if above else []
        if kind in ("max", "min") and self.comes(r"\{"):
            members = items_of(self.group(self.inside()))
            body = call(kind, *members) if members[1:] else members[0]
        else:
            body = self.body(limits, kind)
        self.bare_operand = None
        return call(f"{kind}_over", body, limits, *top)

    def _integral(self) -> ast.expr:
        sign = self.tokens[self.at - 1]
        below, above = self._limits()
        rest, inner = self.rest_of_the_group(), 0
        for at, depth in enumerate(list(depths(rest))[:-1]):
            inner += rest[at].is_sign("∫")
            is_last = not rest[at + 2 :] or rest[at + 2].text == "d" or rest[at + 2].kind == "sign"
            if depth == 0 and rest[at].text == "d" and rest[at + 1].kind == "name" and is_last:
                inner -= 1
            if inner < 0 and (flat(below) == "ℝ" or (below and above)):
                self.at += at + 2
                body = self.group(rest[:at]) if at else ast.Constant(1)
                ends = [ast.UnaryOp(ast.USub(), call("infinity")), call("infinity")]
                ends = [self.group(below), self.group(above)] if above else ends
                return call("integral", body, ast.Name(rest[at + 1].text), *ends)
        raise Misread(r"write an integral with both limits, as in \int_0^1 f(t) \, dt", sign.at)

    def _indicator(self) -> ast.expr:
        """With no condition, it is a vector of ones."""
        start = self.at
        tokens = self.script() if self.skips("_") else self.inside() if self.comes(*_GROUPS) else []
        if any(token.is_sign(*RELATIONS) for token in tokens):
            return call("indicator", self.group(tokens))
        self.at = start
        return call("ones", *([self.group(self.script())] if self.skips("_") else []))

    def _chance(self, name: str) -> ast.expr:
        """Read a mean, a variance or a probability, perhaps given an event."""
        if self.skips("_"):
            start, script = self.peek(), self.script()
            if any(token.is_sign("(", "[") for token in script):
                raise Misread("give each law in where, and not in a subscript", start.at)
            names = [ast.Name(token.text) for token in script if token.kind == "name"]
            found = self._chance(name)
            return call("only_over", found, *names) if self.vocabulary.is_closed else found
        if not self.comes(*_GROUPS):
            return call(name, self.body(ast.Tuple([]), "mean"))
        opening, tokens = self.peek(), self.inside()
        parts = split(tokens, "∣")[0]
        if not parts[1:] and len(bars := split(tokens, "|")[0]) == 2:
            parts = bars
        found = call(name, *map(self.group, parts))
        if name == "E" and opening.text == "(" and self.comes("^"):
            raise ambiguous("E[(...)^p]", "E[...]^p", opening.at)
        self.bare_operand = None
        return found

    # Names and functions

    def _plain(self, word: str) -> ast.expr:
        name = self.vocabulary.declared(word)
        if name is None and spelled(word) in NUMBERS:
            return ast.Constant(NUMBERS[spelled(word)])
        return ast.Name(name or word)

    def is_an_order(self, word: str) -> bool:
        return bool(re.fullmatch(ORDER, spelled(word))) and not self.vocabulary.declared(word)

    def _function_of(self, word: str, token: Token, ahead: int = 0) -> str | None:
        """Return the function that a word stands for, given the token that follows it."""
        after = self.peek(ahead)
        has_brackets = after.is_sign(*_GROUPS)
        if self.is_an_order(word):
            return spelled(word) if has_brackets else None
        name = "log" if re.fullmatch(r"log_?[0-9]+", word) else SPELLINGS.get(spelled(word))
        is_a_letter = len(word) == 1 or spelled(word) in LETTERS
        if name is None or (token.style == "command" and not is_a_letter and word == token.text):
            return name
        if self.vocabulary.declared(word):
            return name if name in BASIC and after.is_sign("(") else None
        if self.vocabulary.is_closed:
            return name if has_brackets or name == "E" or not is_a_letter else None
        if name == "E":
            return name if after.is_sign("[") else None
        is_applied = after.kind in ("name", "number") or after.is_sign(*_OPENINGS)
        is_meant = has_brackets and not is_a_letter
        return name if name == "log" or is_meant or (name in BASIC and is_applied) else None

    def _name(self) -> ast.expr:
        token = self.take()
        word, vocabulary = token.text, self.vocabulary
        is_a_user_function = vocabulary.kind(word) == "function"
        function = None if is_a_user_function else self._function_of(word, token)
        if function and (function in (*BASIC, "E", "P", "Var") or not self.comes("_")):
            return self._function(function, word)
        is_squared = flat(self.tokens[self.at : self.at + 4]).startswith("^2")
        if spelled(word) == "chi" and is_squared and not vocabulary.declared(word):
            self.take()
            self.script()
            return self._function("chi2", word)
        base, primes, script, power = self._decorations(word)
        label = flat(script)
        name = f"{base}_{label}{primes}" if script else base + primes
        if vocabulary.declared(name) or not script:
            found = self._applied(name, token)
        elif vocabulary.kind(base + primes) in ("array", "formula") or label in ("+", "-"):
            found = self._lowered(_placed(self._plain(base + primes), token), script)
        elif self.comes(*_GROUPS) and (function := SPELLINGS.get(spelled(name))):
            found = self._function(function, name)
        elif self.comes("(") and base in _SPECTRA and vocabulary.is_closed:
            found = call(_SPECTRA[base], self.group(self.inside()), self.group(script))
        elif base == "I" and vocabulary.is_closed and not vocabulary.declared(base):
            found = call("identity", self.group(script))
        else:
            found = self._applied(name, token)
        if vocabulary.kind(name) == "array" or isinstance(found, ast.Subscript):
            found = self._with_entry(found)
        self.bare_operand = None
        return self._raised(found, power) if power else found

    def _decorations(self, word: str) -> tuple[str, str, list[Token], list[Token]]:
        """Return a name's stem, its primes, its subscript, and a power that stands before that."""
        primes, script, power = "", list[Token](), list[Token]()
        while self.comes("'", "^", "_"):
            start, sign = self.at, self.take().text
            if sign == "'":
                primes += "'"
                continue
            is_a_script = self.comes("{", "*", "'") or sign == "_" or self.peek(1).is_sign("_")
            found = self.script() if is_a_script else []
            text = flat(found)
            is_indexed = self.vocabulary.kind(word) == "array" and _is_a_count_in_brackets(found)
            if not script and (sign == "_" or is_indexed):
                script = found[1:-1] if sign == "^" else found
            elif sign == "^" and text == "*":
                word += "_star"
            elif sign == "^" and set(text) == {"'"}:
                primes += text
            elif sign == "^" and self.comes("_") and not (script or power):
                power = found
            else:
                self.at = start
                break
        return word, primes, script, power

    def _applied(self, name: str, token: Token) -> ast.expr:
        """Read a name, which a bracket may follow as its argument or as a factor."""
        found, kind = _placed(self._plain(name), token), self.vocabulary.kind(name)
        if kind == "function":
            power = self.script() if self.skips("^") else None
            if not self.comes(*_GROUPS):
                raise Misread(f"{name} is a function, so it needs its arguments", token.at)
            found = call("apply", found, *self._arguments())
            return self._raised(found, power) if power else found
        if not self.comes("(") or kind in ("array", "formula") or isinstance(found, ast.Constant):
            return found
        if kind is None and not is_unknown_constant(name):
            return (
                found
                if name == "I" and self.vocabulary.is_closed
                else call(name, *self._arguments())
            )
        is_one_name = self.peek(1).kind == "name" and self.peek(2).is_sign(")", ",")
        if is_one_name and (kind is None or self.vocabulary.is_closed or name in SPELLINGS):
            argument = self.peek(1).text
            raise ambiguous(f"a function of {argument}", f"{name} * {argument}", token.at)
        return found

    def _with_entry(self, array: ast.expr) -> ast.expr:
        """x(i + 1) is an entry, since the bracket holds only whole numbers. A(x + y) is not."""
        if not self.comes("("):
            return array
        start, tokens = self.at, self.inside()
        for token in tokens:
            is_an_index = token.kind == "name" and self.vocabulary.kind(token.text) in (
                None,
                "whole",
            )
            if not (
                token.text.isdigit()
                or token.is_sign(*"+-,'")
                or (is_an_index and token.text != "I")
            ):
                self.at = start
                return array
        return ast.Subscript(array, self.group(tokens))

    def _arguments(self, is_a_pair: bool = False) -> list[ast.expr]:
        """The arguments of a divergence may be parted by bars."""
        tokens = self.inside()
        while tokens and tokens[0].is_sign("{") and list(depths(tokens)).count(0) == 2:
            tokens = tokens[1:-1]
        parts = [part for part in split(tokens, *_SEPARATORS)[0] if part]
        has_bars = len(split(tokens, "∣", ";")[1]) or len(split(tokens, "‖")[1]) == 1
        if (is_a_pair and len(parts) == 2) or has_bars:
            return list(map(self.group, parts))
        return items_of(self.group(tokens))

    def _function(self, name: str, word: str) -> ast.expr:
        if name in ("E", "P", "Var"):
            return self._chance(name)
        if name in ("max", "min") and self.comes("_"):
            return self._over(name)
        start, base, power = self.peek(), None, None
        if digits := re.fullmatch(r"log_?([0-9]+)", word):
            base = _literal(start._replace(text=digits[1]))
        while self.comes("_", "^", "**"):
            if self.take().text == "_" and name == "log":
                base = self.group(self.script())
            elif self.peek(-1).is_sign("_"):
                raise Misread(f"{word} takes no subscript", start.at)
            else:
                script = self.inside() if self.comes("(") else self.script()
                if _is_a_count_in_brackets(script) or flat(script) == "-1":
                    raise ambiguous(f"a power of {word}", f"{word} repeated or inverted", start.at)
                power = self.group(script)
        if self.comes(*_GROUPS):
            parts = self._arguments(is_a_pair=name in DIVERGENCES)
            self.bare_operand = None
        else:
            self.bare_operand = None
            parts = [self._with_scripts(self._atom())]
            is_closed_off = text_of(parts[0]).startswith(("sum_over", "prod_over"))
            self.bare_operand = None if is_closed_off else self.bare_operand or parts[0]
        found = _call(name, parts, base)
        return binary(found, "^", power) if power else found


def _call(name: str, parts: list[ast.expr], base: ast.expr | None) -> ast.expr:
    if name in ("max", "min") and len(parts) > 1:
        parts = without_dots(name, parts)
        return call(name, *parts) if parts[1:] else parts[0]
    if base is None:
        return call(name, *parts)
    if text_of(base) == "2":
        return call("log2", *parts)
    return binary(call("log", *parts), "/", call("log", base))


def _literal(token: Token) -> ast.expr:
    try:
        return ast.Constant(ast.literal_eval(token.text))
    except SyntaxError:
        raise Misread(f"{token.text} cannot stand in a formula", token.at) from None


def _part(base: ast.expr, sign: str) -> ast.expr:
    """Return the positive or the negative part."""
    return call("max", base if sign == "+" else ast.UnaryOp(ast.USub(), base), ast.Constant(0))


def _is_a_count_in_brackets(script: Sequence[Token]) -> bool:
    r"""As in x^{(t)}, x^{(t + 1)} or \log^{(2)}."""
    return bool(re.fullmatch(r"\((\w+|[a-z][-+]1)\)", flat(script)))


def _is_doubled(opening: Token, inside: Sequence[Token], closing: Token) -> bool:
    """Tell ||x|| from ||x| - |y||."""
    bars = [at for at, token in enumerate(inside) if token.is_sign("|")]
    return opening.text == "|" and bars == [0, len(inside) - 1] and inside[-1].end == closing.at


def _placed(node: ast.expr, token: Token) -> ast.expr:
    node.col_offset = token.at
    return node
