"""If L(b s, y) = w L'(s, y) for positive b and w, then delta_max is w times that of L'."""

from collections.abc import Iterator
from dataclasses import replace

from ... import reading
from ...checker.facts import Admissible, Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...claims.statements.claim import is_calibrated
from ...errors import require
from ...formulas import tree
from ...formulas.tree import Formula
from ...intervals.ends import is_finite
from ...problem.problem import Problem
from ...reading import Json
from ..parts import derived
from ..scaling import is_in_parameters, scaled, sign_of

SCOPE = Scope(every_count=True, parameters=True)


def without_parameters(problem: Problem, stretch: Formula) -> tuple[Formula, Problem]:
    """w, and the problem of L'."""
    if stretch != 1:
        require(is_in_parameters(stretch) and sign_of(stretch) > 0, "the stretch is not positive")
        scores = problem.scores
        ends = [x for x in (scores.lo, scores.hi, scores.total) if x is not None and is_finite(x)]
        require(not any(ends), "a stretch changes the score set")
    weight, plain = scaled(problem.loss, stretch)
    return weight, replace(problem, loss=plain, parameters=())


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule stretch steps")
    stretch = tree.from_json(step["stretch"], "", known.problem.leaves)
    weight, problem = without_parameters(known.problem, stretch)
    inner = derived(problem, step["steps"])
    inner.require_admissible(problem.classes)
    yield from inner.every(Admissible)
    if is_calibrated(inner):
        yield Property("calibrated")
    for bound in inner.every(Bound):
        if bound.formula == ("delta_binary", "eps"):  # which has the factor w as well
            yield bound
        elif not tree.mentions(bound.formula, "delta_binary"):
            yield replace(bound, formula=("*", weight, bound.formula))
