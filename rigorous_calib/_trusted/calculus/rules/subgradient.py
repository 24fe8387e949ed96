"""A witness whose excess risk is bounded term by term, so that it can be exactly 0."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts, Witness
from ...checker.scope import Scope
from ...errors import require
from ...formulas.graph import make
from ...formulas.ranges import Limits
from ...formulas.unary import Unary
from ...intervals.ends import ZERO, End, finite
from ...pointwise.boxes import Box
from ...pointwise.ceilings import ceiling
from ...pointwise.model import Model
from ...pointwise.slopes import Term
from ...problem.target import Point
from ...reading import Json
from ..univariate import T, derivative

SCOPE = Scope(every_count=True, any_target=True)


def _touches(term: Term, at: Limits, whole: Box) -> bool:
    """Whether the term is a convex function of one argument that is stationary there."""
    node, weight, slopes = term
    u = node.args[0]
    if not (isinstance(node.atom, Unary) and at[u].is_exact):
        return False
    if not weight * node.atom.curvature(whole[u]) > 0:
        return False
    slope = Limits([finite(at[u].lo)])[derivative(make(node.atom, [T]))]
    return slope.is_exact and bool(slope.lo * weight == slopes[0])


def _excess(model: Model, witness: Witness, p: Point, _: End, leaf: Json) -> End:
    """The sum of what each part of the risk at the witness exceeds its own infimum by."""
    risk, whole = model.risk, model.box()
    _, terms, differences = risk.split(p, whole, risk.numbers(leaf, whole))
    x, at = [*witness.scores, ZERO], Limits(witness.scores)
    slack = (w * (x[a] - x[b]) - whole.difference(a, b).least(w) for w, a, b in differences)
    total = sum(slack, ZERO)
    for term in terms:
        node, weight, slopes = term
        if node.variables and not _touches(term, at, whole):
            value = at[node] * weight
            for slope, argument in zip(slopes, node.args, strict=False):
                value -= at[argument] * slope
            require(value.is_bounded, "the risk of the scores is infinite")
            total += value.hi - risk.paid(term, whole)
    return total


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes best predicted scores points", "counts")
    yield ceiling(step, known, "scores", "subgradient", _excess)
