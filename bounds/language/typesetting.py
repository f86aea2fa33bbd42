"""A formula that goes with a measure, set as TeX."""

import ast
import re

from greedybounds.bounds.notation.spellings import name_in_tex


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
