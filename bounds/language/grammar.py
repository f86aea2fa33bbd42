"""The grammar of formulas, conditions and statements. It gives Python's nodes, to be walked."""

import ast
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache, reduce
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from greedybounds.bounds.language.notation import UPRIGHT, simplified, spelled

_GRAMMAR = r"""
?list: either | either "," -> tuple | either ("," either)+ ","? -> tuple
?either: both ("or" both)*
?both: negation ("and" negation)*
?negation: chain | "not" negation -> negate
?chain: extreme (RELATION extreme)*
?extreme: sum (EXTREME sum)*
?sum: term (SIGN term)*
?term: signed (TIMES signed | factor)*
?signed: factor | SIGN signed -> sign
?factor: open | group | group _POWER signed -> power
?open: atom | atom _POWER signed -> power | function open -> bare
?atom: NUMBER | NAME | STRING | function group -> call
    | "⁄" operand operand -> fraction | "√" operand -> sqrt | "√[" sum "]" operand -> root
    | "⌈" extreme "⌉" -> ceil | "⌊" extreme "⌋" -> floor
?operand: atom | group
function: FUNCTION (_POWER (NUMBER | NAME | group))?
group: "(" list ")" | "[" list "]" | "{" list "}"

RELATION: /[<>=!]=|[<>=~∼≲≳≍]/
EXTREME: /[∨∧]/
SIGN: /[-+]/
TIMES: /\*(?!\*)|\//
_POWER: /\*\*|\^/
NUMBER: /0[xob][0-9a-f_]+|(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9][0-9_]*)(?:e[-+]?[0-9][0-9_]*)?/i
NAME: /`?[^\W\d][\w\u0300-\u036f]*'*/
STRING: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/
%declare FUNCTION
%ignore /\s+|#.*/
"""
_NORM = re.compile(r"\\\||‖|\\l?Vert")
_QUOTED = r"""((?<![\w'}])(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'))"""
_NODES: dict[str, Any] = {"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div, "^": ast.Pow}
_NODES |= {"<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE, "!=": ast.NotEq}
_NODES |= {"==": ast.Eq, "=": ast.Eq}
FUNCTIONS = ("sqrt", "log", "log2", "exp", "min", "max", "abs", "ceil", "floor")
_LOG = r"ln|log(?:_?([0-9]+))?"
ORDER = r"(O|Omega|Theta)(_tilde)?"
UNKNOWN_CONSTANT = r"[Cc](?:_?[0-9]+)?'*"
_OPENINGS = ("(", "[", "{")
_MOST_DEPTH = 150  # a deeper tree would exhaust Python's stack when it is printed or pickled


class Named(float):
    """π or e, which keeps its name when it is printed."""

    def __repr__(self) -> str:
        return "pi" if self == math.pi else "e"


_NUMBERS = {"pi": Named(math.pi), "e": Named(math.e)}


def unknown_name(kind: str, name: str, known: Iterable[str]) -> ValueError:
    known = list(known)
    by_case = [other for other in known if other.casefold() == name.casefold()]
    close = by_case or get_close_matches(name, known, n=1, cutoff=0.5)
    hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(known) or 'none'}"
    return ValueError(f"unknown {kind} {name}; {hint}")


def binary(left: ast.expr, sign: str, right: ast.expr) -> ast.expr:
    return ast.BinOp(left, _NODES[sign](), right)


def call(name: str, *parts: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name), list(parts), [])


def text_of(node: ast.expr) -> str:
    """Return text that is read as the same tree."""
    return ast.unparse(node).replace(" ** ", "^")


