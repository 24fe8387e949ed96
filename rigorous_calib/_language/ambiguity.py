"""Spellings that the grammar reads in one way and a person might in another. They are refused."""

from itertools import pairwise
from typing import NoReturn

from lark import Token

from .syntax import Syntax, source, start
from .tokens import Misread


def _either(first: str, second: str, node: Syntax) -> NoReturn:
    raise Misread(f"this is ambiguous: write {first} or {second}", start(node))


def _unsigned(node: Syntax) -> Syntax:
    return _unsigned(node.children[1]) if node.data == "negation" else node


def _is(node: Syntax, rule: str, word: str) -> bool:
    return bool(node.data == rule and node.children[0] == word)


def _side_by_side(text: str, left: Syntax, right: Syntax) -> None:
    """Two factors with no sign between them."""
    a, b = source(text, left, left), source(text, right, right)
    if text[start(right)] in "0123456789." and text[start(right) :][:2] not in ("1{", "1["):
        raise Misread(f"an operator is missing: write {a}*{b} or {a} + {b}", start(right))
    left = _unsigned(left)
    if left.data not in ("power", "prefix"):
        return
    head, last = left.children
    if left.data == "power":
        # t^2 K and t^2(1 + t) are clear, but e^2 t, t^2K and e^t(1 + t) are not.
        exponent = _unsigned(last)
        touches = left.meta.end_pos == start(right)
        if exponent.data != "number":
            unclear = exponent.data != "group" and touches
        else:
            unclear = _is(head, "letter", "e") or (touches and right.data in ("letter", "score"))
        if not unclear:
            return
    before, inner = text[start(left) : start(last)].strip(), source(text, last, last)
    _either(f"{before}({inner}*{b})", f"{before}({inner})*{b}", right)


def _quotient(text: str, parts: list[Syntax], slash: int) -> None:
    above, below, *after = parts[slash - 1], *parts[slash + 1 :]
    a, b = source(text, parts[0], above), source(text, below, below)
    if after and not isinstance(after[0], Token):
        c = source(text, after[0], after[0])
        _either(f"{a}/({b}*{c})", f"({a}/{b})*{c}", after[0])
    above = _unsigned(above)
    if above.data == "power" and _is(_unsigned(above.children[1]), "number", "1"):
        base, one = (source(text, x, x) for x in above.children)
        _either(f"{base}^({one}/{b})", f"({base}^{one})/{b}", parts[slash])
    below = _unsigned(below)
    if below.data == "reduction" and below.children[1].data == "product":
        signs = [part for part in below.children[1].children if isinstance(part, Token)]
        if signs:
            inner = text[start(below) : start(signs[0])].strip()
            _either(f"{a}/({b})", f"{a}/({inner}){b[start(signs[0]) - start(below) :]}", signs[0])


def refuse(node: Syntax, text: str) -> None:
    parts = node.children
    if node.data == "product":
        for position, (left, right) in enumerate(pairwise(parts)):
            if right == "/":
                _quotient(text, parts, position + 1)
            elif not isinstance(left, Token) and not isinstance(right, Token):
                _side_by_side(text, left, right)
    if node.data == "power" and (clipped := _unsigned(parts[1])).data == "positive":
        exponent = clipped.children[0]
        if clipped is not parts[1] or text[start(exponent)] not in "{0123456789":
            base, power = source(text, parts[0], parts[0]), source(text, parts[1], exponent)
            _either(f"{base}_+^{power}", f"({base}^{power})_+", clipped)
