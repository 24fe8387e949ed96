"""Actions that play no part, which usually means a slip in the target or the decoder."""

from contextlib import suppress

from ..._trusted.cover.polytopes import root
from ..._trusted.errors import InputError, Rejected
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.target import Case
from ..._trusted.targets.problem import TargetProblem
from .pieces import has_scores
from .views import usable_models


def never_best(problem: TargetProblem) -> list[int]:
    """None is named if the costs are too long to tell."""
    actions = problem.target.actions(problem.classes)
    cases = (Case(a, a, tuple((a, b) for b in actions)) for a in actions)
    with suppress(Rejected):
        return [x.best for x in cases if not root(problem, problem.classes, x, ZERO).vertices]
    return []


def never_chosen(problem: TargetProblem) -> list[int]:
    """As far as can be told. The search says why, if the decoder cannot be used."""
    with suppress(InputError, Rejected, OverflowError):
        for model in usable_models(problem):
            return [a for a in problem.target.actions(model.size) if not has_scores(model, a)]
    return []
