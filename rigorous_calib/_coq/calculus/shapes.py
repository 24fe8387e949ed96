"""Formulas in t: building them, their floats, and their kinks."""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.expansion.substitution import map_operands, substitute
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, operands, unpacked
from ..._trusted.intervals.ends import INF, NEG_INF, ONE, ZERO, End, finite, is_finite
from ..formulas import rational_exponent
from ..script import real


def plus(*terms: Formula) -> Formula:
    return "+", *terms


def times(*factors: Formula) -> Formula:
    """A sum of one term keeps -1 * b from being written as - b."""
    return "*", ("+", factors[0]), *factors[1:]


def negative(a: Formula) -> Formula:
    return "*", -ONE, a


def minus(a: Formula, b: Formula) -> Formula:
    return "+", a, negative(b)


def raised(a: Formula, p: int | mpq) -> Formula:
    return "^", a, mpq(p)


def over(a: Formula, b: Formula) -> Formula:
    return times(a, raised(b, -1))


def at(formula: Formula, t: Formula) -> Formula:
    return substitute(formula, "t", plus(t))


def replaced(formula: Formula, by: Mapping[Formula, Formula]) -> Formula:
    return by[formula] if formula in by else map_operands(formula, lambda x: replaced(x, by))


class Span(NamedTuple):
    """An open interval, unless it is closed at its finite ends."""

    lo: End
    hi: End
    is_closed: bool = False

    @property
    def ends(self) -> str:
        lo = f"(Finite {real(finite(self.lo))})" if is_finite(self.lo) else "m_infty"
        hi = f"(Finite {real(finite(self.hi))})" if is_finite(self.hi) else "p_infty"
        return f"{lo} {hi}"

    @property
    def text(self) -> str:
        return f"({'within' if self.is_closed else 'between'} {self.ends})"

    @property
    def middle(self) -> mpq:
        if is_finite(self.lo):
            return finite(self.lo + self.hi) / 2 if is_finite(self.hi) else finite(self.lo) + 1
        return finite(self.hi) - 1 if is_finite(self.hi) else ZERO


REALS, PROPER = Span(NEG_INF, INF), Span(ZERO, ONE)
Line = tuple[mpq, mpq]  # an offset and a slope


def line(formula: Formula, near: mpq) -> Line | None:
    """The formula near a point that is no kink, if it is affine there by its form."""
    op = unpacked(formula)[0]
    if not isinstance(formula, tuple):
        return (ZERO, ONE) if op == "t" else None if isinstance(op, str) else (op, ZERO)
    found = [line(x, near) for x in operands(formula)]
    lines = [x for x in found if x is not None]
    if len(lines) < len(found):
        return None
    if op == "+":
        return sum((x[0] for x in lines), ZERO), sum((x[1] for x in lines), ZERO)
    if op == "*" and sum(x[1] != 0 for x in lines) <= 1:
        weight = math.prod((x[0] for x in lines if not x[1]), start=ONE)
        offset, slope = next((x for x in lines if x[1]), (ONE, ZERO))
        return weight * offset, weight * slope
    if op == "^" and not lines[0][1] and lines[0][0] and lines[1][0].denominator == 1:
        return lines[0][0] ** int(lines[1][0]), ZERO
    if op in ("max", "min", "abs"):
        lines += [(-lines[0][0], -lines[0][1])] * (op == "abs")
        return (min if op == "min" else max)(lines, key=lambda x: x[0] + x[1] * near)
    return None


def rational(formula: Formula, values: Mapping[str, mpq]) -> mpq | None:
    """The value, if it is rational by the form. `values` has the variables and the parameters."""

    def filled(x: Formula) -> Formula:
        op, *rest = unpacked(x)
        name = rest[0] if op == "parameter" else x
        return values[name] if isinstance(name, str) else map_operands(x, filled)

    found = line(filled(formula), ZERO)
    return None if found is None else found[0]


def is_root(formula: Formula) -> bool:
    p = rational_exponent(formula) if unpacked(formula)[0] == "^" else None
    return p is not None and p.denominator != 1


def _kink(formula: Formula, span: Span) -> mpq | None:
    for x in operands(formula):
        if (inner := _kink(x, span)) is not None:
            return inner
    op = unpacked(formula)[0]
    rivals = operands(formula) if op in ("max", "min") else ()
    rivals = (operands(formula)[0], ZERO) if op == "abs" or is_root(formula) else rivals
    for a, b in combinations([line(x, span.middle) for x in rivals], 2):
        if a and b and a[1] != b[1] and span.lo < (t := (b[0] - a[0]) / (a[1] - b[1])) < span.hi:
            return t
    return None


def pieces(formula: Formula, span: Span) -> list[Span]:
    """The open intervals between the kinks."""
    if (t := _kink(formula, span)) is None:
        return [Span(span.lo, span.hi)]
    return pieces(formula, Span(span.lo, t)) + pieces(formula, Span(t, span.hi))


_FLOATS: dict[str, Callable[..., Any]] = {
    "+": lambda *x: sum(x),
    "*": lambda *x: math.prod(x),
    "max": lambda *x: reduce(np.maximum, x),
    "min": lambda *x: reduce(np.minimum, x),
    "^": np.float_power,
    "abs": np.abs,
    "exp": np.exp,
    "log": np.log,
    "softplus": lambda t: np.logaddexp(0, t),
    "sigmoid": lambda t: np.exp(-np.logaddexp(0, -t)),
}


def value(formula: Formula, t: Any, share: Any = 0.5) -> Any:
    """A guide for the search, at a float or an array. K is 2, and each parameter is at this share
    of its range."""
    op, *rest = unpacked(formula)
    if not isinstance(formula, tuple):
        return t if op == "t" else 2.0 if op == "K" else float(op)
    if op == "parameter":
        return float(rest[2]) + share * float(rest[3] - rest[2])
    with np.errstate(all="ignore"):
        return _FLOATS[op](*(value(x, t, share) for x in rest)) if op in _FLOATS else math.nan


def short(x: float, bits: int = 14) -> mpq:
    """The nearest rational with so many bits."""
    unit = mpq(2) ** (math.frexp(x)[1] - bits)
    return round(x / float(unit)) * unit


def is_number(formula: Formula) -> bool:
    return not any(tree.mentions(formula, name) for name in ("t", "K", "parameter"))
