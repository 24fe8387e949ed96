"""Piecewise-linear functions on both sides of delta_max."""

from dataclasses import dataclass, replace
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling
from ..._trusted.checker.knots import Knots, clearances, interpolate
from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..._trusted.problem.target import ZeroOne
from ..._trusted.reading import Json
from ..._trusted.targets.moves import pairs
from ..budget import Budget
from ..cover.goal import Worst, Yielding, never_falling
from ..draft import Draft, has_cover
from ..fractions import rounded
from ..guard import STAGE_GRACE, essential, shortfall_of
from ..methods import serving, why_none, with_facts
from ..pointwise.admissible import require_admissible
from .floors import lower_curve
from .pieces import grid, middle
from .samples import Samples, witness

# delta_max often has an infinite slope at the largest regret, so the width is asked for up to
# this share of that.
REACH = mpq(19, 20)
_MOST_KNOTS = 1000
_BRIDGE = mpq(1, 10_000)  # of the largest regret

Chords = dict[mpq, tuple[Knots, list[Json]]]  # by their right ends, with their proofs


@dataclass
class Sides:
    draft: Draft
    lower: Knots
    upper: Knots  # empty if no witness was found
    shortfall: str | None = None

    @property
    def width(self) -> mpq | None:
        problem = self.draft.problem
        end = REACH * problem.target.largest_regret
        if not self.upper or self.upper[-1][0] < end:
            return None
        return widest(problem, self.lower, self.upper, end)


def jumps(problem: Problem) -> list[mpq]:
    """Just past the most by which one action can be worse than another, delta_max may jump."""
    if problem.is_zero_one:
        return []
    most = {max(pair.regrets) for pair in pairs(problem, int(problem.classes))}
    return sorted(most - {problem.target.largest_regret})


def _bridges(problem: Problem) -> list[tuple[mpq, mpq]]:
    """A curve has no jumps, so its width is not asked for on a short stretch after each."""
    return [(eps, eps + _BRIDGE * problem.target.largest_regret) for eps in jumps(problem)]


def widest(problem: Problem, lower: Knots, upper: Knots, end: mpq) -> mpq:
    bridges = _bridges(problem)
    places = [end, *(eps for eps, _ in lower + upper if eps < end)]
    places = [eps for eps in places if not any(a <= eps <= b for a, b in bridges)]
    return max(interpolate(upper, eps) - interpolate(lower, eps) for eps in places)


def _allowance(problem: Problem, tol: mpq, eps: mpq) -> mpq:
    return tol if eps <= REACH * problem.target.largest_regret else 5 * tol


def _tied(worst: Worst) -> Worst | None:
    """A distribution near the worst, at which its two actions cost the same."""
    p = list(worst.p)
    if worst.target == ZeroOne():
        p[worst.best] = p[worst.predicted] = p[worst.best] - worst.gap / 2
        return worst._replace(p=tuple(p))
    corners = (tuple(mpq(k == y) for k in range(len(p))) for y in range(len(p)))
    far = min((worst._replace(p=corner) for corner in corners), key=lambda x: x.gap)
    if far.gap > 0:
        return None
    share = worst.gap / (worst.gap - far.gap)
    return worst._replace(p=tuple(x + share * (y - x) for x, y in zip(p, far.p, strict=True)))


def _joined(left: list[Json], centre: list[Json], right: list[Json]) -> list[Json]:
    """The scores of the centre at the distributions of both ends, whose proofs carry over."""
    if not (left and centre and right):
        return []
    *first, step = centre
    return [*first, step | {"points": left[-1]["points"] + right[-1]["points"]}]


class Ceilings:
    """For each piece of eps, the best witness found, and the line that it gives there."""

    def __init__(self, base: Draft, samples: Samples, tol: mpq, budget: Budget) -> None:
        self.base, self.samples, self.tol, self.budget = base, samples, tol, budget
        self.proofs: dict[mpq, list[Json]] = {}

    def _proof(self, eps: mpq, after: mpq) -> list[Json]:
        precision, worst = min(self.tol / 100, mpq(1, 10**4)), self.samples.worst.get(after)
        if eps == 0 and worst and (tied := _tied(worst)):
            return witness(self.samples.problem, tied, self.budget, precision)
        if eps not in self.proofs:
            self.proofs[eps] = self.samples.proof(eps, self.budget, precision)
        return self.proofs[eps]

    def best(self, a: mpq, centre: mpq, b: mpq) -> tuple[Knots, list[Json]] | None:
        left, inner, right = (self._proof(eps, centre) for eps in (a, centre, b))
        options = []
        for steps in (_joined(left, inner, right), right):
            try:
                ceilings = self.base.fork().add(steps).known.every(Ceiling)
            except Rejected:
                continue  # the ends differ in kind, or the centre's scores are infinite for one
            for knots in (c.knots for c in ceilings if c.knots[-1][0] >= b):
                chord = ((a, interpolate(knots, a)), (b, interpolate(knots, b)))
                bulge = max(clearances(knots, chord))
                options.append((tuple((eps, y + bulge) for eps, y in chord), steps))
        return min(options, key=lambda found: found[0][0][1] + found[0][1][1], default=None)


