"""The maximum of d.u + (1 - the sum of d^a)/(a (a - 1)) over distributions d, for a > 1."""

from collections import Counter
from collections.abc import Sequence

from gmpy2 import mpq

from ...errors import require
from ...expansion.algebra import Algebra
from ...formulas.graph import Node
from ...formulas.several import SoftMaximum
from ...intervals.elementary import power
from ...intervals.ends import ONE, ZERO, End, bits, finite, is_finite
from ...intervals.interval import Interval, point
from ...work import cached, spend
from .sparsemax import Sparsemax

_HALVINGS = 56  # the error is about the square of the last bracket


class Entmax(SoftMaximum):
    name = "entmax"

    def __init__(self, a: mpq) -> None:
        require(a > 1, "entmax needs a > 1")
        super().__init__(a)
        self.a = a

    def _powers(self, counts: Counter[mpq], level: mpq, p: mpq) -> Interval:
        """The sum of d^p, for the best d >= 0 with this level as the multiplier of their sum."""
        exponent = p / (self.a - 1)
        is_quick = exponent.denominator == 1 and exponent < 10
        spend((15 if is_quick else 60) * len(counts), sum(map(bits, counts)) + bits(level))
        above = (((self.a - 1) * (u - level), n) for u, n in counts.items() if u > level)
        return sum((power(x, exponent) * mpq(n) for x, n in above), point(ZERO))

    def at(self, u: Sequence[End]) -> Interval:
        return self._at(tuple(u))

    @cached  # at a point, `range` asks twice
    def _at(self, u: tuple[End, ...]) -> Interval:
        """The least, over a level, of a convex function whose slope is 1 - the sum of d."""
        top, a = max(u), self.a
        if not is_finite(top):
            return point(top)
        counts = Counter(x for x in u if is_finite(x))
        level, hi = top - 1 / (a - 1), top
        lo, slope = level, -self._powers(counts, level, ONE) + ONE
        for _ in range(_HALVINGS):
            if slope.meets(point(ZERO)):
                break
            lo, hi = (level, hi) if slope.hi < 0 else (lo, level)
            level = (lo + hi) / 2
            slope = -self._powers(counts, level, ONE) + ONE
        value = self._powers(counts, level, a) * (1 / a) + level + 1 / (a * (a - 1))
        return Interval(value.lo + (slope * (Interval(lo, hi) - level)).lo, value.hi)

    def bonus(self, d: Sequence[mpq]) -> mpq:
        return finite(ONE - sum((power(x, self.a).hi for x in d), ZERO)) / (self.a * (self.a - 1))


class WithSparseMaxima(Algebra):
    def entmax(self, a: mpq, terms: Sequence[Node]) -> Node:
        return self.call(Entmax(a), *terms)

    def sparsemax(self, terms: Sequence[Node]) -> Node:
        return self.call(Sparsemax(), *terms)
