"""Whole proofs for a separable loss. Where no rule applies, a draft is left as it is."""

from contextlib import suppress
from copy import copy
from functools import lru_cache, partial
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.checker.facts import Facts
from ..._trusted.checker.knots import Knots, interpolate
from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..._trusted.separable.rules.separable_floor import first_share
from ..._trusted.separable.terms import Terms, recognised
from ..budget import Budget
from ..draft import Draft, has_cover
from ..fractions import snapped
from ..spreading import spread_out
from .floors import GapRange, reach, reach_at
from .groups import Spread, excess, spread, two_classes, worst
from .numbers import Stuck
from .terms import FloatTerms
from .witness import admissible_step, stretched, witness_step

# A hypothesis fails, floats find no root, or they overflow.
_FAILURES = (Rejected, Stuck, ArithmeticError)
_LEAST_GAP = mpq(1, 128)  # the work for a floor grows like 1 / gap
_MANY_PARTS = 20  # of a smooth piece on which intervals cannot settle the curvature
_NEARLY = 1.002
_OF_REACH = 0.96  # what a range gives at the least, where its goal is out of reach
_MARGIN = 1 / 500  # the share of the best floor that is given up, if no floor reaches the width
_NOT_TIGHT = "the bound that serves every class count comes no closer for this loss"


@lru_cache(maxsize=16)
def _float_terms(trusted: Terms, *_: object) -> FloatTerms:
    """Kept for each sum and sharpness, which equal terms need not share."""
    return FloatTerms(trusted)


def _terms(known: Facts, classes: Classes) -> FloatTerms:
    """A copy, so that no search starts from what an earlier one found."""
    trusted = recognised(known, classes)
    return copy(_float_terms(trusted, trusted.form.total, trusted.form.sharpness))


