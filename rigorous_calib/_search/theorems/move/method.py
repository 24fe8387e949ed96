"""The two-class move as a method: it proves `calibrated`, and gives no constant."""

from collections.abc import Iterator

from ...._trusted.calculus.univariate import T
from ...._trusted.errors import Rejected
from ...._trusted.problem.problem import Problem
from ...._trusted.reading import Json
from ...._trusted.separable.sums import COUNT
from ...._trusted.theorems.move.differences import pairwise
from ...._trusted.theorems.rules import pairwise_move
from ...budget import Budget
from ...claims.finding import Finding
from ...draft import Draft
from ...method import Method, Purpose
from .proofs import Unmet, proofs_of
from .readings import readings
from .steps import choices, move_step

_FOR_ANY_BAND = ("defined", "lipschitz")


def _coupled_step(problem: Problem, budget: Budget) -> Iterator[Json | str]:
    try:
        forms = list(readings(problem, moves=True))
    except Rejected as reason:
        cause = str(reason).replace("largest", "a max over the classes")
        yield f"the loss is not a function of one score and of sums over the classes ({cause})"
        return
    for keys, form in forms:
        reasons = []
        for choice in choices(form, budget):
            try:
                yield move_step(problem, keys | choice, budget)
            except Rejected as reason:
                reasons.append(str(reason))
                if isinstance(reason, Unmet) and reason.name in _FOR_ANY_BAND and reasons[1:]:
                    break
        yield reasons[0 if form.total is None else -1]


def _pairwise_step(problem: Problem, budget: Budget) -> Iterator[Json | str]:
    try:
        terms, _ = pairwise(problem)
    except Rejected:
        return
    names = {T: "s[k] - s[y]", COUNT: "K"} | {term.total: "a sum" for term in terms}
    try:
        proofs = proofs_of(pairwise_move.hypotheses(problem), names, budget)
        yield {"rule": "pairwise_move", "proofs": proofs}
    except Rejected as reason:
        yield f"with the loss as F(sum of phi(s[k] - s[y])), {reason}"


def calibrate(draft: Draft, budget: Budget) -> str | None:
    """Adds a step that proves calibration, or says why the move does not."""
    reasons = []
    for search in (_pairwise_step, _coupled_step):
        for found in search(draft.problem, budget):
            if isinstance(found, str):
                reasons.append(found)
            else:
                return None if draft.accepts(found) else draft.obstacle
    return reasons[0]


def _calibration(draft: Draft, budget: Budget) -> Finding:
    trial = draft.fork()
    if reason := calibrate(trial, budget):
        return Finding("undecided", reason=f"the two-class move does not apply: {reason}")
    return Finding("proved", trial)


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    return None if draft.problem.is_zero_one else "the two-class move is for the 0-1 target"


MOVE = Method(_objection, calibration=_calibration, is_quick=True)
