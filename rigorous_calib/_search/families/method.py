"""`share` as a method: for every K, a loss whose terms depend on K is a family in K."""

from contextlib import suppress

from ..._trusted.errors import Rejected
from ..._trusted.formulas import tree
from ..budget import Budget
from ..claims.finding import Finding
from ..claims.inequality import Inequality
from ..draft import Draft
from ..method import Method, Purpose
from ..theorems.comparison import lies_under
from .sharing import share_step


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    problem = draft.problem
    is_family = problem.classes == "all" and tree.mentions(problem.loss, "K")
    return None if is_family and draft.form is None else ""


def _bound(draft: Draft, claim: Inequality, budget: Budget) -> Finding | None:
    with suppress(Rejected, StopIteration):
        trial = draft.fork().add([share_step(draft, claim, budget)])
        if lies_under(trial, claim, budget):
            return Finding("proved", trial)
    return None


SHARE = Method(_objection, bound=_bound)
