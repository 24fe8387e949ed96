"""The gain at ties that tend to 0 on the simplex, or to either infinity on the line.

The step is v = g * rate(x). All hypotheses are inequalities in the score t that the step passes.
"""

from typing import NamedTuple

from gmpy2 import mpq

from ...calculus.univariate import T, derivative
from ...errors import require
from ...formulas.graph import Node, add, constant, linear, scale, subtract
from ...inequalities.goals import Above, Goal
from ...inequalities.spans import Span
from ...intervals.ends import HALF, INF, NEG_INF, ZERO
from ...rewrites.standard import STANDARD as algebra
from .bends import Bends, Piece


class Tail(NamedTuple):
    """The gain is at least constant * g^2. Curvature costs the share `drag` of what slope gains."""

    reach: mpq
    drag: mpq
    constant: mpq

    def _goals(self, piece: Piece, scores: Span, slow: Node, fast: Node, mean: Node) -> list[Goal]:
        """For a rate from `slow` to `fast`, and m from 0 to `mean`."""
        require(min(self) > 0 and self.drag <= HALF, "a number of a tail is out of range")
        require(piece.lo <= scores.lo and scores.hi <= piece.hi, "the loss has a kink in a tail")
        zero, one = piece.bends
        rooms = [linear([(1 - self.drag, algebra.multiply(slow, piece.fall))], -self.constant)]
        for bend in (zero, add(zero, algebra.multiply(mean, subtract(one, zero)))):
            rooms.append(linear([(self.drag, piece.fall), (-1, algebra.multiply(fast, bend))]))
        return [Goal({T: scores}, [[Above(room)]]) for room in rooms]

    def _near_scores(self, end: mpq) -> Span:
        require(0 < self.reach < 1, "the reach of a tail at 0 is not between 0 and 1")
        return Span.open(ZERO, end * (1 + self.reach))

    def far_goals(self, bends: Bends, start: mpq) -> list[Goal]:
        """For x >= start, with v = reach * g."""
        require(bends.form.interval.lo < start - self.reach, "a step leaves the score set")
        scores, rate = Span.open(start - self.reach, INF), constant(self.reach)
        return self._goals(bends.pieces[-1], scores, rate, rate, constant(HALF))

    def low_goals(self, bends: Bends, end: mpq) -> list[Goal]:
        """For x <= end, with v = reach * g."""
        require(end + self.reach < bends.form.interval.hi, "a step leaves the score set")
        scores, rate = Span.open(NEG_INF, end + self.reach), constant(self.reach)
        return self._goals(bends.pieces[0], scores, rate, rate, constant(HALF))

    def pole_goals(self, bends: Bends, end: mpq, mean: mpq) -> list[Goal]:
        """For x <= end and m <= mean, with v = reach * x * g/(2 mean)."""
        scores, reach = self._near_scores(end), self.reach
        slow, fast = (scale(reach / (2 * mean * (1 + way * reach)), T) for way in (1, -1))
        return self._goals(bends.pieces[0], scores, slow, fast, constant(mean))

    def root_goals(self, bends: Bends, end: mpq) -> list[Goal]:
        """For x <= end, with v = reach * g/2. As t A(t) rises, the link gives m <= x."""
        require(bends.form.phi.is_affine, "phi is not affine")
        piece, scores, rate = bends.pieces[0], self._near_scores(end), constant(self.reach / 2)
        goals = self._goals(piece, scores, rate, rate, scale(1 / (1 - self.reach), T))
        return [*goals, Goal({T: scores}, [[Above(derivative(piece.leverage))]])]
