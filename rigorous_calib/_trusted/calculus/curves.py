"""Lower bounds on weight * f(t) - slope * t, for any formula f in one variable."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import Rejected, require
from ..formulas.atoms.power import Power
from ..formulas.atoms.step import Step
from ..formulas.domain import unmet
from ..formulas.expansion import Obligation
from ..formulas.graph import Node, walk
from ..formulas.ranges import Limits, Ranges, span
from ..intervals.ends import INF, NEG_INF, End, is_finite
from ..intervals.interval import REALS, Interval
from .univariate import derivative, sign_pieces, smooth_pieces


class Arc(NamedTuple):
    """Strictly between lo and hi, f = value and f' = slope; f'' has the sign `bend`, if not 0."""

    lo: End
    hi: End
    value: Node
    slope: Node
    bend: int


def _limit(node: Node, t: End) -> Interval:
    try:
        value = Limits([t])[node] if is_finite(t) else REALS
    except Rejected:
        return REALS
    return value if value.is_bounded else REALS


def _tilted(node: Node, weight: mpq, slope: mpq, t: End) -> End:
    return _limit(node, t).least(weight) - slope * t if is_finite(t) else NEG_INF


class Curve:
    """A function of variable 0 that is defined inside `domain`, split where it bends one way."""

    def __init__(self, node: Node, domain: Interval) -> None:
        self.node, self.domain = node, domain
        self.jumps = any(isinstance(x.atom, Step) for x in walk([node]))
        self.arcs = []
        pieces = smooth_pieces(node, domain)
        for lo, hi, value in pieces:
            slope = derivative(value)
            for a, b, bend in sign_pieces(derivative(slope), lo, hi, len(pieces)):
                self.arcs.append(Arc(a, b, value, slope, bend))

    def floor(self, weight: mpq, slope: mpq, within: Interval, points: Sequence[mpq]) -> End:
        """At most the infimum over `within`. It is tight if two points bracket the minimiser."""
        within = within & self.domain
        least = INF
        for arc in self.arcs:
            lo, hi = max(arc.lo, within.lo), min(arc.hi, within.hi)
            if lo < hi:
                ends = [lo, *sorted({x for x in points if lo < x < hi}), hi]
                for a, b in pairwise(ends):
                    least = min(least, _arc_floor(arc, weight, slope, a, b))
            if lo <= hi and (self.jumps or within.lo == within.hi):
                for x in filter(is_finite, (lo, hi)):
                    least = min(least, _tilted(self.node, weight, slope, x))
        return least


def _need(node: Node) -> str | None:
    has_pole = isinstance(node.atom, Power) and node.atom.p < 0
    return "non-zero" if has_pole else node.atom.need


@lru_cache(maxsize=64)
def defined_curve(node: Node, lo: End, hi: End, _: str) -> Curve:
    """The interval may reach past the score set, where nothing says that the loss is defined.

    Cached for each arithmetic.
    """
    needs = [Obligation(x.args[0], need, "t") for x in walk([node]) if (need := _need(x))]
    failed = unmet(needs, Ranges([Interval(lo, hi)]), lambda u, _: bool(u.variables))
    require(failed is None, "a curve was not shown to be defined on its whole interval")
    return Curve(node, Interval(lo, hi))


def _arc_floor(arc: Arc, weight: mpq, slope: mpq, a: End, b: End) -> End:
    """The best of several lower bounds on g = weight * f - slope * t, strictly between a and b."""
    part = Interval(a, b)
    values = [_tilted(arc.value, weight, slope, x) for x in (a, b)]
    if weight * arc.bend > 0:  # g lies above its tangents
        tangents = [
            value + ((_limit(arc.slope, x) * weight - slope) * (part - x)).lo
            for x, value in zip((a, b), values, strict=True)
            if is_finite(x)
        ]
        if tangents and is_finite(max(tangents)):
            return max(tangents)
    bounds = [span(arc.value, a, b).least(weight) + part.least(-slope)]
    if weight * arc.bend < 0:
        bounds.append(min(values))
    slopes = span(arc.slope, a, b) * weight - slope
    for x, value in zip((a, b), values, strict=True):
        if is_finite(x):  # the mean value theorem
            bounds.append(value + (slopes * (part - x)).lo)
    return max(bounds)