class Reader:
    """The ``known`` names settle what a word is. ``letters`` are other ways to write names."""

    def __init__(self, known: Collection[str], letters: Mapping[str, str] | None) -> None:
        meant = {name: name for name in known} | dict(letters or {})
        # A norm is no word, so it is replaced just as it is written, the longest first.
        self._norms = sorted(filter(_NORM.search, letters or ()), key=len, reverse=True)
        meant |= {meant[norm]: meant[norm] for norm in self._norms}
        keys = [spelled(name) for name in meant]
        alike = {spelled(name): meant[name] for name in meant if keys.count(spelled(name)) == 1}
        self.known, self.meant = set(known), alike | meant

    def declared(self, word: str) -> str | None:
        return self.meant.get(word) or self.meant.get(spelled(word))

    def tokens(self, text: str) -> list[Token]:
        for norm in self._norms:
            text = text.replace(norm, f" {self.meant[norm]} ")
        parts = re.split(_QUOTED, text)
        parts[::2] = map(simplified, parts[::2])
        try:
            return list(_parser().lex(re.sub(r"[.,;]\s*$", "", "".join(parts))))
        except UnexpectedInput as error:
            raise ValueError(f"{error.char} cannot stand in a formula") from None  # type: ignore[attr-defined]

    def tree(self, tokens: list[Token]) -> ast.expr:
        parser = _parser().parse_interactive()
        try:
            for token in self._settled(tokens):
                parser.feed_token(token)
            tree = _node(parser.feed_eof())  # type: ignore[no-untyped-call]
        except UnexpectedInput as error:
            found = error.token or "the end"  # type: ignore[attr-defined]
            raise ValueError(f"{found} is not expected there") from None
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        level: list[ast.AST] = [tree]
        for _ in range(_MOST_DEPTH):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise ValueError("it is nested too deeply")
        return tree

    def _settled(self, tokens: list[Token]) -> Iterator[Token]:
        """Make each word a function, a number, a name, or a product of declared names."""
        edge = Token("EDGE", "")
        for at, token in enumerate(tokens):
            two_back, before = [edge, edge, *tokens[:at]][-2:]
            after = tokens[at + 1] if at + 1 < len(tokens) else edge
            # Nothing shows where a root or an exponent without brackets ends.
            opening = two_back + before if two_back.type == "_POWER" and before == "-" else before
            is_open = opening in ("√", "^", "**", "^-", "**-")
            if token.type == "NUMBER" and after.type == "NUMBER" and not is_open:
                raise ValueError(f"write * between {token} and {after}, or join them")
            is_glued = after.type == "NAME" and token.end_pos == after.start_pos
            if token.type == "NUMBER" and is_glued and is_open and before.type != "_POWER":
                raise _ambiguous(f"{opening}({token}) * {after}", f"{opening}({token} * {after})")
            if token.type != "NAME":
                yield token
                continue
            word = token.removeprefix(UPRIGHT)
            if word in ("and", "or"):
                yield Token(word.upper(), word)
                continue
            if self.is_function(word, after):
                yield Token("FUNCTION", spelled(word))
                continue
            first, *rest = names = self._product(word)
            if rest and word != token:
                raise _ambiguous(f"one name, {word}", " * ".join(names))
            if rest and is_open:
                others = " * ".join(rest)
                raise _ambiguous(f"{opening}({first}) * {others}", f"{opening}({first} * {others})")
            if after == "(" and not rest and not self._is_symbol(word):
                raise unknown_name("function", word, FUNCTIONS)
            for name in names:
                if not self.declared(name) and spelled(name) in _NUMBERS:
                    yield Token("NUMBER", spelled(name))
                else:
                    yield Token("NAME", self.declared(name) or {"λ": "lambda"}.get(name, name))

    def is_function(self, word: str, after: Token) -> bool:
        if re.fullmatch(ORDER, spelled(word)):
            return after in _OPENINGS and not self.declared(word)
        is_log = bool(re.fullmatch(_LOG, word))
        is_applied = after.type in ("NAME", "NUMBER") or after in (*_OPENINGS, *"⁄√⌈⌊")
        if self.declared(word) and after != "(":
            return False
        return is_log or (is_applied and word in FUNCTIONS)

    def _is_symbol(self, word: str) -> bool:
        is_constant = spelled(word) in _NUMBERS or re.fullmatch(UNKNOWN_CONSTANT, word)
        return bool(self.declared(word) or is_constant)

    def _product(self, word: str) -> list[str]:
        """Split a word into declared names, after one C at most. Any other word is a name."""
        if self._is_symbol(word):
            return [word]
        if word[:1] in ("c", "e") and len(word) == 2 and self.declared(word[1]):
            return list(word)  # as in log(ep/s). A longer word, such as eps, is likelier a name
        ways: list[list[list[str]]] = [[[]]]  # up to two ways to split each prefix
        longest = max(map(len, self.meant), default=0) + len("C_0")
        for end in range(1, len(word) + 1):
            ways.append([])
            for start in range(max(end - longest, 0), end):
                piece = word[start:end]
                is_constant = piece == "π" or (not start and re.fullmatch(r"C|[Cc]_\d", piece))
                if ways[start] and (is_constant or self.declared(piece)):
                    ways[end] += [[*way, piece] for way in ways[start][:2]]
        if len(ways[-1]) > 1:
            raise _ambiguous(*(" * ".join(way) for way in ways[-1][:2]))
        return ways[-1][0] if ways[-1] else [word]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="list", parser="lalr", lexer="basic")


def _ambiguous(*readings: str | ast.expr) -> ValueError:
    first, second = (each if isinstance(each, str) else text_of(each) for each in readings)
    return ValueError(f"it is ambiguous, and may mean {first} or {second}; write the one you mean")


