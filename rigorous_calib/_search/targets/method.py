"""Moves of the scores as a method, and the refutation of `calibrated` for another target."""

from ..._trusted.claims.facts import Zero
from ..._trusted.claims.statements.claim import is_calibrated
from ..._trusted.errors import Rejected
from ..._trusted.pointwise.graphs import one_each
from ..._trusted.targets.moves import Moves
from ..budget import Budget
from ..claims.finding import Finding
from ..draft import Draft, has_cover
from ..method import Method, Purpose, Width
from ..pointwise.admissible import admit
from ..pointwise.models import model_of
from ..pointwise.oracles import oracle_for
from ..upper import witness_at
from .directions import direction_step
from .outranked import outranked_proofs
from .shifts import shift_step

_NO_DIRECTION = (
    "for some pair of actions, no constant direction of the scores was found along which the "
    "risk falls with the regret"
)


def moves_of(draft: Draft) -> Moves | None:
    try:
        moves = Moves(model_of(draft.problem, one_each(draft.problem.classes)))
    except Rejected:
        return None
    return moves if moves.terms else None


def _objection(draft: Draft, purpose: Purpose) -> str | None:
    """With the 0-1 target, other methods are quicker unless the loss names its classes."""
    problem = draft.problem
    if problem.is_symmetric or problem.parameters or not has_cover(problem.classes):
        return ""
    is_left_to_others = purpose == "facts" or (purpose == "enclosure" and int(problem.classes) < 4)
    if (problem.is_zero_one and is_left_to_others) or not moves_of(draft):
        return ""
    return "" if purpose == "enclosure" and draft.cover else None


def _add_directions(draft: Draft, budget: Budget) -> None:
    admit(draft, draft.problem.classes)
    if (moves := moves_of(draft)) and (step := direction_step(moves, budget)):
        draft.accepts(step)


def _calibration(base: Draft, budget: Budget) -> Finding | None:
    if not base.problem.is_zero_one:  # the facts were tried
        return Finding("undecided", reason=_NO_DIRECTION)
    _add_directions(draft := base.fork(), budget)
    return Finding("proved", draft) if is_calibrated(draft.known) else None


def _enclose(draft: Draft, width: Width, budget: Budget) -> None:
    """A shift is tight if the terms are free to take their best slopes. Else a cover follows."""
    admit(draft, draft.problem.classes)
    if (moves := moves_of(draft)) is None:
        return
    step, worst = shift_step(moves, width.eps, width.tol, budget.at_most(budget.remaining / 2))
    trial = draft.fork()
    if step and worst and trial.accepts(step):
        for proof in witness_at(draft.problem, worst, width.eps, width.tol, budget):
            trial.accepts(proof)
        if width.is_reached(trial) or int(draft.problem.classes) > 3:  # a cover may not end
            draft.checker = trial.checker


def _objection_to_outranking(draft: Draft, purpose: Purpose) -> str | None:
    """A piecewise-linear problem has exact witnesses."""
    return "" if draft.problem.is_zero_one or oracle_for(draft.problem).exact else None


def _refute(base: Draft, budget: Budget) -> Finding | None:
    for steps in outranked_proofs(base.problem, budget):
        draft = base.fork()
        if steps and all(map(draft.accepts, steps)):
            (zero,) = draft.known.every(Zero)
            return Finding("refuted", draft, {"eps": str(zero.eps), "classes": zero.classes})
    return None


MOVES = Method(_objection, _add_directions, _calibration, enclosure=_enclose, any_target=True)
OUTRANKED = Method(_objection_to_outranking, calibration=_refute, any_target=True)
