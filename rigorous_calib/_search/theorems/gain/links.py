"""Proposes the numbers of the link, and their proofs."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from ...._trusted.calculus.univariate import T
from ...._trusted.errors import Rejected
from ...._trusted.formulas.graph import Node, scale
from ...._trusted.inequalities.bounds import times_power
from ...._trusted.intervals.ends import HALF, ONE, ZERO, finite, is_finite
from ...._trusted.intervals.interval import Interval, point
from ...._trusted.reading import Json
from ...._trusted.theorems.gain.bends import Bends, Piece
from ...._trusted.theorems.gain.links import Link, link_goals
from ...._trusted.theorems.gain.ties import Ties
from ...budget import Budget
from ...fractions import rounded
from ...inequalities.boxes import Unproved, prove

_PADS = (mpq(1, 2000), mpq(1, 20))
_BOXES = 300


class Linked(NamedTuple):
    link: Link
    proof: Json


def _tops(bends: Bends, part: Callable[[Piece], Node], end: mpq) -> list[mpq]:
    """For each of the pads, a guess at a bound on a formula below `end`. None if it has a pole."""
    places = [*(end * n / 16 for n in range(1, 17)), *(end / 2**n for n in (6, 9, 14, 30))]
    seen = max(bends.over(point(t), part).hi for t in places)
    if not (
        is_finite(seen)
        and bends.over(point(end / 2**200), part).hi <= seen + abs(seen) / 2 + _PADS[0]
    ):
        return []
    tops = [rounded(seen + abs(seen) * pad + pad**3, True) for pad in _PADS]
    with suppress(Rejected):
        if (whole := finite(bends.over(Interval(ZERO, end), part).hi)) <= tops[0]:
            return [rounded(whole, True, 12)] * len(_PADS)
    return tops


def _lines(ties: Ties) -> Iterator[list[tuple[mpq, mpq]]]:
    """Lines over -t phi': one through 0, and a level one."""

    def fall(piece: Piece) -> Node:
        return scale(-1, piece.slopes[0])

    yield [(ZERO, slope) for slope in _tops(ties.bends, fall, HALF)]
    if ties.classes != "all":
        tops = _tops(ties.bends, lambda piece: times_power(fall(piece), T, ONE), HALF)
        yield [(offset, ZERO) for offset in tops]


def find_link(ties: Ties, start: mpq, budget: Budget) -> Linked | None:
    if not (ties.on_simplex and ties.convex and start < ties.end):
        return None
    count = 0 if ties.classes == "all" else ties.classes
    lines = min(filter(None, _lines(ties)), key=lambda x: count * x[0][0] + x[0][1], default=[])
    leverages = _tops(ties.bends, lambda piece: piece.leverage, start)
    for leverage, (offset, slope) in zip(leverages, lines, strict=False):
        with suppress(Unproved, Rejected):
            goals = link_goals(ties.bends, start, leverage, offset, slope)
            proofs = [prove(goal, budget, _BOXES) for goal in goals]
            proof = {"leverage": str(leverage), "line": [str(offset), str(slope)], "proofs": proofs}
            return Linked(Link(leverage, count * offset + slope), proof)
    return None