class _Proof(Draft):
    """A fork of a draft that is admissible, with the terms of its loss in floats."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(draft.checker)
        classes = draft.problem.classes
        if not self.is_admissible(classes):
            self.add([admissible_step(_terms(draft.known, classes), classes)])
        self.terms = _terms(draft.known, classes)

    @property
    def has_floor(self) -> bool:
        """Whether the loss meets the hypotheses of `separable_floor`."""
        terms = self.terms.trusted
        if terms.form.total is None:
            return terms.psi_falls
        # A fixed sum needs thousands of such slow terms, and no deadline stops a check.
        if any(len(x.parts) > _MANY_PARTS for x in terms.curve(ONE).stretches):
            return False
        return terms.convex and (not terms.form.term(ONE).variables or terms.psi_falls)

    def two_classes_are_worst(self, eps: mpq, tol: float) -> Spread | None:
        """The distribution on two classes, unless the floor falls short of it at a glance."""
        classes = self.problem.classes
        found = two_classes(self.terms, classes, float(eps))
        if found.excess - tol <= self.known.lower(eps):
            return found
        start = first_share(classes, eps)
        shares = (start + (1 - start) * mpq(n, 16) for n in (8, 0, 15, 16))
        with suppress(*_FAILURES):
            lows = (reach_at(self.terms, classes, eps, share) for share in shares)
            if self.has_floor and all(low >= found.excess - max(tol, 1e-12) for low in lows):
                return found
        return None

    def add_witness(self, eps: mpq, tol: mpq, found: Spread) -> None:
        second = snapped(found.second)
        if second.denominator > 10**5:
            second = mpq(round(second * 10**8), 10**8)
        second = min(max(second, ZERO), (1 - eps) / 2) if found.holders else (1 - eps) / 2
        groups = spread(eps, mpq(second), found.holders, found.classes)
        self.add([witness_step(self.terms, self.problem.scores, groups, float(tol) / 50)])


def _start(draft: Draft) -> _Proof | None:
    with suppress(*_FAILURES):
        return _Proof(draft)
    return None


@lru_cache(maxsize=8)
def _worst(problem: Problem, eps: mpq, turns: int) -> Spread:
    """Kept, since one enclosure asks for it several times."""
    return worst(_terms(Facts(problem), problem.classes), problem.classes, float(eps), turns)


def admit_separable(draft: Draft, classes: Classes) -> None:
    with suppress(*_FAILURES):
        draft.add([admissible_step(_terms(draft.known, classes), classes)])


def add_rough_witness(draft: Draft, eps: mpq, tol: mpq, floor: float) -> None:
    """Admissibility, and a quick upper bound. delta_max is believed to be at least `floor`."""
    if proof := _start(draft):
        with suppress(*_FAILURES):
            found = two_classes(proof.terms, draft.problem.classes, float(eps))
            if found.excess > floor * _NEARLY:
                found = worst(proof.terms, draft.problem.classes, float(eps), 0)
            proof.add_witness(eps, tol, found)
            draft.checker = proof.checker


def add_separable_witness(draft: Draft, eps: mpq, tol: mpq, budget: Budget) -> bool:
    """Admissibility, and the best upper bound found. Returns whether there is one."""
    if proof := _start(draft):
        with suppress(*_FAILURES):
            found = proof.two_classes_are_worst(eps, float(tol) / 2)
            turns = 0 if budget.spent else 30
            found = found or _worst(draft.problem, eps, turns)
            proof.add_witness(eps, tol, found)
            draft.checker = proof.checker
            return True
    return False


def on_piece(problem: Problem, steps: list[Json], a: mpq, b: mpq) -> list[Json]:
    """A separable witness from inside a piece, at both of its ends. Empty for any other."""
    if steps and steps[-1]["rule"] == "separable_witness":
        with suppress(*_FAILURES):
            terms = _terms(Facts(problem), steps[-1]["classes"])
            return [*steps[:-1], stretched(terms, steps[-1], (a, b))]
    return []


def _may_be_tight(proof: _Proof, eps: mpq, tol: float) -> bool:
    """Without a sum, the floor is attained if the other classes need not join the tie."""
    classes = proof.problem.classes
    if proof.terms.total is not None or not proof.has_floor or classes == "all":
        return False
    seconds = (float(1 - eps) * n / 32 for n in range(17))
    most = min(excess(proof.terms, spread(float(eps), x, classes - 2, classes)) for x in seconds)
    return reach(proof.terms, classes, eps) >= most - max(tol, most / 100)


def _goal_in_reach(upper: float, best: float) -> float | None:
    """What a request for a looser power of ten would aim at, if that beats the usual margin."""
    goals = (upper - 10.0**n * 15 / 16 for n in range(-15, 31))
    goal = next((x for x in goals if x < best), 0)
    return goal if goal > best * (1 - _MARGIN) else None


def enclose_separable(draft: Draft, eps: mpq, tol: mpq, budget: Budget) -> str | None:
    """Adds both ends. Returns why they fall short of the width, if a rule applies."""
    proof = _start(draft)
    classes = draft.problem.classes
    if proof is None:
        return None
    draft.checker = proof.checker
    with suppress(*_FAILURES):
        found = proof.two_classes_are_worst(eps, float(tol) / 2)
        if found is None and has_cover(classes) and not _may_be_tight(proof, eps, float(tol)):
            return _NOT_TIGHT
        proof.add_witness(eps, tol, found or _worst(draft.problem, eps, 30))
        goal = float(proof.known.upper(eps) - tol * mpq(15, 16))
        if goal > 0 and proof.has_floor:
            best = found.excess if found else reach(proof.terms, classes, eps)
            if best <= goal:
                goal = _goal_in_reach(float(proof.known.upper(eps)), best) or goal
            margin = (best - goal) / best / 2 if best > goal else _MARGIN
            patience = 4000 if proof.terms.total is None else 200 + int(20 / eps)
            gap_range = GapRange(proof.terms, classes, {eps: goal}, {eps: best})
            step = gap_range.step(margin, patience, budget)
            proof.add(step and [step])
    draft.checker = proof.checker
    if proof.known.upper(eps) - proof.known.lower(eps) <= tol:
        return None
    return "time ran out" if budget.spent else _NOT_TIGHT


def _goals(floor: Knots, low: mpq, high: mpq) -> dict[mpq, float]:
    """The ends of a line above the floor."""
    chord = ((low, interpolate(floor, low)), (high, interpolate(floor, high)))[: 1 + (low < high)]
    lift = max([ZERO, *(y - interpolate(chord, x) for x, y in floor if low < x < high)])
    return {x: float(y + lift) * (1 + 1e-9) + 1e-13 for x, y in chord}


def _gaps_down_to(first: mpq, last: mpq) -> list[mpq]:
    """The ends of ranges that narrow towards 0. They may stop short of `first`."""
    gaps = [last]
    while gaps[-1] > max(first, _LEAST_GAP):
        stride = min(gaps[-1] / 6, mpq(1, 16))
        gaps.append(max(mpq(int((gaps[-1] - stride) * 4096), 4096), first))
    return gaps


@lru_cache(maxsize=256)
def _reach(problem: Problem, eps: mpq) -> float:
    """Kept, since neighbouring ranges share an end."""
    return reach(_terms(Facts(problem), problem.classes), problem.classes, eps)


def _is_done(earlier: Draft | None, floor: Knots, low: mpq, high: mpq) -> bool:
    """Whether a resumed file has about what this range would give."""
    if earlier is None or earlier.known.lower(high) <= 0:
        return False
    aims = {e: x * (1 - 1e-6) for e, x in _goals(floor, low, high).items()}
    for e in (e for e, x in aims.items() if earlier.known.lower(e) < x):
        if (best := _reach(earlier.problem, e)) < aims[e]:
            aims[e] = best * _OF_REACH
    aims[(low + high) / 2] = (aims[low] + aims[high]) / 2
    return all(earlier.known.lower(e) >= aim for e, aim in aims.items())


def _floor_steps(
    problem: Problem, floor: Knots, gaps: tuple[mpq, mpq], budget: Budget
) -> list[Json]:
    """For one range of gaps, which is halved a few times if that may reach the floor."""
    terms, pending, steps = _terms(Facts(problem), problem.classes), [(*gaps, 0)], []
    with suppress(*_FAILURES):
        while pending and not budget.spent:
            low, high, depth = pending.pop()
            goals = _goals(floor, low, high)
            reaches = {e: _reach(problem, e) for e in goals}
            gap_range = GapRange(terms, problem.classes, goals, reaches)
            room = min(1 - goals[e] / reaches[e] if reaches[e] > 0 else 0 for e in goals)
            # Out of reach, a range gives up about as much again as is missing.
            margin = min(room / 2 if room > 1 / 2000 else max(-room, 2 * _MARGIN), 1 / 50)
            step = gap_range.step(margin, 20 + int(4 / low), budget)
            reached = step is not None and gap_range.targets == goals
            # If it had to give up far more, its chord may pass over the reach.
            may_gain = room > 1 / 2000 or gap_range.margin > 2 * margin
            if not reached and may_gain and depth < 3 and low < high and not budget.spent:
                middle = (low + high) / 2
                pending += [(low, middle, depth + 1), (middle, high, depth + 1)]
            elif step:
                steps.append(step)
    return steps


def floor_separable(draft: Draft, floor: Knots, budget: Budget) -> None:
    """Adds the floor where it is in reach, and as much as is in reach elsewhere."""
    proof = _start(draft)
    if proof is None or not proof.has_floor:
        return
    draft.checker = proof.checker
    first = max([floor[0][0], *(x for x, y in floor if y <= 0)])
    gaps = _gaps_down_to(first, floor[-1][0])
    ranges = [(low, high) for high, low in pairwise(gaps)] or [(gaps[0], gaps[0])]

    def keep(_: object, steps: list[Json]) -> None:
        budget.journal.advance(draft.add(steps))

    with suppress(*_FAILURES):
        left = [x for x in ranges if not _is_done(budget.journal.earlier, floor, *x)]
        spread_out(partial(_floor_steps, draft.problem, floor), left, keep, budget)