def _find_chords(found: Chords, draft: Draft, samples: Samples, tol: mpq, budget: Budget) -> None:
    """Halves each piece until its witness is within a quarter of the width of the samples."""
    ceilings = Ceilings(draft.fork(), samples, tol, budget)
    problem = draft.problem
    largest, bridges = problem.target.largest_regret, _bridges(problem)
    ends = [*(largest * n / 20 for n in range(20)), *(eps for bridge in bridges for eps in bridge)]
    pending = list(pairwise(grid(ZERO, largest, ends)))
    while pending and not budget.spent:
        centres = [middle(a, b) for a, b in pending]
        samples.take([*centres, *(b for _, b in pending)], budget)
        knots, finer = samples.knots, []
        for (a, b), centre in zip(pending, centres, strict=True):
            if budget.spent or (best := ceilings.best(a, centre, b)) is None:
                continue
            found[b] = best
            error = max(interpolate(best[0], e) - interpolate(knots, e) for e in (a, centre, b))
            # A witness at one end only is of first order, and for many classes also slow to find.
            is_slow = len(best[1][-1]["points"]) == 1 and not has_cover(draft.problem.classes)
            finest = mpq(1, 40) if is_slow else tol / 50 * min(largest, mpq(1))
            is_close = error <= _allowance(problem, tol, b) / 4 or (a, b) in bridges
            if not is_close and b - a > finest and len(found) < _MOST_KNOTS:
                finer += [(a, centre), (centre, b)]
        pending = finer


def _upper(draft: Draft, samples: Samples, tol: mpq, budget: Budget) -> Sides:
    """The upper curve, with 0 below it."""
    found: Chords = {}
    cause = shortfall_of(
        lambda: _find_chords(found, draft, samples, tol, budget), budget, STAGE_GRACE
    )
    cause = budget.cause if budget.spent else cause
    heights: dict[mpq, mpq] = {}
    last = ZERO
    for b, (chord, steps) in sorted(found.items()):
        draft.add(steps)
        # Before a witness's own piece, delta_max is at most its value at the piece's start.
        for eps, y in (*([(last, chord[0][1])] * (last < chord[0][0])), *chord):
            if eps >= last:
                heights[eps] = max(heights.get(eps, y), y)
        heights[last] = max(heights[last], interpolate(chord, last))
        last = b
    upper = tuple((eps, rounded(y, up=True)) for eps, y in sorted(heights.items()))
    return Sides(draft, ((ZERO, ZERO), (draft.problem.target.largest_regret, ZERO)), upper, cause)


def _lowered(problem: Problem, knots: Knots, tol: mpq) -> Knots:
    """The floor to aim for, from where it starts to matter."""
    sunk = [(e, rounded(y - _allowance(problem, tol, e) * mpq(13, 20))) for e, y in knots]
    floor = never_falling(sunk)
    return floor[max(sum(y <= 0 for _, y in floor) - 1, 0) :]


def enclose_curve(problem: Problem, tol: mpq, budget: Budget) -> Sides:
    draft, samples = Draft.of(problem), Samples(problem, float(tol) / 20)
    essential(lambda: require_admissible(draft), budget)
    if (reason := why_none(draft, "floor")) and not with_facts(draft, budget).known.bounds:
        return replace(_upper(draft, samples, mpq(10**30), budget), shortfall=reason)
    found = [_upper(draft, samples, tol, budget.at_most(budget.remaining / 2))]
    cause = shortfall_of(lambda: _raise_lower(found, samples, tol, budget), budget)
    return replace(found[-1], shortfall=cause or found[0].shortfall or found[-1].shortfall)


def _raise_lower(found: list[Sides], samples: Samples, tol: mpq, budget: Budget) -> None:
    """Append sides with ever higher lower curves."""
    draft, upper = found[0].draft, found[0].upper
    problem = draft.problem
    largest = problem.target.largest_regret
    places = sorted({ZERO, largest, *(eps for eps, _ in upper)})
    found.append(Sides(draft, lower_curve(draft, places, budget), upper))

    def consider(trial: Draft, shortfall: str | None, places: list[mpq] = places) -> bool:
        best = found[-1]
        sides = Sides(trial, lower_curve(trial, places, budget), upper, shortfall)
        if sum(interpolate(sides.lower, e) - interpolate(best.lower, e) for e in places) > 0:
            found.append(best := sides)
        best.shortfall = shortfall
        return best.width is not None and best.width <= tol

    exact = with_facts(draft, budget)
    # An exact bound is drawn through its tangents, which need shorter pieces.
    quarters = [a + (b - a) * n / 4 for a, b in pairwise(places) for n in range(4)] + [largest]
    if consider(
        exact,
        "the rules for many classes come no closer",
        quarters[:: 1 if exact.known.bounds else 4],
    ):
        return
    estimates = tuple((eps, interpolate(samples.knots, eps)) for eps in places)
    for method in serving(draft, "floor"):
        for factor in (25, 5, 1) if method.is_costly(draft) and not samples.are_exact else (1,):
            margin = ZERO if samples.are_exact else tol * factor
            goal = Yielding.by(
                _lowered(problem, estimates, margin), margin * 2 / 5, keeps_shape=False
            )
            trial = (draft if method.needs_no_facts else exact).fork()
            if consider(trial, method.floor and method.floor(trial, goal, budget)) or budget.spent:
                return
