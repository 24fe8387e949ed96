"""Shows from its form alone that a loss is convex, and defined, on all real scores."""

from collections.abc import Callable
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import Rejected
from ..expansion.expansion import Expansion
from ..formulas.graph import ATOMS, Atom, constant
from ..formulas.ranges import span
from ..formulas.tree import FUNCTIONS, Formula, indices, mentions, operands, subformulas, unpacked
from ..formulas.unary import Unary
from ..intervals.ends import ONE, ZERO
from ..intervals.interval import REALS, Interval
from ..rewrites.standard import STANDARD as algebra
from .relative import relative


class _Shape(NamedTuple):
    convex: bool
    concave: bool = False
    non_negative: bool = False

    def bends(self, sign: int) -> bool:
        return self.convex if sign > 0 else self.concave


def composes(f: Atom, u: Interval, sign: int, bends: Callable[[int], bool]) -> bool:
    """Whether sign * f(g) is convex, for g with values in u. `bends(s)` says that s * g is."""
    way = f.direction(u)
    return f.curvature(u) == sign and (bends(sign * way) if way else bends(1) and bends(-1))


def is_convex(loss: Formula, classes: int) -> bool:
    """For each y. A part that mentions no score is a constant, whatever classes it names."""
    numbers = Expansion(algebra, {"K": constant(classes)})

    def is_number(formula: Formula) -> bool:
        return not any(indices(part) for part in subformulas(formula))

    def shape(formula: Formula) -> _Shape:
        if is_number(formula):
            sign = span(numbers.node(formula), ZERO).lo >= 0
            return _Shape(True, True, sign)
        if not mentions(formula, "s"):
            return _Shape(True, True, relative(formula, classes).values.lo >= 0)
        op, *rest = unpacked(formula)
        args = [shape(operand) for operand in operands(formula)]
        if op == "s":
            return _Shape(True, True)
        if op in ("+", "sum"):
            return _Shape(*map(all, zip(*args, strict=True)))
        if op in ("max", "largest", "logsumexp"):
            return _Shape(all(a.convex for a in args), False, any(a.non_negative for a in args))
        f = ATOMS[op]() if op in FUNCTIONS and op in ATOMS else None
        if isinstance(f, Unary) and f.domain is REALS and f.need is None:
            convex, concave = (composes(f, REALS, sign, args[0].bends) for sign in (1, -1))
            return _Shape(convex, concave, f.range([REALS]).lo >= 0)
        if op == "log" and rest[0][0] in ("+", "sum"):
            return _Shape(is_log_convex(rest[0]))
        if op == "*":
            inner, *others = (a for a, f in zip(args, rest, strict=True) if mentions(f, "s"))
            weights = [f for f in rest if not mentions(f, "s")]
            factor = relative(("*", ONE, *weights), classes).values
            if others or factor.lo < 0 < factor.hi:
                return _Shape(False)
            return inner if factor.lo >= 0 else _Shape(inner.concave, inner.convex)
        p = numbers.node(rest[1]).rational if op == "^" and is_number(rest[1]) else None
        if p is not None and 0 < p < 1 and is_sum_of_powers(rest[0], 1 / p):
            return _Shape(True, False, True)  # a norm
        if op == "abs" or (p is not None and p >= 1):
            even = op == "abs" or (p.denominator == 1 and p.numerator % 2 == 0)  # type: ignore[union-attr]
            base = args[0]
            if base.convex and (base.non_negative or (even and base.concave)):
                return _Shape(True, False, True)
        return _Shape(False)

    def is_sum_of_powers(formula: Formula, p: mpq) -> bool:
        op, *rest = unpacked(formula)
        if op in ("+", "sum"):
            return all(is_sum_of_powers(term, p) for term in operands(formula))
        return op == "^" and rest[1] == p and mentions(formula, "s") and shape(formula).convex

    def is_log_convex(formula: Formula) -> bool:
        if is_number(formula):
            return (numbers.node(formula).rational or 0) > 0
        op, *rest = unpacked(formula)
        if op == "exp":
            return shape(rest[0]).convex
        return op in ("+", "sum") and all(map(is_log_convex, operands(formula)))

    try:
        convex = not mentions(loss, "q") and shape(loss).convex
    except Rejected:  # a part with no score may be undefined
        return False
    signs = [(span(o.argument, ZERO).lo) for o in numbers.obligations.values()]
    return convex and all(sign > 0 for sign in signs)
