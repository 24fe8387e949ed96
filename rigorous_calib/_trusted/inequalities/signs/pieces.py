"""Monotonicity, slopes and convexity of a continuous function with finitely many kinks."""

from itertools import pairwise

from gmpy2 import mpq

from ...calculus.univariate import smooth_pieces
from ...errors import require
from ...formulas.graph import Node
from ...formulas.ranges import Limits
from ...intervals.ends import ZERO, End, finite
from ...intervals.interval import Interval, point
from .conversion import functions
from .functions import Function
from .prover import is_non_negative


def derivatives(node: Node, order: int, lo: End, hi: End) -> list[Function]:
    """That derivative between each two kinks, from left to right."""
    pieces = smooth_pieces(node, Interval(lo, hi)) if lo < hi else []
    found = [functions([piece.formula], piece.lo, piece.hi)[0] for piece in pieces]
    for _ in range(order):
        found = [f.derivative() for f in found]
    return found


def is_monotone(node: Node, way: int, lo: End, hi: End) -> bool:
    """Whether way * node never falls."""
    return all(is_non_negative(f * way) for f in derivatives(node, 1, lo, hi))


def jumps(node: Node, order: int, lo: End, hi: End) -> dict[mpq, Interval]:
    """The rise of that derivative at each kink. Term by term, so smooth terms add exactly 0."""
    found: dict[mpq, Interval] = {}
    for weight, term in node.parts[1]:
        for left, right in pairwise(derivatives(term, order, lo, hi)):
            t = finite(left.field.hi)
            found[t] = found.get(t, point(ZERO)) + (right.limit(t) - left.limit(t)) * weight
    return found


def corners(node: Node, lo: End, hi: End) -> list[mpq]:
    """The points at which the node was not shown to be differentiable."""
    return [t for t, rise in jumps(node, 1, lo, hi).items() if not rise.lo == rise.hi == 0]


def left_slope(node: Node, t: mpq) -> Interval:
    """For a node that is defined from t - 1 to t."""
    return derivatives(node, 1, t - 1, t)[-1].limit(t)


def is_convex(node: Node, lo: End, hi: End) -> bool:
    bends = all(map(is_non_negative, derivatives(node, 2, lo, hi)))
    return bends and all(rise.lo >= 0 for rise in jumps(node, 1, lo, hi).values())


def value(node: Node, t: mpq) -> Interval:
    found = Limits([t])[node]
    require(found.is_bounded, "a value is too large")
    return found


def least(convex: Node, domain: Interval, t: mpq, reach: mpq) -> Interval:
    """The infimum of a convex function that is no higher at t than at t - reach and t + reach."""
    require(reach > 0 and domain.lo < t - reach and t + reach < domain.hi, "a bracket sticks out")
    left, middle, right = (value(convex, t + side * reach) for side in (-1, 0, 1))
    require(middle.hi <= min(left.lo, right.lo), "a bracket holds no minimum")
    return Interval(2 * middle.lo - max(left.hi, right.hi), middle.hi)
