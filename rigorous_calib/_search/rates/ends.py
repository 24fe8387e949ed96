"""Proposes both ends of the best constant: a witness above it, and a proved claim under it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling
from ..._trusted.claims.bound import EPS, expand, read_bound, read_range
from ..._trusted.claims.statements.rate import ratio
from ..._trusted.errors import InputError, Rejected
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import INF, ZERO, End, finite, is_finite
from ..._trusted.reading import Json
from ..budget import Budget
from ..claims.binary import values_at
from ..claims.bound import decide_bound
from ..claims.calibration import decide_calibration
from ..claims.finding import Finding
from ..claims.inequality import Inequality
from ..cover.goal import Tilting
from ..draft import Draft, has_cover
from ..fractions import rounded, simplest_between
from ..journal import Details, merged
from ..methods import first_verdict, serving, with_facts
from ..pointwise.admissible import admit
from .ratios import Ratios

_EASY_TOLS = (mpq(1, 10), mpq(1, 30), mpq(1, 100), mpq(1, 1000))
_FALLBACK_TOLS = (mpq(1, 4), mpq(1, 2), mpq(9, 10))
_FINEST_TOL = mpq(1, 10**6)  # that floats can steer a proof to
_ROUND_TERM = 20
_BRIEF_SECONDS = 3
_MOST_REFUTATIONS = 12


@dataclass
class Ends:
    """All that is checked so far. It is held by the caller, since a search may be cut off."""

    shape: Formula
    tol: mpq
    base: Draft  # with admissibility alone
    lower: mpq = ZERO
    upper: End = INF
    worst: dict[str, Json] | None = None
    below: Draft | None = None  # proves the lower end, or `instead`
    above: Draft | None = None  # proves the upper end
    instead: Inequality | None = None
    reason: str | None = None
    is_asked: bool = True  # and not just a try of another shape

    @property
    def details(self) -> Details:
        upper = str(self.upper) if is_finite(self.upper) else None
        ends = {"shape": tree.to_json(self.shape), "lower": str(self.lower), "upper": upper}
        more = {"worst": self.worst, "instead": self.instead and self.instead.to_json()}
        return ends | {key: x for key, x in more.items() if x}

    def resume(self, details: Details, draft: Draft) -> None:
        self.shape = read_bound(details["shape"])
        self.lower, self.worst = mpq(details["lower"]), details.get("worst")
        self.upper = INF if details["upper"] is None else mpq(details["upper"])
        self.below = self.above = draft
        if other := details.get("instead"):
            self.instead = Inequality(read_bound(other["bound"]), *read_range(other["eps"], INF))

    def record(self, budget: Budget) -> None:
        if self.is_asked:
            budget.journal.keep(self.details, self.proof())

    def prove(self, constant: mpq, draft: Draft | None, budget: Budget) -> None:
        if constant > self.lower:
            self.lower = constant
            self.below = draft
            self.instead = None
            self.record(budget)

    @property
    def is_reached(self) -> bool:
        return is_finite(self.upper) and self.lower >= (1 - self.tol) * self.upper

    def claim(self, constant: mpq) -> Inequality:
        largest = self.base.problem.target.largest_regret
        return Inequality(("*", constant, self.shape), ZERO, largest)

    def proof(self) -> Draft:
        return merged(self.below or self.base, self.above or self.base)

    def offer(self, steps: list[Json], eps: mpq, budget: Budget) -> None:
        """Keeps the steps if their witness lowers the upper end."""
        with suppress(Rejected, InputError):
            trial = self.base.fork()
            for classes in {step["classes"] for step in steps if "classes" in step}:
                admit(trial, classes)
            for ceiling in trial.add(steps).known.every(Ceiling):
                values_at(trial, expand(self.shape, ceiling.classes)[0], [eps], budget)
                self.note(trial, ceiling.classes, eps, budget)

    def note(self, draft: Draft, classes: int, eps: mpq, budget: Budget) -> None:
        top = ratio(draft.known, self.shape, classes, eps)
        if top < self.upper:
            digits = next(n for n in count(6) if n == 20 or self.tol * 10**n >= 1000)
            short = rounded(finite(top), up=True, digits=digits if self.tol else 12)
            self.upper = min(short, self.upper)
            self.worst, self.above = {"eps": str(eps), "classes": classes}, draft.fork()
            self.record(budget)


def reduce_upper_end(ends: Ends, ratios: Ratios, budget: Budget) -> None:
    """A witness at the least ratio that was sampled."""
    for place in ratios.places(ends.shape)[:3]:
        for steps in ratios.proofs(place):
            ends.offer(steps, place.eps, budget)
        if ends.upper <= place.ratio * (1 + max(ends.tol / 100, mpq(1, 10**6))):
            return


def refute_calibration(ends: Ends, budget: Budget) -> None:
    found = decide_calibration(ends.base.problem, budget, consoles=False)
    if found.draft and found.failure:
        eps = mpq(found.failure["eps"])
        classes = found.failure["classes"]
        with suppress(Rejected):
            trial = ends.base.fork().add(found.draft.steps)
            values_at(trial, expand(ends.shape, classes)[0], [eps], budget)
            ends.note(trial, classes, eps, budget)


def _by_tilting(ends: Ends, ratios: Ratios, budget: Budget) -> None:
    """For a piecewise-linear loss and a line, one cover finds the exact slope as it grows."""
    problem = ends.base.problem
    offset, terms = expand(ends.shape, problem.classes)[0].parts
    samples = ratios.samples.get(problem.classes)
    if offset or [x for _, x in terms] != [EPS] or not (samples and samples.are_exact):
        return
    weight = terms[0][0]
    least = ratios.places(ends.shape)[0].ratio
    for method in serving(ends.base, "floor"):
        goal = Tilting.of(least * weight, ratios.largest)
        trial = budget.journal.continued(ends.base)
        if method.floor and not ends.is_reached:
            method.floor(trial, goal, budget)
        for worst in goal.obstacles:
            samples.note(worst.gap, worst)
            reduce_upper_end(ends, ratios, budget)
        if goal.slope > 0 and ends.claim(goal.slope / weight).follows(trial):
            ends.prove(goal.slope / weight, trial, budget)


def _directly(ends: Ends, constant: mpq, budget: Budget) -> None:
    """A brief try of the methods that need no samples and no floor."""
    claim = ends.claim(constant)
    draft = with_facts(ends.base, budget)
    found = Finding("proved", draft)
    if not claim.follows(draft):
        brief = budget.at_most(_BRIEF_SECONDS)
        found = first_verdict(draft, "bound", lambda x: x.bound and x.bound(draft, claim, brief))
    if found.verdict == "proved":
        ends.prove(constant, found.draft, budget)


def _by_round_number(ends: Ends, budget: Budget) -> None:
    """The best constant is often a short fraction that a direct method proves as it is."""
    top = finite(ends.upper)
    constant = simplest_between(top * mpq(499, 500), top)
    if min(constant.numerator, constant.denominator) <= _ROUND_TERM:
        _directly(ends, constant, budget)


def is_plainly_positive(ends: Ends, budget: Budget) -> bool:
    """Samples may fall over their whole range, and still level off beyond it."""
    if ends.lower == 0:
        _directly(ends, _goal(ends, _FALLBACK_TOLS[-1]), budget)
    return ends.lower > 0


def _attempt(ends: Ends, constant: mpq, budget: Budget) -> str:
    found = decide_bound(ends.base.problem, ends.claim(constant), budget, consoles=False)
    if found.verdict == "proved":
        ends.prove(constant, found.draft, budget)
    elif found.draft and found.failure:
        ends.offer(found.draft.steps, mpq(found.failure["eps"]), budget)
    else:
        ends.reason = ends.reason or f"c = {constant} was not proved: {found.reason}"
    return found.verdict


def _goal(ends: Ends, tol: mpq) -> mpq:
    """A short number just over the least that meets the tolerance."""
    top = finite(ends.upper)
    least, most = top * (1 - tol), top * (1 - tol * mpq(9, 10))
    decimals = (-(-least * 10**n // 1) / mpq(10**n) for n in range(40))
    return next((x for x in decimals if x <= most), least)


def _reach(ends: Ends, tol: mpq, budget: Budget) -> bool:
    """Whether the ends come that close. A refutation lowers the upper end, and so the goal."""
    for _ in range(_MOST_REFUTATIONS):
        if ends.lower >= (1 - tol) * finite(ends.upper):
            return True
        if budget.spent or _attempt(ends, _goal(ends, tol), budget) == "undecided":
            break
    return False


def _secure_some(ends: Ends, budget: Budget) -> None:
    """In the pause of a cover: the easiest constant first."""
    for tol in (x for x in reversed(_FALLBACK_TOLS[1:]) if x > ends.tol):
        if not _reach(ends, tol, budget):
            break


def climb(ends: Ends, is_exact: bool, budget: Budget) -> None:
    """An easy width is secured first. Time is kept for an easier one, or a cover pauses for it."""
    finest = ends.tol if is_exact else max(ends.tol, _FINEST_TOL)
    can_pause = ends.is_asked and has_cover(ends.base.problem.classes)
    for tol in (*(x for x in _EASY_TOLS if x > finest), finest):
        budget.journal.fallback = (
            None if ends.lower or not can_pause else partial(_secure_some, ends)
        )
        share = budget if ends.lower or can_pause else budget.at_most(budget.remaining * 0.7)
        if not _reach(ends, tol, share):
            break
    budget.journal.fallback = None


def raise_lower_end(ends: Ends, ratios: Ratios, budget: Budget) -> None:
    """Each claim goes through the list of methods, as that of `prove` does."""
    _by_tilting(ends, ratios, budget)
    if not ends.is_reached:
        _by_round_number(ends, budget)
    climb(ends, all(samples.are_exact for samples in ratios.samples.values()), budget)
    for tol in (x for x in _FALLBACK_TOLS if x > ends.tol):
        if _reach(ends, tol, budget.at_most(budget.remaining / 2)):
            break
