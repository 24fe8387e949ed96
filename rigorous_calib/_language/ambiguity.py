"""Spellings that the grammar reads in one way and a person might in another. They are refused."""

from itertools import pairwise
from typing import NoReturn

from lark import Token

from .refusals import Misread, Withdrawn, either
from .syntax import Syntax, source, start

# LaTeX prints these with no mark of where their argument ends.
_OPERATORS = ("exp", "log", "ln", "log2", "log10", "cosh", "sinh", "tanh")


def _either(first: str, second: str, node: Syntax) -> NoReturn:
    raise Misread(either(first, second), start(node))


def _unsigned(node: Syntax) -> Syntax:
    return _unsigned(node.children[1]) if node.data == "negation" else node


def _is(node: Syntax, rule: str, word: str) -> bool:
    return bool(node.data == rule and node.children[0] == word)


def _unbraced(text: str, node: Syntax) -> Syntax:
    """LaTeX does not print plain braces."""
    is_braced = node.data == "group" and text[start(node)] == "{"
    return _unbraced(text, node.children[0]) if is_braced else node


def _whole_number(text: str, node: Syntax) -> int | None:
    node = _unbraced(text, node)
    is_whole = node.data == "number" and node.children[0].isdigit() and len(node.children[0]) < 100
    return int(node.children[0]) if is_whole else None


def _mixed_number(text: str, left: Syntax, right: Syntax) -> None:
    r"""2\frac{1}{2} is two and a half to some readers, and 1 to others."""
    whole = _whole_number(text, _unsigned(left))
    fraction = _unbraced(text, right.children[0] if right.data == "power" else right)
    if whole is None or fraction.data != "fraction":
        return
    above, below = (_whole_number(text, part) for part in fraction.children)
    if above and below and above < below:
        reason = either(f"({whole} + {above}/{below})", f"{whole}*({above}/{below})")
        raise Misread(reason, start(right), Withdrawn)


def _script_after_braces(text: str, node: Syntax) -> None:
    r"""\log{q_y}^2 prints as the log of a square, and reads as the square of a log."""
    call = node.children[0]
    if call.data != "call" or len(call.children) != 2:
        return
    name, argument = call.children
    opener = text[name.end_pos :].lstrip()[0]
    is_bracketed = _unbraced(text, argument).data == "group"
    if opener == "{" and name in _OPERATORS and not is_bracketed:
        inner = source(text, argument, argument)
        script = text[call.meta.end_pos : node.meta.end_pos].strip()
        reason = either(f"{name}({inner}){script}", f"{name}(({inner}){script})")
        raise Misread(reason, call.meta.end_pos, Withdrawn)


def _side_by_side(text: str, left: Syntax, right: Syntax) -> None:
    """Two factors with no sign between them."""
    a, b = source(text, left, left), source(text, right, right)
    if text[start(right)] in "0123456789." and text[start(right) :][:2] not in ("1{", "1["):
        raise Misread(f"an operator is missing: write {a}*{b} or {a} + {b}", start(right))
    _mixed_number(text, left, right)
    left = _unsigned(left)
    if left.data not in ("power", "prefix"):
        return
    head, last = left.children
    if left.data == "prefix" and head.lower() not in (*_OPERATORS, "sqrt"):
        return  # no function that goes without brackets, as the reader will say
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
    if node.data in ("power", "superscript", "positive"):
        _script_after_braces(text, node)
    if node.data == "power" and (clipped := _unsigned(parts[1])).data == "positive":
        exponent = clipped.children[0]
        if clipped is not parts[1] or text[start(exponent)] not in "{0123456789":
            base, power = source(text, parts[0], parts[0]), source(text, parts[1], exponent)
            _either(f"{base}_+^{power}", f"({base}^{power})_+", clipped)
