"""Proposes both ends of delta_max, by the method that suits the loss and the class count."""

from dataclasses import replace

from gmpy2 import mpq

from .._trusted import limits
from .._trusted.checker.claims.bound import expand
from .._trusted.checker.knowledge import Knowledge
from .._trusted.checker.separable.form import Separable
from .._trusted.checker.separable.terms import recognised
from .._trusted.errors import Rejected
from .._trusted.intervals.ends import is_finite
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .admissible import admissible_step
from .at import enclose_at
from .budget import Attempt, Budget
from .claims.draft import Draft
from .cover import cover
from .estimate import Descent, worst_points
from .exact import exact_steps
from .fractions import simplest_between
from .large import enclose_separable, witness_separable
from .risk.oracles import oracle_for
from .upper import witness_alone, witness_at

__all__ = ["enclose", "enclose_at"]

_QUICK_COVER = 5  # up to here, a cover is quicker than the rules for every K that are not tight
_SOME_CLASSES = (2, 3, 4, 10, 100)  # where witnesses for the infimum over K are sought
_NO_RULE = (
    f"a cover reaches {limits.COVER_CLASSES} classes, and beyond that a lower bound needs a loss"
    " of the form psi(s_y) + sum_k phi(s_k)"
)


def by_cover(
    problem: Problem, eps: mpq, tol: mpq, budget: Budget, resume: list[Json] | None = None
) -> Attempt:
    admissible, oracle = admissible_step(problem), oracle_for(problem)
    exact = oracle.exact and oracle.model.view == "scores"
    goal = Descent(((eps, mpq(10**200)),), float(tol) / 20, width=mpq(0) if exact else tol * 4 / 5)
    if not oracle.exact:
        goal.observe(*worst_points(problem, [eps], budget)[0])

    def whole(steps: list[Json]) -> list[Json]:
        # The upper bound is still owed when time has run out.
        overtime = Budget().at_most(max(budget.remaining, 1.0))
        upper = witness_at(problem, goal.worst, eps, tol, overtime) if goal.worst else []
        return [admissible, *steps, *upper]

    save = budget.checkpoint
    inner = replace(budget, checkpoint=save and (lambda steps: save(whole(steps))))
    earlier = next((step for step in resume or () if step["rule"] == "cover"), None)
    covered = cover(problem, goal, inner, earlier)
    return Attempt(whole(covered.steps), covered.shortfall)


def _form(known: Knowledge) -> Separable | None:
    try:
        return recognised(known, known.problem.classes).form
    except Rejected:
        return None


def _add_exact_bound(draft: Draft, eps: mpq, budget: Budget) -> None:
    """The value at eps of the best bound that an exact rule gives for every eps."""
    draft.add(exact_steps(draft.problem, budget))
    values = [
        draft.values(expand(bound, draft.problem.classes)[0], [eps], budget)[0]
        for bound, on in draft.known.bounds[:]
        if on.lo <= eps <= on.hi
    ]
    best = max(values, key=lambda value: value.lo, default=None)
    if best is not None and is_finite(best.lo) and best.lo > draft.known.lower(eps):
        level = best.lo if best.is_exact else simplest_between(best.lo - mpq(1, 10**32), best.lo)
        draft.add([{"rule": "compare", "bound": str(level), "eps": [str(eps)] * 2, "cuts": []}])


def _add_witnesses(draft: Draft, eps: mpq, tol: mpq, budget: Budget) -> None:
    """Upper bounds where no cover is possible. A loss that fails at a few classes is refused."""
    problem, known = draft.problem, draft.known
    if not draft.is_admissible(problem.classes):
        try:
            draft.add([{"rule": "termwise"}])
        except Rejected:
            draft.admit(2 if problem.classes == "all" else 3)
    if is_finite(known.upper(eps)):
        return
    for classes in _SOME_CLASSES if problem.classes == "all" else (problem.classes,):
        before = known.upper(eps)
        if before > 0 and not (budget.spent and is_finite(before)):
            overtime = Budget().at_most(min(max(budget.remaining / 4, 1.0), 30.0))
            steps = witness_alone(problem.with_classes(classes), eps, tol, overtime)
            if draft.fork().add(steps).known.upper(eps) < before:
                draft.add(steps)


def enclose(
    problem: Problem, eps: mpq, tol: mpq, budget: Budget, resume: list[Json] | None = None
) -> Attempt:
    classes, draft = problem.classes, Draft(Knowledge(problem))
    has_cover = classes != "all" and classes <= limits.COVER_CLASSES
    form = None if classes == 2 else _form(draft.known)
    is_small = has_cover and int(classes) <= _QUICK_COVER
    # Without a fixed sum the excess risk is flat along the other classes, which defeats a cover.
    if has_cover and (
        form is None or (is_small and (form.total is not None or oracle_for(problem).exact))
    ):
        return by_cover(problem, eps, tol, budget, resume)

    def is_done() -> bool:
        return bool(draft.known.upper(eps) - draft.known.lower(eps) <= tol)

    shortfall: str | None = _NO_RULE
    if form is not None:
        _add_exact_bound(draft, eps, budget)
        if draft.known.lower(eps) > 0:
            draft.add(witness_separable(problem, eps, tol, budget))
        share = budget.at_most(budget.remaining / 2) if has_cover else budget
        if not is_done() and (found := enclose_separable(problem, eps, tol, share)):
            draft, shortfall = draft.add(found), found.shortfall
    if has_cover and not is_done():
        save, before = budget.checkpoint, draft.steps
        budget = replace(budget, checkpoint=save and (lambda steps: save(before + steps)))
        covered = by_cover(problem, eps, tol, budget, resume)
        return Attempt(before + [x for x in covered.steps if x not in before], covered.shortfall)
    if not is_done():
        _add_witnesses(draft, eps, tol, budget)
    return Attempt(draft.steps, None if is_done() else shortfall)