def _node(tree: Any) -> ast.expr:
    match tree:
        case Token("NAME", name):
            return ast.Name(name)
        case Token("NUMBER" | "STRING", text):
            try:
                return ast.Constant(_NUMBERS.get(text) or ast.literal_eval(text))
            except SyntaxError:
                raise ValueError(f"{text} cannot stand in a formula") from None
        case Tree("group", [inner]):
            return _node(inner)
        case Tree("tuple", parts):
            return ast.Tuple(list(map(_node, parts)))
        case Tree("either" | "both" as kind, parts):
            return ast.BoolOp(ast.Or() if kind == "either" else ast.And(), list(map(_node, parts)))
        case Tree("negate", [inner]):
            return ast.UnaryOp(ast.Not(), _node(inner))
        case Tree("sign", [sign, inner]):
            return ast.UnaryOp(ast.USub() if sign == "-" else ast.UAdd(), _node(inner))
        case Tree("chain", [first, *rest]):
            if misplaced := [sign for sign in rest[::2] if sign not in _NODES]:
                raise ValueError(f"{misplaced[0]} can stand only between the sides of a statement")
            if any(_kind(middle) == "extreme" for middle in rest[1:-1]):
                raise _ambiguous("a min or a max", 'two conditions, joined by "and" or "or"')
            signs = [_NODES[str(sign)]() for sign in rest[::2]]
            return ast.Compare(_node(first), signs, list(map(_node, rest[1::2])))
        case Tree("extreme", parts):
            return _extreme(parts)
        case Tree("sum", [first, *rest]):
            pairs = zip(map(str, rest[::2]), map(_node, rest[1::2]), strict=True)
            return reduce(lambda total, pair: binary(total, *pair), pairs, _node(first))
        case Tree("term", parts):
            _require_one_reading(parts)
            return _term(parts)
        case Tree("power" | "fraction" as kind, [left, right]):
            return binary(_node(left), "^" if kind == "power" else "/", _node(right))
        case Tree("root", [degree, inner]):
            return binary(_node(inner), "^", binary(ast.Constant(1), "/", _node(degree)))
        case Tree("call" | "bare", [Tree(_, [name, *power]), inner]):
            argument = _node(inner)
            found = _call(
                str(name), argument.elts if isinstance(argument, ast.Tuple) else [argument]
            )
            return binary(found, "^", _node(power[0])) if power else found
    return call(str(tree.data), _node(tree.children[0]))


def _kind(tree: Any) -> str:
    return str(tree.data if isinstance(tree, Tree) else tree.type)


def _call(name: str, parts: list[ast.expr]) -> ast.expr:
    if not (log := re.fullmatch(_LOG, name)):
        return call(name, *parts)
    if log[1] in (None, "2"):
        return call("log2" if log[1] else "log", *parts)
    return binary(call("log", *parts), "/", call("log", ast.Constant(int(log[1]))))


def _group(kind: str, parts: list[Any]) -> Any:
    return Tree("group", [Tree(kind, parts) if parts[1:] else parts[0]])


def _extreme(parts: list[Any]) -> ast.expr:
    """Papers agree that a product binds tighter than these signs, but not that a sum does."""
    name = "max" if parts[1] == "∨" else "min"
    if len(set(parts[1::2])) > 1:
        raise _ambiguous("(a ∨ b) ∧ c", "a ∨ (b ∧ c)")
    found = call(name, *map(_node, parts[::2]))
    if any(_kind(part) == "sum" for part in parts):
        left, right = (p.children if _kind(p) == "sum" else [p] for p in (parts[0], parts[-1]))
        tight = _group("extreme", [left[-1], *parts[1:-1], right[0]]) if len(parts) == 3 else None
        other = tight and _node(Tree("sum", [*left[:-1], tight, *right[1:]]))
        raise _ambiguous(found, other or f"a sum with a {name} in it")
    return found


def _term(parts: list[Any]) -> ast.expr:
    found, sign = _node(parts[0]), "*"
    for part in parts[1:]:
        if _kind(part) == "TIMES":
            sign = str(part)
        else:
            found, sign = binary(found, sign, _node(part)), "*"
    return found


def _require_one_reading(parts: list[Any]) -> None:
    """Refuse a/bc, and a log with no brackets that may take in more than one factor."""
    for at, part in enumerate(parts[:-1]):
        following, end = parts[at + 1], at + 2
        while end < len(parts) and _kind(parts[end]) != "TIMES":
            end += 1
        is_product = _kind(following) != "TIMES"
        if at and parts[at - 1] == "/" and is_product:
            wide = _term(parts[at:end])
            other = _term([*parts[:at], Token("NAME", f"({text_of(wide)})"), *parts[end:]])
            raise _ambiguous(_term(parts), other)
        inner, outer = part, list[Any]()
        while _kind(inner) in ("sign", "bare", "power") and (
            _kind(inner) != "power" or _kind(inner.children[1]) == "bare"
        ):
            inner, outer = inner.children[1], [inner, *outer]
        if not any(_kind(each) == "bare" for each in outer):
            continue
        # log T log d is two logs, and log p / n is a rate. But log 1/δ and s log p/s are not.
        is_ratio = following == "/" and (
            _kind(inner) == "NUMBER"
            or parts[at + 2] in parts[:at]
            or (_kind(parts[at + 2]) == "NAME" and spelled(parts[at + 2]) == "delta")
        )
        if is_ratio or (is_product and _kind(following) not in ("bare", "call")):
            wider: Any = Token("NAME", text_of(_term([inner, *parts[at + 1 : end]])))
            for each in outer:
                wider = Tree(each.data, [each.children[0], wider])
            raise _ambiguous(_term(parts), _term([*parts[:at], wider, *parts[end:]]))
