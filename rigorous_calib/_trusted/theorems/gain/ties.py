"""A strip of ties, and the test that its moves reach the aim at every gap and mean."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Facts
from ...errors import require
from ...formulas.ranges import span
from ...inequalities.signs.pieces import is_convex
from ...intervals.ends import HALF, INF, NEG_INF, ONE, ZERO, End, finite
from ...intervals.interval import Interval
from ...reading import Json
from ...separable.terms import Terms, recognised
from ..forms import rising_llw
from .aims import Aim
from .bends import Bends
from .planes import March, Plane, leap


class Ties:
    """The mean of the two top scores runs from `start` to `end`, for the problem's classes."""

    def __init__(self, known: Facts, convex_to: mpq | None = None) -> None:
        self.classes = classes = known.problem.classes
        known.require_admissible(classes)
        self.terms = recognised(known, classes)
        form = self.terms.form
        inside = form.interval
        # The form of a proper loss leaves out the sum, which its scores have all the same.
        sums_to_one = form.sharpness is not None or known.problem.scores.total == 1
        self.on_simplex = bool(inside.lo == 0 and inside.hi == 1 and sums_to_one)
        total = ONE if self.on_simplex else form.total
        require(self.on_simplex or inside.hi is INF, "a top score may have no room to rise")
        self.start: End = NEG_INF
        self.end: End = HALF if self.on_simplex else INF
        if total is not None:
            self.start = min(ZERO, total / 2) if classes == "all" else total / classes
            self.end = total / 2 if classes == 2 else self.end
        if not self.terms.psi_falls:
            require(not form.term(ONE).variables, "psi was not shown never to rise")
            rising_llw(known)
        self.bends = Bends(form)
        self.convex_to = convex_to
        if convex_to is not None:
            require(self.on_simplex and HALF < convex_to < 1, "convex_to is not in (1/2, 1)")
            self.terms = Terms(replace(form, interval=Interval(ZERO, convex_to)))

    def swap_reaches(self, aim: Aim) -> bool:
        """Whether a swap gains enough wherever the top score is past `convex_to`."""
        if self.convex_to is None:
            return True
        low, high = (span(self.terms.form.psi, t) for t in (1 - self.convex_to, self.convex_to))
        slope = finite((low - high).lo)
        return aim.is_under(tuple((gap, gap * slope) for gap in self.gaps(aim.start, ONE)))

    @cached_property
    def convex(self) -> bool:
        """Whether the terms are convex, so that the best wrong scores are tied."""
        if self.terms.convex or self.convex_to is None:
            return self.terms.convex
        return all(is_convex(self.terms.form.term(q), ZERO, self.convex_to) for q in (ZERO, ONE))

    def least_mean(self, gap: mpq) -> mpq:
        """p_2 >= 0, and no class is likelier than the first."""
        return (
            gap / 2 if self.classes == "all" else max(gap / 2, (1 + gap) / self.classes - gap / 2)
        )

    def gaps(self, low: mpq, high: mpq) -> list[mpq]:
        """The least mean is linear between each two of these."""
        turns = [] if self.classes == "all" else [mpq(1, self.classes - 1)]
        return sorted({low, high, *(gap for gap in turns if low < gap < high)})

    def _moves(self, ties: Interval, proof: Json) -> Iterator[tuple[list[Plane], mpq]]:
        """The planes of each move, and the gap up to which it serves."""
        march = March()
        for step, gap in (reading.rationals(x, 2) for x in reading.array(proof["stretches"])):
            march = march.advanced(self.bends, ties, step)
            yield [march.plane], gap
        for step, gap in (reading.rationals(x, 2) for x in reading.array(proof["leaps"])):
            require(self.convex, "the terms were not shown to be convex")
            yield leap(self.terms, ties, step), gap

    def check_strip(self, ties: Interval, mean: mpq, proof: Json, aim: Aim) -> None:
        """The gain reaches the aim for each x in `ties`, m <= mean and g <= 2m."""
        done = aim.start
        for i, (planes, last) in enumerate(self._moves(ties, proof)):
            if last <= done:
                continue
            gaps = self.gaps(done, last)
            lower = [min(self.least_mean(gap), mean) for gap in gaps]
            sides = [lower, [mean] * len(gaps)]
            lines = [
                tuple((g, plane.at(m, g)) for g, m in zip(gaps, side, strict=True))
                for plane in planes
                for side in sides
            ]
            is_met = all(map(aim.is_under, lines))
            if not is_met and i == 0 and proof["stretches"]:
                # Within the first stretch, a step in proportion to the gap gains like its square.
                least = min(planes[0].at(m, last) for m in (min(lower), mean))
                is_met = least > 0 and aim.is_under_parabola(least / last**2, last)
            require(is_met, f"a move falls short at ties from {ties.lo} and gaps from {done}")
            done = last
        require(done > aim.start or aim.start > 2 * mean, "a strip has no move")
        require(done >= 2 * mean, "the moves of a strip stop short of the largest gap")
