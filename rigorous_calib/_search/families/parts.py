"""Proves a claim on one part of the parameters' ranges, with one proof for all its values."""

from ..._trusted.claims.statements.claim import is_calibrated
from ..._trusted.errors import Rejected
from ..._trusted.problem.problem import Problem
from ..budget import Budget
from ..claims.finding import Finding
from ..claims.inequality import Inequality
from ..draft import Draft
from ..theorems.comparison import lies_under
from ..theorems.move.method import calibrate
from ..theorems.move.readings import admissible_coupled
from .boxes import Claim
from .rescaling import rescaled_step
from .sharing import share_step

_NO_FORM = "the loss was not shown to be defined and bounded below on the range"


def _follows(draft: Draft, claim: Claim, budget: Budget) -> bool:
    return is_calibrated(draft.known) if claim is None else lies_under(draft, claim, budget)


def _by_parabola(draft: Draft, claim: Inequality, budget: Budget) -> str | None:
    if not draft.is_admissible(draft.problem.classes):
        return _NO_FORM
    draft.add([share_step(draft, claim, budget)])
    return None


def _add_facts(draft: Draft, claim: Claim, budget: Budget) -> str | None:
    """Or else says why there are none."""
    found = rescaled_step(draft.problem, claim, budget)
    if isinstance(found, Finding):
        return found.reason or "it fails for the rescaled loss"
    if found:
        draft.add([found])
        return None
    draft.add(admissible_coupled(draft.problem))
    return calibrate(draft, budget) if claim is None else _by_parabola(draft, claim, budget)


def on_range(problem: Problem, claim: Claim, budget: Budget) -> Finding:
    draft = Draft.of(problem)
    try:
        reason = _add_facts(draft, claim, budget)
        if reason is None and _follows(draft, claim, budget):
            return Finding("proved", draft)
    except Rejected as refusal:
        reason = str(refusal)
    return Finding(
        "undecided", reason=reason or "the bound was not shown to lie under the one found"
    )
