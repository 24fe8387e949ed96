"""Lower bounds on weight * f(t) - slope * t, for any formula f in one variable."""

from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, product
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import Rejected, require
from ..expansion.domain import unmet
from ..formulas.atoms.power import Power
from ..formulas.atoms.step import Step
from ..formulas.graph import Node, linear, walk
from ..formulas.ranges import Limits, Ranges, span
from ..inequalities.signs.conversion import functions
from ..inequalities.signs.prover import is_non_negative
from ..intervals.arithmetic import current
from ..intervals.ends import INF, NEG_INF, End, bits, is_finite
from ..intervals.interval import REALS, Interval
from ..pointwise.graphs import Obligation
from ..rewrites.atoms.norm import Norm
from ..work import cached, spend
from .prices import priced
from .univariate import T, derivative, sign_pieces, smooth_pieces

_BEND_WORK = 4000  # for an exact sign, which every curve tries and most can do without


class Arc(NamedTuple):
    """Strictly between lo and hi, f = value and f' = slope; f'' has the sign `bend`, if not 0."""

    lo: End
    hi: End
    value: Node
    slope: Node
    bend: int


@cached
def _on(a: End, b: End, _: str) -> Ranges:
    """Cached for each arithmetic: arcs keep their ends, and f and f' share most of their nodes."""
    return Limits([a]) if a == b and is_finite(a) else Ranges([Interval(a, b)])


def _limit(node: Node, t: End) -> Interval:
    try:
        value = _on(t, t, current())[node] if is_finite(t) else REALS
    except Rejected:
        return REALS
    return value if value.is_bounded else REALS


def _tilted(node: Node, weight: mpq, slope: mpq, t: End) -> End:
    spend(5, bits(weight) + bits(slope) + bits(t))
    return _limit(node, t).least(weight) - slope * t if is_finite(t) else NEG_INF


class Stretch(NamedTuple):
    """A smooth piece as one arc, and in the parts on which intervals settle the sign of f''."""

    whole: Arc
    parts: list[Arc]
    slopes: list[End]  # about bend * f' where each two parts join, if the whole has a bend

    def near(self, weight: mpq, slope: mpq) -> list[mpq]:
        """The ends of the part in which a convex weight * f - slope * t seems to be least."""
        if weight * self.whole.bend <= 0:
            return []
        part = self.parts[bisect_left(self.slopes, slope / abs(weight))]
        return list(filter(is_finite, (part.lo, part.hi)))


def _exact_bend(value: Node, lo: End, hi: End, signs: Sequence[int]) -> int:
    """The sign that f'' keeps on a whole piece, or 0 if none is proved."""
    with suppress(Rejected):
        bend = functions([value], lo, hi)[0].derivative().derivative()
        bend.field.most_work = bend.field.work + _BEND_WORK
        return next((sign for sign in signs if is_non_negative(bend * sign)), 0)
    return 0


def _stretch(lo: End, hi: End, value: Node, shares: int) -> Stretch:
    slope = derivative(value)
    signs = sign_pieces(derivative(slope), lo, hi, shares)
    bends = {bend for _, _, bend in signs}
    possible = [sign for sign in (1, -1) if 0 in bends and -sign not in bends]
    whole = Arc(lo, hi, value, slope, _exact_bend(value, lo, hi, possible) if possible else 0)
    slopes = [_limit(slope, a).least(mpq(whole.bend)) for a, _, _ in signs[1:] if whole.bend]
    return Stretch(whole, [Arc(a, b, value, slope, bend) for a, b, bend in signs], slopes)


def _segments(arc: Arc, within: Interval, points: Sequence[mpq]) -> list[tuple[End, End]]:
    spend(2 + len(points))
    lo, hi = max(arc.lo, within.lo), min(arc.hi, within.hi)
    return list(pairwise([lo, *sorted({x for x in points if lo < x < hi}), hi])) if lo < hi else []


class Curve:
    """A function of variable 0 that is defined inside `domain`, split where it bends one way."""

    def __init__(self, node: Node, domain: Interval) -> None:
        self.node, self.domain = node, domain
        self.jumps = any(isinstance(x.atom, Step) for x in walk([node]))
        pieces = smooth_pieces(node, domain)
        self.stretches = [_stretch(*piece, len(pieces)) for piece in pieces]
        self.arcs = [
            arc for x in self.stretches for arc in ([x.whole] if x.whole.bend else x.parts)
        ]

    def floor(self, weight: mpq, slope: mpq, within: Interval, points: Sequence[mpq]) -> End:
        """At most the infimum over `within`. It is tight if two points bracket the minimiser."""
        within = within & self.domain
        segments = [
            (_arc_floor(x.whole, weight, slope, a, b) if x.whole.bend else NEG_INF, a, b, x.parts)
            for x in self.stretches
            for a, b in _segments(x.whole, within, [*points, *x.near(weight, slope)])
        ]
        least: End = INF
        for bound, a, b, parts in sorted(segments, key=lambda segment: segment[0]):
            if bound < least:  # only then can the parts change the result
                on_parts = (
                    _arc_floor(arc, weight, slope, *ends)
                    for arc in parts
                    for ends in _segments(arc, Interval(a, b), ())
                )
                least = min(least, max(bound, min(on_parts)))
        if self.jumps or within.lo == within.hi:
            for arc in (arc for stretch in self.stretches for arc in stretch.parts):
                lo, hi = max(arc.lo, within.lo), min(arc.hi, within.hi)
                for x in filter(is_finite, (lo, hi) if lo <= hi else ()):
                    least = min(least, _tilted(self.node, weight, slope, x))
        return least


def _need(node: Node) -> str | None:
    has_pole = isinstance(node.atom, Power) and node.atom.p < 0
    return "non-zero" if has_pole else node.atom.need


@priced
def curve_of(node: Node, lo: End, hi: End) -> Curve:
    return Curve(node, Interval(lo, hi))


@priced
def defined_curve(node: Node, lo: End, hi: End) -> Curve:
    """The interval may reach past the score set, where nothing says that the loss is defined."""
    needs = [Obligation(x.args[0], need, "t") for x in walk([node]) if (need := _need(x))]
    failed = unmet(needs, Ranges([Interval(lo, hi)]), lambda u, _: bool(u.variables))
    require(failed is None, "a curve was not shown to be defined on its whole interval")
    return curve_of(node, lo, hi)


def _under_norms(g: Node) -> list[Node]:
    """Functions below g, by norm(u) >= u_i and >= -u_i. Far out, t cancels against the norm."""
    return [
        linear([(1, g), (-weight, x), (sign * weight, u)])
        for weight, x in g.parts[1]
        if weight > 0 and isinstance(x.atom, Norm)
        for u, sign in product(x.args, (1, -1))
    ]


def _arc_floor(arc: Arc, weight: mpq, slope: mpq, a: End, b: End) -> End:
    """The best of several lower bounds on g = weight * f - slope * t, strictly between a and b."""
    spend(40, 2 * (bits(a) + bits(b) + bits(weight) + bits(slope)))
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
    on = _on(a, b, current())
    bounds = [on[arc.value].least(weight) + part.least(-slope)]
    if not part.is_bounded:
        bounds += [
            span(x, a, b).lo for x in _under_norms(linear([(weight, arc.value), (-slope, T)]))
        ]
    if weight * arc.bend < 0:
        bounds.append(min(values))
    slopes = on[arc.slope] * weight - slope
    for x, value in zip((a, b), values, strict=True):
        if is_finite(x):  # the mean value theorem
            bounds.append(value + (slopes * (part - x)).lo)
    return max(bounds)
