"""The exact rules as a method: bounds in terms of delta_binary, with no slack."""

from itertools import islice

from gmpy2 import mpq

from ..._trusted.claims.bound import expand
from ..._trusted.formulas.tree import subformulas
from ..._trusted.intervals.ends import ONE, is_finite
from ..._trusted.separable.form import Separable
from ..._trusted.theorems.forms import DELTA_BINARY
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
from .facts import add_facts, add_useful_facts, is_useful
from .reductions import reduction_steps, sums_over_pairs, two_classes_are_worst
from .two_classes import add_binary, add_tie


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
    eps, tol = width.eps, min(width.tol, ONE) / 10
    bounds = [bound for bound, on in draft.known.bounds if on.lo <= eps <= on.hi]
    nodes = [expand(bound, draft.problem.classes)[0] for bound in bounds]
    if any(DELTA_BINARY in subformulas(bound) for bound in bounds):
        add_binary(draft, eps, tol)
    values = [values_at(draft, node, [eps], budget, tol)[0] for node in nodes]
    best = max(values, key=lambda value: value.lo, default=None)
    if best is not None and is_finite(best.lo) and best.lo > draft.known.lower(eps):
        level = best.lo if best.is_exact else simplest_between(best.lo - mpq(1, 10**32), best.lo)
        draft.add([{"rule": "compare", "bound": str(level), "eps": [str(eps)] * 2, "cuts": []}])


def _admitted(draft: Draft) -> Draft:
    """A fork that is admissible for every K if intervals show it, as they do far more quickly."""
    trial = draft.fork()
    if not trial.is_admissible(draft.problem.classes):
        any(map(trial.accepts, [{"rule": "relative", "classes": "all"}, {"rule": "termwise"}]))
    return trial


def _may_tie(draft: Draft, form: Separable) -> bool:
    """Whether two classes are worst, and each score has a term of its own."""
    is_binary = any(bound == DELTA_BINARY for bound, _ in draft.known.bounds)
    is_free = form.sharpness is None and form.total is None
    return is_binary and is_free and draft.problem.classes not in (2, "all")


def _enclose(draft: Draft, width: Width, budget: Budget) -> None:
    trial = _admitted(draft)
    add_facts(trial, budget)
    if is_useful(trial):
        draft.checker = trial.checker
    add_best_bound(draft, width, budget)
    if draft.known.lower(width.eps) > 0:
        if (form := draft.form) is None:
            add_witnesses(draft, width.eps, width.tol, budget)
        elif _may_tie(draft, form):
            add_tie(draft, width.eps, width.tol)


def _pairs_objection(draft: Draft, _: Purpose) -> str | None:
    problem = draft.problem
    is_fit = problem.classes not in (2, "all") and not draft.cover and sums_over_pairs(problem.loss)
    return None if is_fit and two_classes_are_worst(problem) else ""


def _enclose_pairs(draft: Draft, width: Width, budget: Budget) -> None:
    trial = _admitted(draft)
    if trial.first(islice(reduction_steps(draft.problem), 1), budget):
        draft.checker = trial.checker
        add_best_bound(draft, width, budget)
        add_tie(draft, width.eps, width.tol)


# Where each pair of scores is best at its log odds, both ends come from two classes.
LOG_ODDS = Method(_pairs_objection, enclosure=_enclose_pairs)
EXACT = Method(_objection, facts=add_useful_facts, bound=_bound, enclosure=_enclose)
