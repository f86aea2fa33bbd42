"""A place in a list of tokens, with the steps that any part of the parser takes."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.spellings import BRACKETS
from greedybounds.bounds.notation.tokens import Token, depths

Read = TypeVar("Read")
_SHOWN = {"frac": r"\frac", "root": r"\sqrt", "(|": "|", "|)": "|", "(‖": "‖", "‖)": "‖"}


class Cursor:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.at = list(tokens), 0

    def peek(self, ahead: int = 0) -> Token:
        if self.at + ahead < len(self.tokens):
            return self.tokens[self.at + ahead]
        end = self.tokens[-1].end if self.tokens else 0
        return Token("end", "", end, end)

    def comes(self, *signs: str) -> bool:
        return self.peek().is_sign(*signs)

    def take(self) -> Token:
        token = self.peek()
        self.at += 1
        return token

    def skips(self, *signs: str) -> bool:
        """Take the next token if it is one of these signs."""
        if found := self.comes(*signs):
            self.at += 1
        return found

    def expect(self, *signs: str) -> Token:
        if not self.comes(*signs):
            raise self.unexpected()
        return self.take()

    def unexpected(self) -> Misread:
        token = self.peek()
        shown = _SHOWN.get(token.text, token.text) or "the end"
        return Misread(f"{shown} is not expected there", token.at)

    def rest_of_the_group(self) -> list[Token]:
        """Return the tokens from here to the bracket that closes the present group."""
        rest = self.tokens[self.at :]
        end = next((at for at, depth in enumerate(depths(rest)) if depth < 0), len(rest))
        return rest[:end]

    def inside(self) -> list[Token]:
        """Take a group in brackets, and return what it holds."""
        closing = BRACKETS[self.expect(*BRACKETS).text]
        found = self.rest_of_the_group()
        self.at += len(found)
        self.expect(closing)
        return found

    def script(self) -> list[Token]:
        """Take what follows ^ or _: a group in braces, or one token."""
        if self.comes("{"):
            return self.inside()
        if self.peek().kind == "end":
            raise self.unexpected()
        return [self.take()]

    def within(self, tokens: Sequence[Token], read: Callable[[], Read]) -> Read:
        """Read all of these tokens, and come back to the present place."""
        before = self.tokens, self.at
        self.tokens, self.at = list(tokens), 0
        try:
            found = read()
            if self.peek().kind != "end":
                raise self.unexpected()
        finally:
            self.tokens, self.at = before
        return found


def flat(tokens: Sequence[Token]) -> str:
    """Return a script as a part of a name, as t+1 in x_t+1."""
    return "".join(token.text for token in tokens if not token.is_sign("{", "}"))
