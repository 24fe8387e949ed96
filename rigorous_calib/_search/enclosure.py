"""Proposes both ends of delta_max, by the method that suits the loss and the class count."""

from collections.abc import Callable

from gmpy2 import mpq

from .._trusted import limits
from .._trusted.claims.bound import expand
from .._trusted.errors import Rejected
from .._trusted.formulas.atoms.max import Max
from .._trusted.formulas.graph import Linear, Variable, walk
from .._trusted.intervals.ends import is_finite
from .._trusted.separable.form import Separable
from .._trusted.separable.terms import recognised
from .budget import Budget
from .claims.binary import values_at
from .cover.estimate import worst_points
from .cover.goal import Descent
from .cover.refinement import cover
from .draft import NO_FLOOR, Draft, has_cover
from .fractions import simplest_between
from .guard import STAGE_GRACE, shortfall_of
from .pointwise.admissible import admit
from .pointwise.oracles import oracle_for
from .separable import enclose_separable, witness_separable
from .theorems.facts import exact_steps, is_llw
from .upper import add_witnesses, witness_at

Checkpoint = Callable[[Draft], object] | None

_QUICK_COVER = 5  # up to here, a cover is quicker than the rules for every K that are not tight
_TRIAL_SECONDS = 4
_LEAST_EPS = mpq(1, 10 ** (limits.DIGITS // 2 - 20))


def _by_cover(draft: Draft, eps: mpq, tol: mpq, budget: Budget, save: Checkpoint) -> str | None:
    problem = draft.problem
    admit(draft, problem.classes)
    oracle = oracle_for(problem)
    exact = oracle.exact and oracle.model.graph.view == "scores"
    goal = Descent.at(eps, float(tol) / 20, 0 if exact else tol * 4 / 5)

    def with_witness(target: Draft) -> Draft:
        # The upper bound is still owed when time has run out.
        overtime = Budget().at_most(min(max(budget.remaining, 1.0), 30.0))
        for worst in goal.obstacles:
            if worst.excess < target.known.upper(eps):
                target.add(witness_at(problem, worst, eps, tol, overtime))
        return target

    def lower_bound() -> str | None:
        if not oracle.discrete:  # a new cover will find worse points by itself
            rounds = 10 if draft.cover else 0
            goal.observe(worst_points(problem, [eps], budget, rounds=rounds)[0])
        return cover(draft, goal, budget, save and (lambda: save(with_witness(draft.fork()))))

    shortfall = shortfall_of(lower_bound, budget, STAGE_GRACE)
    with_witness(draft)
    return shortfall


def _is_convex(draft: Draft) -> bool:
    try:
        return recognised(draft.known, draft.problem.classes).convex
    except Rejected:  # the terms cannot be cut into smooth pieces
        return False


def _suits_a_cover(draft: Draft, form: Separable) -> bool:
    """A cover is slow where the excess risk is flat along the other classes, as it is if their
    scores are free. So the rules for every K come first there."""
    classes = int(draft.problem.classes)
    if classes == 2 and _is_convex(draft):
        return True
    is_linear = all(isinstance(x.atom, Variable | Linear | Max) for x in walk([form.psi, form.phi]))
    is_exact = is_linear and _is_convex(draft)
    return classes <= _QUICK_COVER and (is_llw(form) or is_exact)


def _add_exact_bound(draft: Draft, eps: mpq, tol: mpq, budget: Budget) -> None:
    """The value at eps of the best bound that an exact rule gives for every eps."""
    draft.add(exact_steps(draft.problem, budget))
    bounds = [bound for bound, on in draft.known.bounds if on.lo <= eps <= on.hi]
    nodes = [expand(bound, draft.problem.classes)[0] for bound in bounds]
    values = [values_at(draft, node, [eps], budget, min(tol, 1) / 10)[0] for node in nodes]
    best = max(values, key=lambda value: value.lo, default=None)
    if best is not None and is_finite(best.lo) and best.lo > draft.known.lower(eps):
        level = best.lo if best.is_exact else simplest_between(best.lo - mpq(1, 10**32), best.lo)
        draft.add([{"rule": "compare", "bound": str(level), "eps": [str(eps)] * 2, "cuts": []}])


def enclose(
    draft: Draft, eps: mpq, tol: mpq, budget: Budget, save: Checkpoint = None
) -> str | None:
    """Add steps for both ends. Returns why they may lie further apart than tol."""
    problem, classes = draft.problem, draft.problem.classes
    if eps < _LEAST_EPS:  # delta_max never falls, so a witness further on serves
        enclose(draft, _LEAST_EPS, tol, budget, save)
        return "eps is so small that a proof at it would need numbers of too many digits"

    def is_done() -> bool:
        return bool(draft.known.upper(eps) - draft.known.lower(eps) <= tol)

    if is_done():
        return None
    is_resumed = not draft.is_empty
    form = None if draft.cover else draft.form
    if has_cover(classes) and (form is None or _suits_a_cover(draft, form)):
        return _by_cover(draft, eps, tol, budget, save)
    shortfall: str | None = NO_FLOOR
    if form is not None:
        _add_exact_bound(draft, eps, tol, budget)
        if draft.known.lower(eps) > 0:
            draft.add(witness_separable(problem, eps, tol, budget))
        share = budget.at_most(budget.remaining / 2) if has_cover(classes) else budget
        if not is_done() and (found := enclose_separable(problem, eps, tol, share)):
            draft.add(found)
            shortfall = found.shortfall
    if has_cover(classes) and not is_done():
        return _by_cover(draft, eps, tol, budget, save)
    if not is_done():
        if not admit(draft, classes):  # a loss that fails at a few classes is refused
            admit(draft, 2 if classes == "all" else 3)
        if not is_finite(draft.known.upper(eps)):
            add_witnesses(draft, eps, tol, budget)
    # A few more classes are worth a try if the loss is piecewise linear, or on request.
    if not is_done() and classes != "all" and classes <= limits.COVER_CLASSES:
        if is_resumed:
            return _by_cover(draft, eps, tol, budget, save)
        if oracle_for(problem).exact:
            trial = draft.fork()
            _by_cover(trial, eps, tol, budget.at_most(_TRIAL_SECONDS), None)
            if trial.known.lower(eps) > draft.known.lower(eps):
                draft.checker = trial.checker
    return shortfall
