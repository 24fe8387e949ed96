"""The separable rules as a method: their cost is free of K."""

from gmpy2 import mpq

from ..._trusted.errors import Rejected
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import Linear, Variable, walk
from ..._trusted.separable.form import Separable
from ..._trusted.separable.terms import recognised
from ..budget import Budget
from ..cover.goal import Goal
from ..draft import Draft, has_cover
from ..method import Method, Purpose, Width
from ..theorems.facts import is_llw
from .bounds import add_separable_witness, enclose_separable, floor_separable

_QUICK_COVER = 5  # up to here, a cover is quicker than the rules for every K that are not tight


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
    if classes > _QUICK_COVER:
        return False
    is_linear = all(isinstance(x.atom, Variable | Linear | Max) for x in walk([form.psi, form.phi]))
    return is_llw(form) or (is_linear and _is_convex(draft))


def objection(draft: Draft, purpose: Purpose) -> str | None:
    classes = draft.problem.classes
    form = draft.form
    if form is None:
        needed = "psi(s_y) + sum_k phi(s_k)" + ", with no K in psi or phi" * (classes == "all")
        return f"a lower bound at many classes needs a loss of the form {needed}"
    if purpose == "enclosure":
        prefers_cover = draft.cover or (has_cover(classes) and _suits_a_cover(draft, form))
    else:
        prefers_cover = classes in ((2, 3) if form.total is None else (2, 3, 4))
    return "" if prefers_cover else None


def _share(draft: Draft, budget: Budget) -> Budget:
    """Half the time is left for a cover, if one may follow."""
    return budget.at_most(budget.remaining / 2) if has_cover(draft.problem.classes) else budget


def _floor(draft: Draft, goal: Goal, budget: Budget) -> str:
    floor_separable(draft, goal.floor, _share(draft, budget))
    return "the rules for many classes come no closer"


def _enclose(draft: Draft, width: Width, budget: Budget) -> str | None:
    # With a fixed sum these rules miss a fine width, and a cover brings its own witness.
    is_fine = width.tol < draft.known.lower(width.eps) * mpq(1, 10**4)
    form = draft.form
    if is_fine and form and is_llw(form) and has_cover(draft.problem.classes) and _is_convex(draft):
        return None
    if draft.known.lower(width.eps) > 0:
        add_separable_witness(draft, width.eps, width.tol, budget)
        if draft.form and draft.form.total is not None and not _is_convex(draft):
            return "the rules for many classes come no closer"  # the floor needs convex terms
    if width.is_reached(draft):
        return None
    return enclose_separable(draft, width.eps, width.tol, _share(draft, budget))


def _is_slow(draft: Draft) -> bool:
    """With a fixed sum, each range of gaps needs very many strips."""
    classes, form = draft.problem.classes, draft.form
    return (
        classes != "all" and classes <= _QUICK_COVER + 1 and bool(form and form.total is not None)
    )


SEPARABLE = Method(objection, floor=_floor, enclosure=_enclose, is_slow=_is_slow)
