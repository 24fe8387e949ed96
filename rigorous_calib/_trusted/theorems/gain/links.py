"""On the simplex, a low tie is worth raising unless its two classes are improbable."""

from typing import NamedTuple

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...errors import require
from ...formulas.graph import linear
from ...inequalities.bounds import times_power
from ...inequalities.goals import Above, Goal, check
from ...inequalities.spans import Span
from ...intervals.ends import HALF, ONE, ZERO, End
from ...intervals.interval import Interval
from ...problem.problem import Classes
from ...reading import Json
from .bends import Bends


def link_goals(bends: Bends, start: mpq, leverage: mpq, offset: mpq, slope: mpq) -> list[Goal]:
    """t A(t) <= leverage below `start`, and -t phi'(t) <= offset + slope t below 1/2."""
    goals = []
    for piece in bends.pieces:
        pull = times_power(piece.slopes[0], T, ONE)
        rooms = linear([(-1, piece.leverage)], leverage), linear([(1, pull), (slope, T)], offset)
        for end, room in zip((start, HALF), rooms, strict=True):
            if piece.lo < end:
                goals.append(Goal({T: Span.open(piece.lo, min(piece.hi, end))}, [[Above(room)]]))
    return goals


class Link(NamedTuple):
    """Two bounds that hold while no t_k is above the ties seen so far."""

    leverage: End  # bounds t A(t)
    penalty: mpq  # bounds the sum of -t_k phi'(t_k)

    @staticmethod
    def read(proof: Json, bends: Bends, classes: Classes, start: mpq) -> "Link":
        reading.record(proof, "leverage line proofs")
        leverage = reading.rational(proof["leverage"])
        offset, slope = reading.rationals(proof["line"], 2)
        require(classes != "all" or offset == 0, "the link's line fails for large K")
        goals = link_goals(bends, start, leverage, offset, slope)
        for goal, entries in zip(goals, reading.array(proof["proofs"], len(goals)), strict=True):
            check(goal, entries)
        return Link(leverage, slope + (ZERO if classes == "all" else classes * offset))

    def raised(self, bends: Bends, ties: Interval) -> "Link":
        most = bends.over(ties, lambda piece: piece.leverage).hi
        return self._replace(leverage=max(self.leverage, most))

    def pull(self, bends: Bends, ties: Interval) -> End:
        """Raising a tie does no harm where m A(x) is at least this."""
        return self.leverage + self.penalty + bends.over(ties, lambda piece: piece.slopes[0]).hi
