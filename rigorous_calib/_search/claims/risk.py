"""Finds the line under delta_max that gives the best bound on the excess target risk."""

from dataclasses import dataclass
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, lower_hull
from ..._trusted.claims.statements.claim import is_calibrated
from ..._trusted.claims.statements.risk import Noise, follows
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..budget import Budget
from ..cover.floors import deficit, finish_floor, unfinished_floor
from ..cover.goal import Goal, Yielding
from ..draft import Draft
from ..fractions import as_float, rounded
from ..guard import essential, shortfall_of
from ..methods import for_every_eps, why_none, with_facts
from ..pointwise.admissible import require_admissible
from ..pointwise.oracles import oracle_for
from .chords import jumps
from .floors import lower_curve
from .pieces import compare, middle
from .samples import Samples

AIM = mpq(101, 100)  # of the bound that the samples suggest
_SMALLEST = mpq(1, 10**9)


@dataclass(frozen=True)
class Line:
    offset: mpq
    slope: mpq
    between: tuple[mpq, mpq]  # where it touches the hull
    upper: mpq  # the bound that it gives


def _upper(offset: mpq, slope: mpq, excess: mpq, noise: Noise | None, largest: mpq) -> mpq:
    plain = min(rounded((excess - offset) / slope, up=True, digits=6), largest)
    if noise is None or not follows(offset, slope, excess, noise, plain):
        return plain
    lo, hi = ZERO, plain
    while hi - lo > hi / 10**6 and hi > _SMALLEST**2:
        centre = (lo + hi) / 2
        lo, hi = (lo, centre) if follows(offset, slope, excess, noise, centre) else (centre, hi)
    return min(rounded(hi * (1 + _SMALLEST), up=True, digits=5), plain)


def _best_line(knots: Knots, excess: mpq, noise: Noise | None, largest: mpq) -> Line | None:
    """The best edge of the convex minorant. None if it never rises."""
    lines = []
    for (a, u), (b, v) in pairwise(lower_hull([(ZERO, ZERO), *knots])):
        if v > u:
            slope = (v - u) / (b - a)
            offset = u - slope * a
            lines.append(Line(offset, slope, (a, b), _upper(offset, slope, excess, noise, largest)))
    return min(lines, key=lambda line: (line.upper, -line.slope), default=None)


def _estimate(samples: Samples, excess: mpq, noise: Noise | None, budget: Budget) -> Line | None:
    """Samples delta_max ever more closely around the points that decide the bound."""
    largest = samples.problem.target.largest_regret
    samples.take([*(largest * n / 8 for n in range(1, 9)), *jumps(samples.problem)], budget)
    line, calm = _best_line(samples.knots, excess, noise, largest), 0
    while line and calm < 3 and not budget.spent:
        near = [(a, b) for (a, _), (b, _) in pairwise(samples.knots) if {a, b} & {*line.between}]
        new = [middle(a, b) for a, b in near if b - a > max(b / 40, _SMALLEST)]
        samples.take(new, budget)
        before, line = line, _best_line(samples.knots, excess, noise, largest)
        calm = calm + 1 if not line or line.upper <= before.upper * mpq(1001, 1000) else 0
    return line


def _margin(line: Line, noise: Noise | None) -> mpq:
    """How far the line may sink before its bound grows by about half a percent."""
    share, alpha = 1.0, 0.0
    if noise and (rate := as_float(noise[0]) * float(line.upper) ** float(noise[1])) < 1:
        share, alpha = max(rate, 1e-30), float(noise[1])
    return rounded(mpq(float(line.slope * line.upper) / share + alpha * float(line.offset)) / 200)


def _goal(aim: Line, margin: mpq, largest: mpq) -> Goal | None:
    """The line, lowered by the margin, from where it is positive."""
    slope, offset = rounded(aim.slope), rounded(aim.offset - margin)
    root = rounded(-offset / slope, digits=4)
    floor = ((root, offset + slope * root), (largest, offset + slope * largest))
    return Yielding.by(floor, margin * 4 / 5, keeps_shape=True) if root < largest else None


