"""Picks the ceiling that a statement rests on, for code that shows or replays its witness."""

from gmpy2 import mpq

from .._trusted.checker.facts import Ceiling, Facts
from .._trusted.checker.knots import interpolate


def lowest_ceiling(known: Facts, eps: mpq, classes: int | None) -> Ceiling | None:
    """The one that gives `known.upper(eps, classes)`."""
    ceilings = [x for x in known.every(Ceiling) if classes in (None, x.classes)]
    usable = [x for x in ceilings if eps <= x.knots[-1][0]]
    return min(usable, key=lambda x: interpolate(x.knots, eps), default=None)
