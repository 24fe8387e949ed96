"""Where the best scores lie at a given multiplier, whatever the other classes hold.

Side 1 bounds scores from above, and side -1 from below. The terms must be convex.
"""

from collections.abc import Sequence
from itertools import pairwise

from gmpy2 import mpq

from .. import reading
from ..errors import Rejected, require
from ..intervals.ends import ZERO
from ..problem.problem import Classes
from ..reading import Json
from .terms import Terms

Pair = tuple[mpq, mpq]  # the probabilities of the best class and of the predicted one


class Strip:
    """The distributions whose first class is likeliest, with a pair in the hull of the corners."""

    def __init__(self, terms: Terms, classes: Classes, corners: Sequence[Pair]) -> None:
        self.terms, self.classes, self.corners = terms, classes, corners
        # What the other classes hold together, the most that one holds, and their least number.
        self.masses = [1 - first - second for first, second in corners]
        self.most = min(max(self.masses), max(first for first, _ in corners))
        fewest = min(self.masses) / self.most if self.most else ZERO
        self.number = fewest if classes == "all" else mpq(classes - 2)

    def _turns_by(self, side: int, multiplier: mpq, t: mpq, probabilities: Sequence[mpq]) -> None:
        """Past t the term does not fall, for these probabilities and so for all between them."""
        interval = self.terms.form.interval
        if not (t >= interval.hi if side > 0 else t <= interval.lo):
            at_zero, at_one = self.terms.slopes(t)
            slopes = (at_zero * (1 - q) + at_one * q + multiplier for q in probabilities)
            require(all(s.least(mpq(side)) >= 0 for s in slopes), "a minimiser lies further out")

    def overshoots(self, side: int, multiplier: mpq, proof: Json) -> list[mpq]:
        """At each corner, a bound on the sum of the other classes' best scores, less c."""
        offset, slope = reading.rationals(proof["line"], 2)
        for ends in pairwise([ZERO, *reading.rationals(proof["cuts"]), self.most]):
            nearest = side * min(side * (offset + slope * q) for q in ends)
            self._turns_by(side, multiplier, nearest, ends)
        require(self.classes != "all" or side * offset <= 0, "a line fails for large K")
        total = self.terms.form.total
        if total is None:
            raise Rejected("a pivot needs a fixed sum")
        return [self.number * offset + slope * x - total for x in self.masses]

    def check_fence(self, side: int, multiplier: mpq, fence: Json) -> None:
        """No multiplier further out gives a better lower bound on H."""
        scores = reading.rationals(reading.record(fence, "scores line cuts")["scores"], 2)
        for k, t in enumerate(scores):
            self._turns_by(side, multiplier, t, [corner[k] for corner in self.corners])
        sums = (sum(scores) + x for x in self.overshoots(side, multiplier, fence))
        require(all(side * x <= 0 for x in sums), "the scores at a fence pass the fixed sum")