class _Conversion:
    """The best bound so far is in the journal, since a search may be cut off."""

    def __init__(self, base: Draft, excess: mpq, noise: Noise | None, budget: Budget) -> None:
        self.base, self.excess, self.noise, self.budget = base, excess, noise, budget
        self.largest = base.problem.target.largest_regret
        self.samples = Samples(base.problem)

    @property
    def upper(self) -> mpq:
        details = self.budget.journal.details
        return mpq(details["upper"]) if details else self.largest

    def line_under(self, knots: Knots) -> Line | None:
        return _best_line(knots, self.excess, self.noise, self.largest)

    def consider(self, draft: Draft | None) -> None:
        if draft is None:
            return
        places = {*self.samples.values, *(self.largest * n / 16 for n in range(17))}
        for only in (None, [draft.cover.proved().knots]) if draft.cover else (None,):
            knots = lower_curve(draft, sorted(places), self.budget, only)
            if (line := self.line_under(knots)) and line.upper < self.upper:
                bound = ("+", ("*", line.slope, "eps"), line.offset)
                if compare(draft, bound, ZERO, self.largest, [eps for eps, _ in knots]):
                    self.budget.journal.keep({"upper": str(line.upper)}, draft)

    def reaches(self, aim: Line | None) -> bool:
        return self.upper <= (aim.upper * AIM if aim else self.largest) and bool(
            self.samples.values
        )

    def take_up(self) -> None:
        """Finish the cover of a resumed file, unless it only sank a little from its line."""
        journal = self.budget.journal
        floor = unfinished_floor(journal)
        if floor and (line := self.line_under(floor)):
            draft = journal.continued(self.base)
            margin = ZERO if oracle_for(draft.problem).exact else _margin(line, self.noise)
            if deficit(draft) > margin:
                goal = Yielding.by(floor, margin * 4 / 5, keeps_shape=True)
                finish_floor(draft, goal, self.budget)
                self.consider(draft)

    def improve(self) -> str | None:
        """Returns why the bound is not close to the one that the samples suggest."""
        self.take_up()
        base, budget, samples = self.base, self.budget, self.samples
        if self.upper == 0:
            return None
        exact = with_facts(base, budget)
        if self.excess == 0 and is_calibrated(exact.known):
            budget.journal.keep({"upper": "0"}, exact)
            return None
        if (reason := why_none(base, "floor")) and not exact.known.bounds:
            return reason
        # Samples that are cut short aim too high, which is no reason for a second cover.
        earlier = budget.journal.earlier
        share = budget if earlier and earlier.cover else budget.at_most(budget.remaining / 2)
        aim = _estimate(samples, self.excess, self.noise, share)
        self.consider(exact)
        if self.reaches(aim):
            return None
        shortfall = "the rules for many classes come no closer"
        return self.by_floors(exact, aim) if aim else shortfall

    def by_floors(self, exact: Draft, aim: Line) -> str | None:
        base, budget, samples = self.base, self.budget, self.samples
        shortfall = "the rules for many classes come no closer"
        for method in for_every_eps(base, budget):
            for factor in (20, 1) if method.is_costly(base) and not samples.are_exact else (1, 1):
                margin = ZERO if samples.are_exact else _margin(aim, self.noise) * factor
                if budget.spent or (goal := _goal(aim, margin, self.largest)) is None:
                    continue
                trial = budget.journal.continued(base if method.needs_no_facts else exact)
                cause = method.floor and method.floor(trial, goal, budget)
                shortfall = cause or "the cover fell short"
                self.consider(trial)
                if self.reaches(aim):
                    return None
                if budget.spent or (factor == 1 and not goal.obstacles):
                    break
                # The method may have met distributions that the samples missed.
                for worst in goal.obstacles:
                    samples.note(worst.gap, worst)
                aim = _estimate(samples, self.excess, self.noise, budget) or aim
        return shortfall


def convert(problem: Problem, excess: mpq, noise: Noise | None, budget: Budget) -> str | None:
    """Keeps ever better bounds in the journal. Returns why the last may not be the best."""
    base, journal = Draft.of(problem), budget.journal
    essential(lambda: require_admissible(base), budget)
    conversion = _Conversion(base, excess, noise, budget)
    if journal.details is None:
        journal.keep({"upper": str(conversion.largest)}, base)
    journal.read = conversion.consider
    return shortfall_of(conversion.improve, budget)
