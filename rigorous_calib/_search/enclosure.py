"""Proposes both ends of delta_max, by each method in turn until they are close enough."""

from functools import partial

from gmpy2 import mpq

from .._trusted import limits
from .._trusted.intervals.ends import ONE, End, is_finite
from .budget import Budget
from .draft import Draft
from .guard import shortfall_of
from .method import Checkpoint, Width
from .methods import serving, why_none
from .pointwise.oracles import forget

_LEAST_EPS = mpq(1, 10 ** (limits.DIGITS // 2 - 20))
_POWERS_OF_TEN = [mpq(10) ** n for n in range(-30, 31)]


def enclose(
    draft: Draft, eps: mpq, tol: mpq, budget: Budget, save: Checkpoint = None
) -> str | None:
    """Add steps for both ends. Returns why they may lie further apart than tol."""
    if eps < _LEAST_EPS:  # delta_max never falls, so a witness further on serves
        enclose(draft, _LEAST_EPS, tol, budget, save)
        return "eps is so small that a proof at it would need numbers of too many digits"
    width = Width(eps, tol, save, is_resumed=not draft.is_empty)
    shortfall = _by_methods(draft, width, budget)
    # Only a cover can stall at one width and not at another. A separable floor sees to it itself.
    if draft.cover and not width.is_reached(draft):
        _add_looser_answers(draft, width, budget)
    return None if width.is_reached(draft) else shortfall


def _by_methods(draft: Draft, width: Width, budget: Budget) -> str | None:
    if width.is_reached(draft):
        return None
    shortfall = None
    for method in serving(draft, "enclosure"):
        if method.enclosure:
            shortfall = method.enclosure(draft, width, budget) or shortfall
        if width.is_reached(draft):
            return None
    return shortfall or why_none(draft, "floor")


def _looser(tol: mpq, upper: End) -> list[mpq]:
    """The powers of ten above tol, from the first that is as large as the answer, downwards."""
    rungs = [x for x in _POWERS_OF_TEN if x > tol]
    size = upper if is_finite(upper) else ONE
    return rungs[: 1 + sum(x < size for x in rungs)][::-1]


def _add_looser_answers(draft: Draft, width: Width, budget: Budget) -> None:
    """Runs each looser request as if it had been made, and keeps any end that it does better."""
    eps = width.eps
    for tol in _looser(width.tol, draft.known.upper(eps)):
        if budget.spent or width.is_reached(draft):
            return
        forget()
        trial = Draft.of(draft.problem)
        shortfall_of(partial(_by_methods, trial, Width(eps, tol), budget), budget)
        mine, theirs = draft.known, trial.known
        if theirs.lower(eps) > mine.lower(eps) or theirs.upper(eps) < mine.upper(eps):
            with budget.excused():
                draft.add(trial.steps)
