"""Enclosures of the first two derivatives of psi and phi, on any range of scores."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ...calculus.univariate import T, derivative, jump, smooth_pieces
from ...errors import Rejected, require
from ...formulas.graph import Node, scale, subtract
from ...formulas.ranges import span
from ...inequalities.bounds import times_power
from ...intervals.ends import ONE, ZERO, End, finite
from ...intervals.interval import Interval
from ...separable.form import Separable


class Piece(NamedTuple):
    """Formulas that hold strictly between lo and hi. Pairs are for the terms of q = 0 and 1."""

    lo: End
    hi: End
    fall: Node  # A = -psi'
    leverage: Node  # t A, if t > 0
    slopes: tuple[Node, Node]
    bends: tuple[Node, Node]


def _piece(lo: End, hi: End, psi: Node, phi: Node) -> Piece:
    fall, zero = scale(-1, derivative(psi)), derivative(phi)
    one = subtract(zero, fall)
    leverage = times_power(fall, T, ONE)
    return Piece(lo, hi, fall, leverage, (zero, one), (derivative(zero), derivative(one)))


def _may_jump_up(left: Piece, right: Piece) -> bool:
    try:
        sides = zip(left.slopes, right.slopes, strict=True)
        return not all(jump(a, b, finite(left.hi)).hi <= 0 for a, b in sides)
    except Rejected:
        return True


class Bends:
    def __init__(self, form: Separable) -> None:
        self.form = form
        self.pieces = [
            _piece(lo, hi, outer.formula, phi)
            for outer in smooth_pieces(form.psi, form.interval)
            for lo, hi, phi in smooth_pieces(form.phi, Interval(outer.lo, outer.hi))
        ]
        self.corners = [a.hi for a, b in pairwise(self.pieces) if _may_jump_up(a, b)]

    def over(self, scores: Interval, part: Callable[[Piece], Node]) -> Interval:
        """The range of that formula of each piece that meets the scores, even at an end only."""
        met = ((piece, max(piece.lo, scores.lo), min(piece.hi, scores.hi)) for piece in self.pieces)
        found = (span(part(piece), lo, hi) for piece, lo, hi in met if lo <= hi)
        return reduce(Interval.__or__, found)

    def least_fall(self, scores: Interval) -> mpq:
        least = self.over(scores, lambda piece: piece.fall).lo
        return finite(least, "the slope of psi could not be enclosed")

    def most_bend(self, scores: Interval, q: int) -> mpq:
        """A C >= 0 for which the term of q, less C t^2/2, is concave on the scores."""
        kinked = any(scores.lo <= t <= scores.hi for t in self.corners)
        require(not kinked, "the loss has a kink near the tie")
        most = self.over(scores, lambda piece: piece.bends[q]).hi
        return max(finite(most, "the curvature of the loss may be infinite near the tie"), ZERO)
