"""Boxes whose ends may be open or infinite, and the limits that a formula can have on them."""

from collections.abc import Mapping
from functools import reduce
from itertools import product
from typing import NamedTuple

from gmpy2 import mpq

from ..formulas.atoms.max import Max
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.graph import Node
from ..formulas.ranges import Ranges
from ..formulas.unary import Unary
from ..intervals.ends import ZERO, End, bits, is_finite
from ..intervals.interval import Interval
from ..work import spend
from .derivatives import CONTINUOUS, own_switches


class Span(NamedTuple):
    """The reals from lo to hi. A sequence of them may tend to any end that is not open."""

    lo: End
    hi: End
    lo_open: bool = False
    hi_open: bool = False

    @staticmethod
    def open(lo: End, hi: End) -> "Span":
        return Span(lo, hi, True, True)

    def __neg__(self) -> "Span":
        return Span(-self.hi, -self.lo, self.hi_open, self.lo_open)

    def is_above(self, level: End, strict: bool = True) -> bool:
        return bool(self.lo > level or (self.lo == level and (self.lo_open or not strict)))

    @property
    def excludes_zero(self) -> bool:
        return self.is_above(ZERO) or (-self).is_above(ZERO)

    @property
    def is_finite(self) -> bool:
        """Whether no sequence tends to infinity."""
        return (self.lo_open or is_finite(self.lo)) and (self.hi_open or is_finite(self.hi))

    def halves(self, level: mpq) -> tuple["Span", "Span"]:
        return self._replace(hi=level, hi_open=False), self._replace(lo=level, lo_open=False)

    def under(self, level: End) -> "Span":
        return self._replace(hi=level, hi_open=False) if level < self.hi else self

    def plus(self, other: "Span") -> "Span":
        below, above = _sum_is_open([self, other]), _sum_is_open([-self, -other])
        return Span(self.lo + other.lo, self.hi + other.hi, below, above)

    def times(self, other: "Span") -> "Span":
        spend(15, 2 * sum(map(bits, (self.lo, self.hi, other.lo, other.hi))))
        corners = [_corner(*a, *b) for a, b in product(_ends(self), _ends(other))]
        lo, hi = min(x for x, _ in corners), max(x for x, _ in corners)
        return Span(lo, hi, *(all(gone for x, gone in corners if x == end) for end in (lo, hi)))


Box = Mapping[Node, Span]


def _ends(x: Span) -> list[tuple[End, bool]]:
    return [(x.lo, x.lo_open), (x.hi, x.hi_open)]


def _corner(a: End, a_open: bool, b: End, b_open: bool) -> tuple[End, bool]:
    """One factor is enough to reach 0 or infinity. Any other product takes both."""
    value = a * b
    if value == 0:
        return ZERO, (a_open or a != 0) and (b_open or b != 0)
    if not is_finite(value):
        return value, (a_open or is_finite(a)) and (b_open or is_finite(b))
    return value, a_open or b_open


def _strict_direction(node: Node, u: Span) -> int:
    """1 or -1 if the atom is continuous and strictly monotone on u, with its limits at the ends."""
    f = node.atom
    if not isinstance(f, Power):
        return int(isinstance(f, Unary) and f.rises_strictly and u.lo >= f.domain.lo)
    right = 1 if f.p > 0 else -1
    return right if u.lo >= 0 else -right * f.left if u.hi <= 0 else 0


class Enclosures(Ranges):
    """The ranges of nodes on a box, and which of their ends are open."""

    def __init__(self, box: Box) -> None:
        super().__init__(())
        self.sides = box
        self._spans = dict(box)
        self.update((x, Interval(side.lo, side.hi)) for x, side in box.items())

    def span(self, node: Node) -> Span:
        """Holds each limit of the node along real points that converge to a point of the box."""
        if node not in self._spans:
            spend(5 + 8 * len(node.args))
            self._spans[node] = Span(self[node].lo, self[node].hi, *self._open_ends(node))
        return self._spans[node]

    def _open_ends(self, node: Node) -> tuple[bool, bool]:
        values, args = self[node], [self.span(u) for u in node.args]
        if node.is_linear:
            terms = [u if w > 0 else -u for u, (w, _) in zip(args, node.parts[1], strict=True)]
            return _sum_is_open(terms), _sum_is_open([-u for u in terms])
        if isinstance(node.atom, Product):
            return reduce(Span.times, args)[2:]
        if isinstance(node.atom, Max):
            below = any(u.is_above(values.lo) for u in args)
            return below, all((-u).is_above(-values.hi) for u in args)
        if way := _strict_direction(node, args[0]):
            return (args[0] if way > 0 else -args[0])[2:]
        no_pole = all(self.span(u).excludes_zero for u in own_switches(node, CONTINUOUS))
        stays_finite = no_pole and all(u.is_finite for u in args)
        return stays_finite and not is_finite(values.lo), stays_finite and not is_finite(values.hi)


def _sum_is_open(terms: list[Span]) -> bool:
    """At the lower end: one term is enough to reach -infinity, and a finite end takes them all."""
    unbounded = [u.lo_open for u in terms if not is_finite(u.lo)]
    return all(unbounded) if unbounded else any(u.lo_open for u in terms)
