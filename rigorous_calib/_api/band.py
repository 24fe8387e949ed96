"""The two functions around delta_max that a certificate states, for figures and tables."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import inf

from gmpy2 import mpq

from .._language import read_number
from .._search.claims.chords import REACH
from .._search.claims.curve import widest
from .._trusted.checker.conclusion import problem_of
from .._trusted.checker.knots import Knots, interpolate, lower_hull
from .._trusted.errors import InputError
from .._trusted.intervals.ends import ZERO
from .._trusted.problem.problem import Problem
from . import numbers
from .bounds import Number
from .certificate import Certificate


def running_maximum(knots: Knots) -> Knots:
    """The least function above the knots' own that never falls."""
    raised = list(knots[:1])
    for (a, u), (b, v) in pairwise(knots):
        level = raised[-1][1]
        if u < level < v:
            raised.append((a + (b - a) * (level - u) / (v - u), level))
        raised.append((b, max(level, v)))
    return tuple(raised)


def _value(knots: Knots, eps: Number, largest: mpq) -> Fraction | float:
    gap = read_number(eps, "eps")
    if not 0 <= gap <= largest:
        raise InputError(f"eps must lie in [0, {largest}], not {eps}")
    return numbers.fraction(interpolate(knots, gap)) if knots and gap <= knots[-1][0] else inf


@dataclass(frozen=True, repr=False)
class Band:
    """lower(eps) <= delta_max(eps) <= upper(eps) for one loss, up to the largest regret."""

    name: str
    certificate: Certificate
    shortfall: str | None  # why the band is wider than was asked
    # For the figure only: delta_binary and the claimed bound, at the points where they are known.
    _binary: Knots = ()
    _claimed: Knots = ()

    def _stated(self, side: str) -> Knots:
        return tuple((mpq(e), mpq(y)) for e, y in self.certificate.statement.get(side, ()))

    @cached_property
    def _problem(self) -> Problem:
        return problem_of(self.certificate.statement)

    @property
    def _largest(self) -> mpq:
        return self._problem.target.largest_regret

    @cached_property
    def _lower(self) -> Knots:
        """A larger eps leaves fewer wrong predictions, so a lower bound holds from its eps on."""
        return running_maximum(self._stated("lower"))

    @cached_property
    def _upper(self) -> Knots:
        return self._stated("upper")

    @cached_property
    def _minorant(self) -> Knots:
        return lower_hull([(ZERO, ZERO), *self._lower])

    @property
    def _closed_until(self) -> mpq:
        """Beyond this eps there is no upper bound."""
        return self._upper[-1][0] if self._upper else ZERO

    def _width(self, share: mpq = REACH) -> mpq:
        """The greatest width up to that share of the largest regret, where the band is closed."""
        if not self._upper:
            return ZERO
        end = min(share * self._largest, self._closed_until)
        return widest(self._problem, self._lower, self._upper, end)

    def lower(self, eps: Number) -> Fraction | float:
        """Like delta_max, this never falls."""
        return _value(self._lower, eps, self._largest)

    def upper(self, eps: Number) -> Fraction | float:
        """A float infinity where no upper bound is known."""
        return _value(self._upper, eps, self._largest)

    def minorant(self, eps: Number) -> Fraction | float:
        """The greatest convex function under `lower`. Risk bounds invert this, not delta_max."""
        return _value(self._minorant, eps, self._largest)
