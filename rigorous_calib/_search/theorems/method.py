"""The exact rules as a method: bounds in terms of delta_binary, with no slack."""

from gmpy2 import mpq

from ..._trusted.claims.bound import expand
from ..._trusted.intervals.ends import ONE, is_finite
from ..budget import Budget
from ..claims.binary import values_at
from ..claims.finding import Finding
from ..claims.inequality import Inequality
from ..draft import Draft
from ..fractions import simplest_between
from ..method import Method, Purpose, Width
from ..separable import method as separable
from ..upper import add_witnesses
from .comparison import compare_binary
from .facts import add_useful_facts
from .reductions import reduction_steps, two_classes_are_worst


def _is_reduced(draft: Draft) -> bool:
    """Whether a reduction may serve, and be quicker than a cover."""
    problem = draft.problem
    if problem.classes == 2 or draft.cover:
        return False
    return two_classes_are_worst(problem) if problem.classes == 3 else any(reduction_steps(problem))


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    # At one eps they are worth their fixed cost only where a witness can meet them.
    if purpose != "enclosure" or (draft.form is None and _is_reduced(draft)):
        return None
    return separable.objection(draft, purpose)


def _bound(draft: Draft, claim: Inequality, budget: Budget) -> Finding | None:
    trial = draft.fork().add(compare_binary(draft.problem, claim.bound, claim.lo, claim.hi, budget))
    return Finding("proved", trial) if claim.follows(trial) else None


def add_best_bound(draft: Draft, width: Width, budget: Budget) -> None:
    """A constant at eps, from the best of the bounds that are known for a whole range."""
    eps, tol = width.eps, width.tol
    bounds = [bound for bound, on in draft.known.bounds if on.lo <= eps <= on.hi]
    nodes = [expand(bound, draft.problem.classes)[0] for bound in bounds]
    values = [values_at(draft, node, [eps], budget, min(tol, ONE) / 10)[0] for node in nodes]
    best = max(values, key=lambda value: value.lo, default=None)
    if best is not None and is_finite(best.lo) and best.lo > draft.known.lower(eps):
        level = best.lo if best.is_exact else simplest_between(best.lo - mpq(1, 10**32), best.lo)
        draft.add([{"rule": "compare", "bound": str(level), "eps": [str(eps)] * 2, "cuts": []}])


def _enclose(draft: Draft, width: Width, budget: Budget) -> None:
    add_useful_facts(draft, budget)
    add_best_bound(draft, width, budget)
    if draft.form is None and draft.known.lower(width.eps) > 0:
        add_witnesses(draft, width.eps, width.tol, budget)


EXACT = Method(_objection, facts=add_useful_facts, bound=_bound, enclosure=_enclose)
