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
from ..cover.goal import Goal, Yielding
from ..draft import Draft
from ..fractions import as_float, rounded
from ..guard import essential, shortfall_of
from ..methods import serving, why_none, with_facts
from ..pointwise.admissible import require_admissible
from .curve import jumps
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


@dataclass
class Conversion:
    draft: Draft
    upper: mpq
    shortfall: str | None = None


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


def convert(problem: Problem, excess: mpq, noise: Noise | None, budget: Budget) -> Conversion:
    base = Draft.of(problem)
    essential(lambda: require_admissible(base), budget)
    found = [Conversion(base, problem.target.largest_regret, "no line under delta_max was found")]
    if cause := shortfall_of(lambda: _improve(found, excess, noise, budget), budget):
        found[-1].shortfall = cause
    return found[-1]


def _improve(found: list[Conversion], excess: mpq, noise: Noise | None, budget: Budget) -> None:
    """Append ever better conversions to the trivial one."""
    base, problem = found[0].draft, found[0].draft.problem
    largest = problem.target.largest_regret
    samples, exact = Samples(problem), with_facts(base, budget)
    if excess == 0 and is_calibrated(exact.known):
        found.append(Conversion(exact, ZERO))
        return
    if (reason := why_none(base, "floor")) and not exact.known.bounds:
        found[-1].shortfall = reason
        return
    aim = _estimate(samples, excess, noise, budget.at_most(budget.remaining / 2))

    def consider(draft: Draft, shortfall: str | None) -> bool:
        places = sorted({*samples.values, *(largest * n / 16 for n in range(17))})
        knots = lower_curve(draft, places, budget)
        line = _best_line(knots, excess, noise, largest)
        if line and line.upper < found[-1].upper:
            bound = ("+", ("*", line.slope, "eps"), line.offset)
            if compare(draft, bound, ZERO, largest, [eps for eps, _ in knots]):
                found.append(Conversion(draft, line.upper))
        best = found[-1]
        reached = best.upper <= (aim.upper * AIM if aim else largest) and bool(samples.values)
        best.shortfall = None if reached else shortfall or "the cover fell short"
        return reached

    if consider(exact, "the rules for many classes come no closer") or aim is None:
        return
    for method in serving(base, "floor"):
        for factor in (20, 1) if method.is_costly(base) and not samples.are_exact else (1, 1):
            goal = _goal(aim, ZERO if samples.are_exact else _margin(aim, noise) * factor, largest)
            if goal is None:
                continue
            trial = (base if method.needs_no_facts else exact).fork()
            if consider(trial, method.floor and method.floor(trial, goal, budget)) or budget.spent:
                return
            if factor == 1 and not goal.obstacles:
                break
            # The method may have met distributions that the samples missed.
            for worst in goal.obstacles:
                samples.note(worst.gap, worst)
            aim = _estimate(samples, excess, noise, budget) or aim
