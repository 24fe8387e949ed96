"""Three ways to bound a formula on one box, beyond its plain enclosure."""

from gmpy2 import mpq

from ..calculus.univariate import T
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.graph import Node, in_order, linear, scale
from ..intervals.ends import HALF, NEG_INF, ZERO, End, is_finite
from ..intervals.interval import Interval
from ..rewrites.atoms.xlogx import XLogX
from ..rewrites.standard import STANDARD as algebra
from ..rewrites.standard import replace
from .derivatives import CONTINUOUS, LIPSCHITZ, partial, switches
from .signs.pieces import derivatives
from .signs.prover import is_positive
from .spans import Box, Enclosures, Span

_CENTRES = 16  # a centre is a multiple of this part of its side


def is_regular(node: Node, x: Node, grade: int, on: Enclosures) -> bool:
    return all(on.span(u).excludes_zero for u in in_order(switches(node, x.variables, grade)))


def _centre(side: Span, slope: Interval) -> End:
    """The point from which the slope can lead down least. Any point of the side would be sound."""
    if slope.lo >= 0 or slope.hi <= 0:
        return side.lo if slope.lo >= 0 else side.hi
    down, up = slope.lo, slope.hi
    if not (is_finite(down) and is_finite(up) and is_finite(side.lo) and is_finite(side.hi)):
        return NEG_INF
    return side.lo + (side.hi - side.lo) * int(_CENTRES * down / (down - up) + HALF) / _CENTRES


def _closed(side: Span) -> Span:
    return Span(side.lo, side.hi, not is_finite(side.lo), not is_finite(side.hi))


def first_order(node: Node, on: Enclosures) -> End:
    """A lower bound by the mean value theorem, in each variable that allows it."""
    closure = Enclosures({x: _closed(side) for x, side in on.sides.items()})
    centres = dict(on.sides)
    fall: End = ZERO
    for x, side in on.sides.items():
        if x.variables <= node.variables and is_regular(node, x, LIPSCHITZ, closure):
            slope = on[partial(node, x)]
            if is_finite(centre := _centre(side, slope)):
                centres[x] = Span(centre, centre)
                fall += (slope * (on[x] - centre)).lo
    return Enclosures(centres)[node].lo + fall


def times_power(node: Node, x: Node, exponent: mpq) -> Node:
    """x^exponent times the node, for x > 0, multiplied out so that powers of x cancel."""
    if node.is_linear:
        offset, terms = node.parts
        scaled = [(w, times_power(term, x, exponent)) for w, term in terms]
        return linear([(offset, algebra.power(x, exponent)), *scaled])
    rest = []
    for factor in node.args if isinstance(node.atom, Product) else [node]:
        if factor is x:
            exponent += 1
        elif isinstance(factor.atom, Power) and factor.args[0] is x:
            exponent += factor.atom.p
        else:
            rest.append(factor)
    sums = [u for u in rest if u.is_linear and not u.is_affine and x.variables <= u.variables]
    if len(sums) == 1:
        rest.remove(sums[0])
        return algebra.multiply(times_power(sums[0], x, exponent), *rest)
    power = algebra.power(x, exponent)
    if exponent > 0 and algebra.log(x) in rest:
        rest.remove(algebra.log(x))
        power = scale(1 / exponent, algebra.call(XLogX(), power))
    return algebra.multiply(power, *rest)


def has_exact_sign(node: Node, box: Box, strict: bool) -> bool:
    """For one variable: by its exact form between kinks, and by its value at kinks and ends."""
    moving = [x for x in box if x.variables == node.variables and box[x].lo < box[x].hi]
    if not moving:
        return False
    x, side = moving[0], box[moving[0]]
    pieces = derivatives(replace(node, {x: T}), 0, side.lo, side.hi)
    points = [f.field.lo for f in pieces[1:]]
    points += [side.lo] * (not side.lo_open) + [side.hi] * (not side.hi_open)
    if not all(map(is_finite, points)):
        return False
    for at in (Enclosures({x: Span(t, t)}) for t in points):
        if strict and not is_regular(node, x, CONTINUOUS, at):
            return False
        if not at.span(node).is_above(ZERO, strict):
            return False
    return all(is_positive(f, strict) for f in pieces)
