"""Parses text into a syntax tree, and points at the place where it goes wrong."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from .._trusted import limits
from .refusals import Misread
from .tokens import tokens
from .typesetting import plain

Syntax = Any  # a lark Tree, whose children are trees and tokens

LENGTH = 10_000  # characters
_DEPTH = 4 * limits.FORMULA_DEPTH  # a bracket, a sum, a product and a sign may be one level
_CONTEXT = 60
_OPERAND = "a number, a name or a bracket is missing here, as in 1 + t or (1 + t)_+"
COMMA = "a comma only separates arguments, as in max(0, t); decimals are written 0.5"
_ADVICE = {
    "_EQUALS": "'=' only names an argument, as in zhang(psi=-t, phi=exp); compare with >= or ==",
    "_COMMA": COMMA,
    "_COLON": "a colon has no meaning here: divide with /, as in 1/2",
    "COMPARE": "put a comparison in brackets, as in [t >= 0]",
    "FOR": "'for' belongs inside a sum or a maximum, as in sum(s[k] for k != y)",
    "_IF": "a choice is written a if t < 1 else b",
    "_ELSE": "a choice is written a if t < 1 else b",
    "_POSITIVE": "a positive part follows a bracket, as in (1 + t)_+^2",
}
# What is left of \frac, \neq, \right and the like once a string's escapes have been applied.
_ESCAPED = re.compile(r"[\a\b\f\v][a-z]|\t(?:imes|ext|frac|anh)|\neq\b|\ne y|\r(?:ight|vert|m\b)")
_LOST_BACKSLASH = (
    "a backslash was taken for an escape: put LaTeX in 'single quotes' in a claims file, "
    'and in r"..." in Python'
)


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
        return r"a bracket is missing, as in \frac{1}{2} or 1[t >= 0]"
    return _ADVICE.get(error.token.type, _OPERAND)


def readable(typed: str) -> str:
    """The text that the positions in a syntax tree or a Misread refer to."""
    if len(typed) > LENGTH:
        raise Misread(f"the text is longer than {LENGTH} characters", LENGTH)
    return plain(typed).text


def parse(text: str) -> list[Syntax]:
    """One expression, or two with a comparison between them."""
    text = readable(text)
    try:
        root: Syntax = _parser().parse(text)
    except UnexpectedToken as error:
        place = len(text) if error.token.type == "$END" else error.token.start_pos
        raise Misread(_advice(error), place or 0) from None
    level = [root]
    for _ in range(_DEPTH):
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
        if not level:
            return list(root.children)
    raise Misread(f"the formula nests over {limits.FORMULA_DEPTH} deep", start(level[0]))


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
        position = error.position if len(text) > LENGTH else plain(text).origins[error.position]
        first = max(0, position - _CONTEXT)
        shown = "".join(c if c.isprintable() else " " for c in text[first:][: 2 * _CONTEXT])
        caret = " " * (position - first) + "^"
        reason = _LOST_BACKSLASH if _ESCAPED.search(text) else error.reason
        message = f"cannot read {what}: {reason}\n    {shown}\n    {caret}"
        raise error.error(message) from None
