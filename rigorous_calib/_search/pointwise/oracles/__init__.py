"""The least risk H(p), and the least risk G_j(p) of predicting j, with proofs of lower bounds.

There is one oracle for piecewise-linear losses, one for other convex losses, and one for the rest.
"""

from collections.abc import Sequence
from functools import lru_cache
from threading import get_ident

from ...._trusted.problem.problem import Problem
from ...._trusted.targets.problem import TargetProblem
from .. import shape
from .base import Minimum, Oracle, floats
from .convex import Convex
from .general import General
from .polyhedral import Polyhedral

__all__ = ["General", "Minimum", "Oracle", "floats", "forget", "oracle_for"]


def oracle_for(problem: Problem, counts: Sequence[int] | None = None) -> Oracle:
    """The oracle of the current call. Oracles have state, so each call starts with `forget`."""
    return _oracle(problem, tuple(counts or [1] * int(problem.classes)), get_ident())


@lru_cache(maxsize=16)
def _oracle(problem: Problem, counts: tuple[int, ...], thread: int) -> Oracle:
    if isinstance(problem, TargetProblem):
        from ...targets.views import regional_oracle  # those oracles are made of these

        return regional_oracle(problem)
    model, convex = shape.best_view(problem, counts)
    if not convex:
        return General(model)
    return Polyhedral(model) if shape.is_piecewise_linear(model) else Convex(model)


def forget() -> None:
    """So that a certificate never depends on what the process did before."""
    _oracle.cache_clear()
