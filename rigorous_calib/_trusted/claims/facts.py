"""The facts about delta_binary, about named properties, and about other quantities."""

from dataclasses import dataclass

from gmpy2 import mpq

from ..checker.facts import Fact, Facts
from ..checker.knots import Knots, interpolate, lower_hull
from ..errors import require
from ..formulas.tree import Formula
from ..intervals.ends import INF, NEG_INF, ZERO, End
from ..intervals.interval import REALS, Interval
from ..problem.problem import Classes
from ..problem.target import Point

# A name, and the eps and p that the quantity is taken at.
Quantity = tuple[str | mpq | Point, ...]


@dataclass(frozen=True)
class BinaryLine(Fact):
    """delta_binary(eps) >= offset + slope * eps on [0, 1]."""

    offset: mpq
    slope: mpq


@dataclass(frozen=True)
class BinaryPoint(Fact):
    """delta_binary(eps) <= value. It is convex, so chords bound it between such points."""

    eps: mpq
    value: mpq


@dataclass(frozen=True)
class Property(Fact):
    """A property such as "calibrated" or "condition7" holds, or fails for some class count."""

    name: str
    holds: bool = True

    @property
    def is_calibration(self) -> bool:
        return self.name == "calibrated" and self.holds


@dataclass(frozen=True)
class Zero(Fact):
    """delta_max(eps) = 0 for this class count, though no scores may be known that attain it."""

    classes: int
    eps: mpq


@dataclass(frozen=True)
class Roof(Fact):
    """delta_max <= a formula, for each eps > 0 from lo to hi, and for these class counts."""

    formula: Formula
    lo: mpq
    hi: mpq
    classes: Classes


@dataclass(frozen=True)
class Idle(Fact):
    """At every eps, delta_max is at most its value for K = 2."""


@dataclass(frozen=True)
class Value(Fact):
    """An enclosure of a quantity, such as ("at", eps, p) for delta_max(eps, p)."""

    quantity: Quantity
    lo: End
    hi: End


def properties(known: Facts) -> dict[str, bool]:
    found: dict[str, bool] = {}
    for fact in known.every(Property):
        is_consistent = found.setdefault(fact.name, fact.holds) == fact.holds
        require(is_consistent, "the steps of the proof contradict each other")
    return found


def values(known: Facts) -> dict[Quantity, Interval]:
    found: dict[Quantity, Interval] = {}
    for fact in known.every(Value):
        found[fact.quantity] = found.get(fact.quantity, REALS) & Interval(fact.lo, fact.hi)
    return found


def binary_chords(known: Facts) -> Knots:
    """A function over delta_binary, as far as its knots reach."""
    return lower_hull([(ZERO, ZERO), *((x.eps, x.value) for x in known.every(BinaryPoint))])


def binary_at(known: Facts, eps: mpq) -> Interval:
    """An enclosure of delta_binary(eps), for eps in [0, 1]."""
    chords = binary_chords(known)
    lo = max([NEG_INF, *(line.offset + line.slope * eps for line in known.every(BinaryLine))])
    return Interval(lo, interpolate(chords, eps) if eps <= chords[-1][0] else INF)
