"""Proposes both ends of delta_max, by each method in turn until they are close enough."""

from gmpy2 import mpq

from .._trusted import limits
from .budget import Budget
from .draft import Draft
from .method import Checkpoint, Width
from .methods import serving, why_none

_LEAST_EPS = mpq(1, 10 ** (limits.DIGITS // 2 - 20))


def enclose(
    draft: Draft, eps: mpq, tol: mpq, budget: Budget, save: Checkpoint = None
) -> str | None:
    """Add steps for both ends. Returns why they may lie further apart than tol."""
    if eps < _LEAST_EPS:  # delta_max never falls, so a witness further on serves
        enclose(draft, _LEAST_EPS, tol, budget, save)
        return "eps is so small that a proof at it would need numbers of too many digits"
    width = Width(eps, tol, save, is_resumed=not draft.is_empty)
    shortfall = None
    for method in serving(draft, "enclosure"):
        if width.is_reached(draft):
            break
        if method.enclosure:
            shortfall = method.enclosure(draft, width, budget) or shortfall
    return None if width.is_reached(draft) else shortfall or why_none(draft, "floor")
