"""The rule `gain` as a source of parabolas, and of floors."""

from contextlib import suppress
from itertools import accumulate, pairwise

import numpy as np
from gmpy2 import mpq

from ...._trusted.checker.knots import Knots, interpolate
from ...._trusted.errors import Rejected, require
from ...._trusted.intervals.ends import is_finite
from ...._trusted.theorems.gain.aims import Parabola, Polygon
from ...._trusted.theorems.gain.ties import Ties
from ...budget import Budget
from ...claims.binary import values_at
from ...claims.inequality import Inequality
from ...cover.goal import never_falling
from ...draft import Draft
from ...fractions import rounded
from ..parabolas import FellShort
from .landscape import Landscape
from .parting import gain_step

_CONVEX_TO = (mpq(63, 64), mpq(15, 16), mpq(7, 8))  # where the terms may stop being convex
_MARGINS = (1 / 4000, 1 / 50, 1 / 10, 1 / 3)  # of a floor under the rule's reach
_RATIO = mpq(17, 16)  # of one knot to the last, along a claim


def _ties(draft: Draft) -> Ties:
    ties = Ties(draft.known)
    is_boxed = is_finite(ties.terms.form.interval.lo) and not is_finite(ties.start)
    require(not is_boxed, "two tied scores may have no room to part")
    if ties.on_simplex and not ties.convex:
        partly = (Ties(draft.known, end) for end in _CONVEX_TO)
        return next((x for x in partly if x.convex), ties)
    return ties


class Gain:
    def __init__(self, draft: Draft, budget: Budget) -> None:
        """Raises Rejected if the loss is outside the rule's scope."""
        self.land = Landscape(_ties(draft), budget)

    def estimate(self, end: mpq) -> float:
        return self.land.weakest(float(end)).constant

    def add(self, draft: Draft, constant: mpq, end: mpq, budget: Budget) -> None:
        _add(draft, gain_step(self.land, Parabola(constant, end), budget))

    def limit(self, end: mpq) -> str:
        constant, tie, _ = self.land.weakest(float(end))
        if corners := [t for t in self.land.ties.bends.corners if t >= self.land.ties.start]:
            return f"the loss has a kink at {corners[0]}, where the two top scores may be tied"
        return f"parting two scores tied at {tie:.3g} seems to gain only {constant:.4g}*eps^2"

    def reach(self, gaps: list[mpq]) -> list[float]:
        return list(self.land.reach(np.array(gaps, float)))

    def add_floor(self, draft: Draft, floor: Knots, budget: Budget) -> bool:
        """Adds the floor, lowered wherever it is out of reach. True if it was not lowered."""
        gaps = [gap for gap, _ in floor]
        # The reach is convex or nearly, so a chord may pass it where its ends do not.
        inner = [a + (b - a) * n / 16 for a, b in pairwise(gaps) for n in range(16)]
        dense = sorted({*gaps, *inner})
        reach = dict(zip(dense, self.reach(dense), strict=True))
        for margin in _MARGINS:
            tops = {gap: mpq(y * (1 - margin)) for gap, y in reach.items()}
            knots = floor
            if any(interpolate(floor, gap) > top for gap, top in tops.items()):
                knots = _lowered(floor, tops)
            with suppress(FellShort):
                if knots[-1][1] > 0:
                    _add(draft, gain_step(self.land, Polygon(knots), budget))
                    return knots is floor
        return False

    def add_claim(self, draft: Draft, claim: Inequality, budget: Budget) -> bool:
        """Proves a claim by a floor that takes a quarter of the room between it and the reach."""
        gaps = [claim.lo]
        while gaps[-1] < claim.hi:
            gaps.append(min(rounded(max(gaps[-1] * _RATIO, claim.hi / 1024), digits=3), claim.hi))
        values = values_at(draft, claim.node(draft.problem.classes), gaps, budget)
        knots = []
        for gap, value, top in zip(gaps, values, self.reach(gaps), strict=True):
            if not (is_finite(need := max(value.hi, mpq(0))) and need <= top):
                return False
            knots.append((gap, rounded(need + min(mpq(top) - need, need) / 4, up=True)))
        heights = accumulate((y for _, y in knots), max)
        floor = tuple(zip(gaps, heights, strict=True))
        with suppress(FellShort):
            _add(draft, gain_step(self.land, Polygon(floor), budget))
        return claim.follows(draft, floor)


def _lowered(floor: Knots, tops: dict[mpq, mpq]) -> Knots:
    """A floor under both, with a knot at every few of the tops."""
    gaps = list(tops)
    stride = max(len(gaps) // 64, 1) if len(floor) < 8 else 16
    heights = {gap: min(interpolate(floor, gap), tops[gap]) for gap in (*gaps[::stride], gaps[-1])}
    knots = tuple(heights.items())
    drops = dict.fromkeys(heights, mpq(0))
    for i, gap in enumerate(gaps):
        over = interpolate(knots, gap) - tops[gap]
        for end in (gaps[i - i % stride], gaps[min(i - i % stride + stride, len(gaps) - 1)]):
            drops[end] = max(drops[end], over)
    return never_falling([(gap, rounded(y - drops[gap])) for gap, y in knots])


def _add(draft: Draft, step: dict[str, object]) -> None:
    try:
        draft.add([step])
    except Rejected as reason:
        raise FellShort(str(reason)) from None
