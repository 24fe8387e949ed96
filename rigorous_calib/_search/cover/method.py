"""Covers as a method: any loss, at a few classes."""

from ..._trusted import limits
from ..budget import Budget
from ..draft import FEW_CLASSES, Draft, has_cover
from ..guard import STAGE_GRACE, shortfall_of
from ..method import Method, Purpose, Width
from ..pointwise.admissible import admit
from ..pointwise.oracles import oracle_for
from ..upper import witness_at
from .estimate import first_guess, worst_points
from .floors import put_floor
from .goal import Descent
from .refinement import cover

_TRIAL_SECONDS = 4
_MANY_CLASSES = 6


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    return None if has_cover(draft.problem.classes) else f"a cover reaches {FEW_CLASSES} classes"


def _enclose(draft: Draft, width: Width, budget: Budget) -> str | None:
    problem = draft.problem
    eps = width.eps
    tol = width.tol
    save = width.save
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
        # A cover in parts wastes work for as long as its floor is too high.
        is_in_parts = draft.cover or int(problem.classes) >= _MANY_CLASSES
        if not oracle.discrete and is_in_parts:
            goal.observe(worst_points(problem, [eps], budget)[0])
        elif not oracle.discrete:
            goal.observe(first_guess(problem, eps, budget))
        return cover(
            draft, goal, budget, save and (lambda: save(lambda: with_witness(draft.fork())))
        )

    shortfall = shortfall_of(lower_bound, budget, STAGE_GRACE)
    with_witness(draft)
    return shortfall


def _objection_to_larger(draft: Draft, purpose: Purpose) -> str | None:
    classes = draft.problem.classes
    return None if classes != "all" and FEW_CLASSES < classes <= limits.COVER_CLASSES else ""


def _enclose_larger(draft: Draft, width: Width, budget: Budget) -> str | None:
    """A few more classes are worth a try if the loss is piecewise linear, or on request."""
    if width.is_resumed:
        return _enclose(draft, width, budget)
    if oracle_for(draft.problem).exact:
        trial = draft.fork()
        _enclose(trial, Width(width.eps, width.tol), budget.at_most(_TRIAL_SECONDS))
        if trial.known.lower(width.eps) > draft.known.lower(width.eps):
            draft.checker = trial.checker
    return None


def _is_costly(draft: Draft) -> bool:
    """An open cell keeps the witness of its parent only if the loss is convex."""
    return draft.problem.classes not in (2, 3) and not oracle_for(draft.problem).convex


COVER = Method(
    _objection,
    floor=put_floor,
    enclosure=_enclose,
    is_costly=_is_costly,
    needs_no_facts=True,
    any_target=True,
)
LARGER_COVER = Method(_objection_to_larger, enclosure=_enclose_larger)
