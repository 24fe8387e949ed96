"""The maximum of d.u + (1 - d.d)/2 over distributions d."""

from collections.abc import Sequence
from itertools import accumulate

from gmpy2 import mpq

from ...formulas.several import SoftMaximum
from ...intervals.ends import ONE, ZERO, End, is_finite
from ...intervals.interval import Interval, point


class Sparsemax(SoftMaximum):
    name = "sparsemax"

    def at(self, u: Sequence[End]) -> Interval:
        if not is_finite(max(u)):
            return point(max(u))
        finite = sorted(filter(is_finite, u), reverse=True)
        # The best distribution is (u - level)_+, and level is the largest of these averages.
        level = max((total - 1) / n for n, total in enumerate(accumulate(finite), 1))
        return point(level + (ONE + sum(max(x - level, ZERO) ** 2 for x in finite)) / 2)

    def bonus(self, d: Sequence[mpq]) -> mpq:
        return (ONE - sum(x * x for x in d)) / 2
