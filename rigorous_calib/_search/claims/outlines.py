"""Proves delta_max >= bound by a floor that follows the outline of the bound."""

from itertools import accumulate, pairwise

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, interpolate
from ..._trusted.claims.bands import Bands, Binary
from ..._trusted.intervals.ends import INF, ZERO, End, finite, is_finite
from ..budget import Budget
from ..cover.goal import Fixed, Goal
from ..draft import Draft
from ..fractions import rounded, simplest_between
from ..methods import serving, why_none
from .binary import values_at
from .counterexamples import NOISE, refute, rooms_above
from .finding import Finding
from .inequality import Inequality
from .pieces import grid, middle
from .samples import Samples

_MOST_KNOTS = 2000


def _outline(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> Knots | None:
    """A function just above the bound: it takes at most a quarter of the room under the samples.

    Wherever the bound seems to pass the samples, a new sample is taken.
    """
    node, exact = claim.node(samples.problem.classes), samples.are_exact
    if claim.lo == claim.hi:
        top = values_at(draft, node, [claim.lo], budget)[0].hi
        return ((claim.lo, rounded(top, True, 14)),) if is_finite(top) else None
    spare = rooms_above(claim, draft, samples, budget)
    rooms = sorted(
        (eps, mpq(10**30) if x is INF else finite(max(x, ZERO))) for eps, x in spare.items()
    )
    pending = list(pairwise(grid(claim.lo, claim.hi, [eps for eps, _ in rooms])))
    tops: dict[mpq, End] = {}
    least: dict[mpq, End] = {}
    while pending and len(tops) + len(pending) < _MOST_KNOTS and not budget.spent:
        ends = sorted({end for piece in pending for end in piece if end})
        least |= {e: x.lo for e, x in zip(ends, values_at(draft, node, ends, budget), strict=True)}
        binary, knots, finer = Binary(draft.known), samples.knots, []
        if suspects := [e for e in ends if least[e] > interpolate(knots, e) + NOISE * (not exact)]:
            eps = max(suspects, key=lambda e: least[e] - interpolate(knots, e))
            if eps not in samples.values:
                samples.take([eps], budget)
                if samples.values.get(eps, INF) < least[eps]:
                    return None
        for a, b in pending:
            left, right, whole = Bands(binary, a, b)[node]
            line = (ZERO, ZERO) if whole.hi <= 0 else (left.hi, right.hi)
            room = min(interpolate(tuple(rooms), a), interpolate(tuple(rooms), b))
            width = max(left.hi - left.lo, right.hi - right.lo)
            under = all(y <= interpolate(knots, e) for e, y in zip((a, b), line, strict=True))
            close = whole.hi <= 0 or width <= room / 4 or (exact and under and line[0] <= line[1])
            if close or (b - a < mpq(1, 2**120) and is_finite(line[0] + line[1])):
                for eps, y in zip((a, b), line, strict=True):
                    tops[eps] = max(tops.get(eps, y), y)
            else:
                finer += [(a, middle(a, b)), (middle(a, b), b)]
        pending = finer
    if pending:
        return None
    places = sorted(tops)
    heights = accumulate((rounded(finite(tops[eps]), True, 14) for eps in places), max)
    return tuple(zip(places, heights, strict=True))


def _positive_part(outline: Knots) -> Knots:
    """Nothing needs proof before the outline rises above 0."""
    return outline[max(sum(y <= 0 for _, y in outline) - 1, 0) :]


def reach(claim: Inequality, draft: Draft, goal: Goal, budget: Budget, hints: Knots) -> Finding:
    """The claim, by the first method whose floor gives it. One that meets an obstacle ends this."""
    reason = why_none(draft, "floor")
    for method in serving(draft, "floor"):
        trial = budget.journal.continued(draft)
        shortfall = method.floor and method.floor(trial, goal, budget)
        if goal.obstacles:
            break
        if claim.follows(trial, hints):
            return Finding("proved", trial)
        reason = shortfall or "the floor fell short of the bound"
    return Finding("undecided", reason=reason)


def decide_by_floor(claim: Inequality, draft: Draft, samples: Samples, budget: Budget) -> Finding:
    """Put a floor just above the bound, or meet a counterexample on the way."""
    reason = "the bound could not be enclosed closely enough"
    for _ in range(12):
        trial = draft.fork()
        outline = _outline(claim, trial, samples, budget)
        if found := refute(claim, trial.fork(), samples, budget):
            return found
        if outline is None:
            rooms = rooms_above(claim, trial, samples, budget)
            if meetings := [eps for eps, room in rooms.items() if room < NOISE]:
                reason = f"the two sides meet at eps = {max(meetings)}, or very nearly"
            elif claim.lo == 0:
                reason = "no rule reaches eps -> 0, or the bound cannot be enclosed closely enough"
            break
        floor = _positive_part(outline)
        rooms = {e: y - interpolate(floor, e) for e, y in samples.knots if e >= floor[0][0]}
        rooms[floor[0][0]] = interpolate(samples.knots, floor[0][0]) - floor[0][1]
        tightest = min(rooms, key=rooms.__getitem__)
        if claim.follows(trial, outline):
            return Finding("proved", trial)
        if rooms[tightest] < NOISE / 10 and not samples.are_exact:
            reason = f"the two sides meet at eps = {tightest}, or very nearly"
            if not tightest:
                reason = "no rule reaches eps -> 0, where the two sides meet"
            break
        goal = Fixed(floor, float(rooms[tightest]) / 20)
        found = reach(claim, trial, goal, budget, outline)
        if not goal.obstacles:
            return found
        eps = min(goal.obstacles[0].gap, claim.hi)
        samples.note(eps, goal.obstacles[0])
        samples.take([eps, simplest_between(max(claim.lo, eps * mpq(49, 50)), eps)], budget)
        reason = "the cover kept meeting distributions very near the bound"
    return Finding("undecided", reason=reason)
