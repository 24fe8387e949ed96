"""Parses text into a syntax tree, and points at the place where it goes wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from .._trusted import limits
from .._trusted.errors import InputError
from .tokens import Misread, tokens

Syntax = Any  # a lark Tree, whose children are trees and tokens

LENGTH = 10_000  # characters
_DEPTH = 4 * limits.FORMULA_DEPTH  # a bracket, a sum, a product and a sign may be one level
_CONTEXT = 60
_OPERAND = "a number, a name or a bracket is missing here, as in 1 + t or (1 + t)_+"
_ADVICE = {
    "_EQUALS": "'=' only names an argument, as in zhang(psi=-t, phi=exp); compare with >= or ==",
    "_COMMA": "a comma only separates arguments, as in max(0, t); decimals are written 0.5",
    "COMPARE": "put a comparison in brackets, as in [t >= 0]",
    "FOR": "'for' belongs inside a sum or a maximum, as in sum(s[k] for k != y)",
    "_IF": "a choice is written a if t < 1 else b",
    "_ELSE": "a choice is written a if t < 1 else b",
    "_POSITIVE": "a positive part follows a bracket, as in (1 + t)_+^2",
}


class _Lexer(Lexer):
    def __init__(self, _: object) -> None:
        """lark passes the grammar's patterns, of which there are none."""

    def lex(self, text: str) -> Iterator[Token]:  # type: ignore[override]
        for w in tokens(text):
            yield Token(w.kind, w.value, w.start, 1, w.start + 1, 1, w.end + 1, w.end)


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", lexer=_Lexer, propagate_positions=True)


def _advice(error: UnexpectedToken) -> str:
    if "_ELSE" in error.expected and error.token.type in ("$END", "_CLOSE"):
        return _ADVICE["_ELSE"]
    if error.expected == {"_OPEN"}:
        return r"a fraction is written \frac{1}{2} or 1/2"
    return _ADVICE.get(error.token.type, _OPERAND)


def parse(text: str) -> list[Syntax]:
    """One expression, or two with a comparison between them."""
    if len(text) > LENGTH:
        raise Misread(f"the text is longer than {LENGTH} characters", LENGTH)
    try:
        root: Syntax = _parser().parse(text)
    except UnexpectedToken as error:
        place = len(text) if error.token.type == "$END" else error.token.start_pos
        raise Misread(_advice(error), place or 0) from None
    level = [root]
    for _ in range(_DEPTH):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level:
        raise Misread(f"the formula nests over {limits.FORMULA_DEPTH} deep", start(level[0]))
    return list(root.children)


@lru_cache  # the catalogue's formulas are read at every use
def parse_expression(text: str) -> Syntax:
    expression, *rest = parse(text)
    if rest:
        raise Misread(_ADVICE["COMPARE"], start(rest[0]))
    return expression


def start(node: Syntax) -> int:
    return int((node.meta if isinstance(node, Tree) else node).start_pos)


def source(text: str, first: Syntax, last: Syntax) -> str:
    return text[start(first) : last.meta.end_pos]


@contextmanager
def pointing_into(text: str, what: str) -> Iterator[None]:
    """Turns a Misread into an InputError that shows the text with a caret under the place."""
    try:
        yield
    except Misread as error:
        first = max(0, error.position - _CONTEXT)
        shown = "".join(c if c.isprintable() else " " for c in text[first:][: 2 * _CONTEXT])
        caret = " " * (error.position - first) + "^"
        message = f"cannot read {what}: {error.reason}\n    {shown}\n    {caret}"
        raise InputError(message) from None
