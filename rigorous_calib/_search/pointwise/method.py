"""Witnesses alone as a method: an upper bound where no cover is possible."""

from ..._trusted.intervals.ends import is_finite
from ..budget import Budget
from ..draft import Draft, has_cover
from ..method import Method, Purpose, Width
from ..upper import add_witnesses
from .admissible import admit


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    return "" if has_cover(draft.problem.classes) else None


def _enclose(draft: Draft, width: Width, budget: Budget) -> None:
    classes = draft.problem.classes
    if not admit(draft, classes):  # a loss that fails at a few classes is refused
        admit(draft, 2 if classes == "all" else 3)
    if not is_finite(draft.known.upper(width.eps)):
        add_witnesses(draft, width.eps, width.tol, budget)


WITNESSES = Method(_objection, enclosure=_enclose)
