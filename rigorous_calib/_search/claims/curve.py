"""Piecewise-linear functions on both sides of delta_max."""

from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots, interpolate
from ..._trusted.claims.bound import expand
from ..._trusted.claims.comparison import Comparison
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..budget import Budget
from ..cover.floors import finish_floor, unfinished_floor
from ..cover.goal import Yielding, never_falling
from ..draft import Draft
from ..fractions import rounded, texts
from ..guard import STAGE_GRACE, essential, shortfall_of
from ..journal import Journal, merged
from ..methods import for_every_eps, why_none, with_facts
from ..pointwise.admissible import require_admissible
from ..pointwise.oracles import oracle_for
from .binary import values_at
from .chords import REACH, Chords, allowance, bridges
from .envelope import envelope
from .floors import checked, lower_curve
from .samples import Samples


def widest(problem: Problem, lower: Knots, upper: Knots, end: mpq) -> mpq:
    skipped = bridges(problem)
    places = [end, *(eps for eps, _ in lower + upper if eps < end)]
    places = [eps for eps in places if not any(a <= eps <= b for a, b in skipped)]
    return max(interpolate(upper, eps) - interpolate(lower, eps) for eps in places)


def _lowered(problem: Problem, knots: Knots, tol: mpq) -> Knots:
    """The floor to aim for, from where it starts to matter."""
    sunk = [(e, rounded(y - allowance(problem, tol, e) * mpq(13, 20))) for e, y in knots]
    floor = never_falling(sunk)
    return floor[max(sum(y <= 0 for _, y in floor) - 1, 0) :]


def _stated(journal: Journal, side: str) -> Knots:
    return tuple((mpq(e), mpq(y)) for e, y in (journal.details or {}).get(side, ()))


