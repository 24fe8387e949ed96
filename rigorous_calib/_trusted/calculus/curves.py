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
from ..intervals.ends import INF, NEG_INF, ONE, ZERO, End, bits, is_finite
from ..intervals.interval import REALS, Interval
from ..pointwise.graphs import Obligation
from ..rewrites.atoms.norm import Norm
from ..work import cached, spend
from .prices import kept, priced
from .univariate import Piece, T, derivative, sign_pieces, smooth_pieces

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


@priced
def _exact_bend(value: Node, lo: End, hi: End, signs: tuple[int, ...]) -> int:
    """The sign that f'' keeps on a whole piece, or 0 if none is proved."""
    with suppress(Rejected):
        bend = functions([value], lo, hi)[0].derivative().derivative()
        bend.field.most_work = bend.field.work + _BEND_WORK
        return next((sign for sign in signs if is_non_negative(bend * sign)), 0)
    return 0


@priced
def _differentiated(node: Node, lo: End, hi: End) -> list[tuple[Piece, Node, Node]]:
    """Each smooth piece, with its first and second derivative."""
    pieces = smooth_pieces(node, Interval(lo, hi))
    return [(x, slope := derivative(x.formula), derivative(slope)) for x in pieces]


def _stretch(piece: Piece, slope: Node, second: Node, shares: int, is_rough: bool) -> Stretch:
    lo, hi, value = piece
    signs = sign_pieces(second, lo, hi, shares)
    bends = {bend for _, _, bend in signs}
    possible = tuple(x for x in (1, -1) if 0 in bends and -x not in bends and not is_rough)
    whole = Arc(lo, hi, value, slope, _exact_bend(value, lo, hi, possible) if possible else 0)
    slopes = [_limit(slope, a).least(mpq(whole.bend)) for a, _, _ in signs[1:] if whole.bend]
    return Stretch(whole, [Arc(a, b, value, slope, bend) for a, b, bend in signs], slopes)


def _segments(arc: Arc, within: Interval, points: Sequence[mpq]) -> list[tuple[End, End]]:
    spend(2 + len(points))
    lo, hi = max(arc.lo, within.lo), min(arc.hi, within.hi)
    return list(pairwise([lo, *sorted({x for x in points if lo < x < hi}), hi])) if lo < hi else []


class Curve:
    """A function of variable 0 that is defined inside `domain`, split where it bends one way.

    A rough one does without the exact prover.
    """

    def __init__(self, node: Node, domain: Interval, is_rough: bool = False) -> None:
        self.node, self.domain = node, domain
        self.jumps = any(isinstance(x.atom, Step) for x in walk([node]))
        pieces = _differentiated(node, domain.lo, domain.hi)
        self.stretches = [_stretch(*piece, len(pieces), is_rough) for piece in pieces]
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
                # The convex ones are likeliest to be least, and the others are then soon done.
                for arc in sorted(parts, key=lambda arc: weight * arc.bend <= 0):
                    for ends in _segments(arc, Interval(a, b), ()):
                        least = min(least, max(bound, _arc_floor(arc, weight, slope, *ends, least)))
        if self.jumps or within.lo == within.hi:
            for arc in (arc for stretch in self.stretches for arc in stretch.parts):
                lo, hi = max(arc.lo, within.lo), min(arc.hi, within.hi)
                for x in filter(is_finite, (lo, hi) if lo <= hi else ()):
                    least = min(least, _tilted(self.node, weight, slope, x))
        return least


def _need(node: Node) -> str | None:
    has_pole = isinstance(node.atom, Power) and node.atom.p < 0
    return "non-zero" if has_pole else node.atom.need


@kept
def curve_of(node: Node, lo: End, hi: End, is_rough: bool) -> Curve:
    return Curve(node, Interval(lo, hi), is_rough)


def floor_of(node: Node, domain: Interval, slope: mpq, points: Sequence[mpq]) -> End:
    """The floor of a curve that is used just once or twice, with the weight 1.

    The exact prover is spared where it could not raise that: if the least of the bounds
    is the one between the points, on an arc that is known to be convex.
    """
    rough = curve_of(node, domain.lo, domain.hi, True)
    least = rough.floor(ONE, slope, domain, points)
    if all(arc.bend for arc in rough.arcs):
        return least
    a, b = min(points, default=ZERO), max(points, default=ZERO)
    is_bracket = any(arc.bend > 0 and arc.lo <= a < b <= arc.hi for arc in rough.arcs)
    if is_bracket and least >= rough.floor(ONE, slope, Interval(a, b), points):
        return least
    return curve_of(node, domain.lo, domain.hi, False).floor(ONE, slope, domain, points)


@priced
def defined_curve(node: Node, lo: End, hi: End) -> Curve:
    """The interval may reach past the score set, where nothing says that the loss is defined."""
    needs = [Obligation(x.args[0], need, "t") for x in walk([node]) if (need := _need(x))]
    failed = unmet(needs, Ranges([Interval(lo, hi)]), lambda u, _: bool(u.variables))
    require(failed is None, "a curve was not shown to be defined on its whole interval")
    return curve_of(node, lo, hi, False)


def _under_norms(g: Node) -> list[Node]:
    """Functions below g, by norm(u) >= u_i and >= -u_i. Far out, t cancels against the norm."""
    return [
        linear([(1, g), (-weight, x), (sign * weight, u)])
        for weight, x in g.parts[1]
        if weight > 0 and isinstance(x.atom, Norm)
        for u, sign in product(x.args, (1, -1))
    ]


def _arc_floor(arc: Arc, weight: mpq, slope: mpq, a: End, b: End, enough: End = INF) -> End:
    """A lower bound on g = weight * f - slope * t, strictly between a and b.

    It is the best of several, unless the first is enough.
    """
    spend(20, 2 * (bits(a) + bits(b) + bits(weight) + bits(slope)))
    part, on = Interval(a, b), _on(a, b, current())

    def by_intervals() -> End:
        return on[arc.value].least(weight) + part.least(-slope)

    if weight * arc.bend <= 0 and by_intervals() >= enough:
        return by_intervals()
    spend(30)
    values = [_tilted(arc.value, weight, slope, x) for x in (a, b)]
    if weight * arc.bend > 0:  # g lies above its tangents
        tangents = [
            value + ((_limit(arc.slope, x) * weight - slope) * (part - x)).lo
            for x, value in zip((a, b), values, strict=True)
            if is_finite(x)
        ]
        if tangents and is_finite(max(tangents)):
            return max(tangents)
    bounds = [by_intervals()]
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
