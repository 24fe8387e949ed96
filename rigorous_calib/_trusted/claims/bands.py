"""Encloses a bound between two lines on a piece [a, b] of eps. The error is of second order."""

from bisect import bisect_left
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits
from ..checker.facts import Facts
from ..checker.knots import interpolate, lower_hull
from ..errors import require
from ..formulas import tree
from ..formulas.atoms.max import Max
from ..formulas.atoms.product import Product
from ..formulas.graph import Node, linear
from ..formulas.unary import Unary
from ..intervals.ends import INF, NEG_INF, ONE, ZERO, End, bits, finite, is_finite
from ..intervals.interval import REALS, Interval, point
from ..rewrites.standard import STANDARD as algebra
from ..work import spend
from .bound import EPS, DeltaBinary, K
from .facts import BinaryLine, binary_chords

CLASS_COUNTS = Interval(mpq(2), INF)
_UNIT = Interval(ZERO, ONE)


class Band(NamedTuple):
    """At eps = (1-t) a + t b the value lies in (1-t) left + t right, and in `whole`."""

    left: Interval
    right: Interval
    whole: Interval


def _flat(values: Interval) -> Band:
    return Band(values, values, values)


def _times(x: Band, y: Band) -> Band:
    # The product of two lines is its chord less t (1-t) times the product of their rises.
    bend = (x.right - x.left) * (y.right - y.left) * _UNIT
    return Band(x.left * y.left, x.right * y.right - bend, x.whole * y.whole)


def _apply(f: Unary, u: Band, whole: Interval) -> Band:
    """f(u) = r u + (f(u) - r u) for any r. The chord's slope is exact at both ends of u."""
    inside = f.inside(u.whole)
    first, last = f.at(inside.lo), f.at(inside.hi)
    if not (inside.lo < inside.hi and all(x.is_bounded for x in (inside, first, last))):
        return _flat(whole)
    rise = last.lo - first.lo if f.curvature(inside) < 0 else last.hi - first.hi
    r = finite(rise) / finite(inside.hi - inside.lo)
    rest = f.tilted(r, inside)
    return Band(u.left * r + rest, u.right * r + rest, whole)


def _convex(node: Node, args: list[Band], whole: Interval) -> Band:
    """A convex operation lies under its chord, and a maximum above each of its arguments."""
    left, right = (node.atom.range([x[side] for x in args]) for side in (0, 1))
    below = _flat(whole)
    if isinstance(node.atom, Max):
        below = max(args, key=lambda x: x.left.lo + x.right.lo)
    return Band(Interval(below.left.lo, left.hi), Interval(below.right.lo, right.hi), whole)


class Binary:
    """What is known of delta_binary on [0, 1]."""

    def __init__(self, known: Facts) -> None:
        # For a symmetric loss the concave H is largest at (1/2, 1/2).
        self.least = ZERO if tree.is_symmetric(known.problem.loss) else NEG_INF
        # The lines that are highest somewhere, by rising slope, and where each takes over.
        hull = lower_hull([(line.slope, -line.offset) for line in known.every(BinaryLine)])
        self.lines = [(-height, slope) for slope, height in hull]
        self.turns = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(hull)]
        self.chords = binary_chords(known)

    def of(self, u: Band) -> Band:
        inside = u.whole & _UNIT
        lo, hi = finite(inside.lo), finite(inside.hi)
        middle = (lo + hi) / 2
        place = bisect_left(self.turns, middle)
        lines = [(self.least, ZERO), *self.lines[place : place + 1]]
        offset, slope = max(lines, key=lambda line: line[0] + line[1] * middle)
        top: End = INF
        r = ZERO
        if hi <= self.chords[-1][0]:
            first, last = interpolate(self.chords, lo), interpolate(self.chords, hi)
            r = (last - first) / (hi - lo) if lo < hi else ZERO
            top = first - r * lo
        left, right, whole = (
            Interval(offset + x.least(slope), top - x.least(-r)) for x in (u.left, u.right, inside)
        )
        return Band(left, right, Interval(max(whole.lo, self.least), whole.hi))


class Bands(dict[Node, Band]):
    """bands[node] encloses the node wherever it is defined on [a, b], for each K."""

    def __init__(self, binary: Binary, a: mpq, b: mpq) -> None:
        self.binary = binary
        self[EPS] = Band(point(a), point(b), Interval(a, b))
        self[K] = _flat(CLASS_COUNTS)

    def __missing__(self, node: Node) -> Band:
        args = [self[x] for x in node.args]
        size = sum(bits(x.lo) + bits(x.hi) for band in args for x in band)
        spend(20 + len(args) * (12 if node.is_linear else 150), size + node.bits)
        left, right, whole = self._enclose(node, args)
        whole &= left | right
        ends = [end for x in (left, right, whole) for end in (x.lo, x.hi)]
        require(all(bits(end) <= 4 * limits.BITS for end in ends), "a bound's value is too long")
        self[node] = Band(left, right, whole)
        return self[node]

    def majorant(self, node: Node) -> Node:
        """A bound that is no lower. In a term f(K) g(eps) with g >= 0, f gives way to its worst."""
        offset, terms = node.parts
        for i, (weight, term) in enumerate(terms):
            factors = term.args if isinstance(term.atom, Product) else (term,)
            f = algebra.multiply(*(x for x in factors if x.variables == K.variables))
            g = algebra.multiply(*(x for x in factors if x.variables != K.variables))
            most = (self[f].whole * weight).hi
            if f.variables and is_finite(most) and self[g].whole.lo >= 0:
                terms[i] = most, g
        return linear(terms, offset)

    def _enclose(self, node: Node, args: list[Band]) -> Band:
        if isinstance(node.atom, DeltaBinary):
            return self.binary.of(args[0])
        if node.is_linear:
            return Band(*(node.atom.range([x[i] for x in args]) for i in range(3)))
        whole = node.atom.range([x.whole for x in args])
        if isinstance(node.atom, Product):
            # A factor without eps only scales the others, however little is known of it.
            moving = [self[x] for x in node.args if 0 in x.variables]
            fixed = [self[x].whole for x in node.args if 0 not in x.variables]
            scale = reduce(Interval.__mul__, fixed, point(ONE))
            if moving and all((x.left | x.right).is_bounded for x in moving):
                left, right, _ = reduce(_times, moving)
                return Band(left * scale, right * scale, whole)
        elif all((x.left | x.right).is_bounded for x in args):
            if isinstance(node.atom, Unary):
                return _apply(node.atom, args[0], whole)
            if node.atom.curvature(REALS) > 0:
                return _convex(node, args, whole)
        return _flat(whole)