class Narrowing:
    """The best curves so far are in the journal, since a search may be cut off."""

    def __init__(self, problem: Problem, tol: mpq, budget: Budget) -> None:
        self.problem, self.tol, self.journal = problem, tol, budget.journal
        self.largest = problem.target.largest_regret
        self.base = Draft.of(problem)
        essential(lambda: require_admissible(self.base), budget)
        self.samples = Samples(problem, float(tol) / 20)
        self.draft = self.journal.continued(self.base)  # proves the upper curve
        self.lower, self.upper = _stated(self.journal, "lower"), _stated(self.journal, "upper")
        self.earlier = self.lower  # of a resumed file, whose facts every later draft has
        self._keep(self.lower or ((ZERO, ZERO), (self.largest, ZERO)), self.draft)

    def _keep(self, lower: Knots, draft: Draft) -> None:
        self.lower = lower
        sides = {"lower": lower, "upper": self.upper}
        self.journal.keep({side: list(map(texts, k)) for side, k in sides.items() if k}, draft)

    def _width(self, lower: Knots) -> mpq | None:
        end = REACH * self.largest
        is_closed = self.upper and self.upper[-1][0] >= end
        return widest(self.problem, lower, self.upper, end) if is_closed else None

    @property
    def is_reached(self) -> bool:
        width = self._width(self.lower)
        return width is not None and width <= self.tol

    @property
    def places(self) -> list[mpq]:
        return sorted({ZERO, self.largest, *(eps for eps, _ in self.upper)})

    def _consider(self, trial: Draft, budget: Budget, cuts: int = 1) -> None:
        """Keeps the draft's lower curve if it is higher. Each piece is cut into so many."""
        places = [a + (b - a) * n / cuts for a, b in pairwise(self.places) for n in range(cuts)]
        places.append(self.largest)
        lower = lower_curve(trial, places, budget)
        if self.earlier and self.journal.earlier:
            old = self.journal.earlier.known.floors
            floors = [k for k in trial.known.floors if k not in old] or old[-1:]
            anew = lower_curve(trial, places, budget, floors)
            lower = envelope(self.earlier, envelope(anew, lower, max), max)
            lower = checked(Comparison(trial.known), lower)
        if sum(interpolate(lower, e) - interpolate(self.lower, e) for e in places) > 0:
            self._keep(lower, trial)

    def _take_up(self, budget: Budget) -> None:
        """Finish the cover of a resumed file, unless it aims at a far finer width."""
        floor = unfinished_floor(self.journal)
        if floor and (self._width(_from_zero(floor)) or self.tol) > self.tol / 3:
            margin = ZERO if oracle_for(self.problem).exact else self.tol * 2 / 5
            finish_floor(self.draft, Yielding.by(floor, margin, keeps_shape=False), budget)
            self._consider(self.draft.fork(), budget)

    def _lower_upper(self, tol: mpq, budget: Budget) -> str | None:
        chords, earlier = Chords(self.base, self.samples, tol), self.upper
        if earlier:
            chords.resume(self.lower, earlier)
        self.draft = (self.journal.proof or self.draft).fork()
        self.earlier = self.earlier and self.lower

        def read(_: Draft | None) -> None:
            self.upper = envelope(earlier, chords.upper(self.draft), min)
            self._keep(self.lower, self.draft)

        lower_read, self.journal.read = self.journal.read, read
        cause = shortfall_of(lambda: chords.refine(budget), budget, STAGE_GRACE)
        self.journal.read = lower_read
        read(None)
        return budget.cause if budget.spent else cause

    def _estimates(self) -> Knots:
        """Where a resumed curve was not sampled again, it is taken to be as close as any."""
        knots, sampled = self.samples.knots, {ZERO, *self.samples.values}
        return tuple(
            (e, interpolate(self.upper, e) - allowance(self.problem, self.tol, e) / 4)
            if self.earlier and self.upper and e not in sampled
            else (e, interpolate(knots, e))
            for e in self.places
        )

    def _raise_lower(self, budget: Budget) -> str | None:
        self._consider(self.draft, budget)
        exact = with_facts(self.draft, budget)
        # An exact bound is drawn through its tangents, which need shorter pieces.
        cuts = 4 if exact.known.bounds else 1
        if not self._needs_small_cover(exact, budget):
            self._consider(exact, budget, cuts)
            return self._put_floors(exact, budget)
        shortfall = self._put_floors(exact, budget)
        if not self.is_reached:
            self._consider(exact, budget, cuts)
        return shortfall

    def _needs_small_cover(self, exact: Draft, budget: Budget) -> bool:
        """Whether the exact bounds clearly fall short, and a cover is quicker than drawing them."""
        if self.problem.classes not in (2, 3) or not oracle_for(self.problem).convex:
            return False
        places = [self.largest * n / 4 for n in (1, 2, 3)]
        best = [exact.known.lower(eps) for eps in places]
        for bound, _ in exact.known.bounds:
            values = values_at(exact.fork(), expand(bound, self.problem.classes)[0], places, budget)
            best = [max(x, value.hi) for x, value in zip(best, values, strict=True)]
        pairs = zip(places, best, strict=True)
        return any(x < interpolate(self.samples.knots, eps) - self.tol for eps, x in pairs)

    def _put_floors(self, exact: Draft, budget: Budget) -> str | None:
        draft, are_exact = self.draft, self.samples.are_exact
        shortfall: str | None = "the rules for many classes come no closer"
        estimates = self._estimates()
        for method in for_every_eps(draft, budget):
            for factor in (25, 5, 1) if method.is_costly(draft) and not are_exact else (1,):
                if self.is_reached or budget.spent:
                    return shortfall
                margin = ZERO if are_exact else self.tol * factor
                floor = _lowered(self.problem, estimates, margin)
                goal = Yielding.by(floor, margin * 2 / 5, keeps_shape=False)
                trial = self.journal.continued(draft if method.needs_no_facts else exact)
                shortfall = method.floor and method.floor(trial, goal, budget)
                self._consider(trial, budget)
        return shortfall

    def narrow(self, budget: Budget) -> str | None:
        """Returns what kept the band from being narrower."""

        def read(work: Draft | None) -> None:
            if work:
                self._consider(merged(work, self.draft), budget)

        self.journal.read = read
        if not self.is_reached and (cause := shortfall_of(lambda: self._take_up(budget), budget)):
            return cause
        if self.is_reached or budget.spent:
            return budget.cause
        reason = why_none(self.base, "floor")
        if reason and not with_facts(self.base, budget).known.bounds:
            self._lower_upper(mpq(10**30), budget)
            return reason
        above = self._lower_upper(self.tol, budget.at_most(budget.remaining / 2))
        below = shortfall_of(lambda: self._raise_lower(budget), budget)
        return above or below


def _from_zero(floor: Knots) -> Knots:
    """A floor that starts later says nothing before."""
    return floor if floor[0][0] == 0 else ((ZERO, ZERO), (floor[0][0], ZERO), *floor[1:])
