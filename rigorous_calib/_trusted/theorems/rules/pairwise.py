"""For the sum of phi(s_k - s_y), the same scores may be best for every pair of classes at once."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...calculus.prices import priced
from ...calculus.univariate import T
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.graph import Node, add, linear
from ...formulas.ranges import Limits, span
from ...formulas.tree import Formula
from ...inequalities.signs.conversion import functions
from ...inequalities.signs.pieces import derivatives
from ...inequalities.signs.prover import is_non_negative, is_positive
from ...intervals.ends import INF, NEG_INF, ONE, ZERO, finite, is_finite
from ...problem.problem import Classes
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ...rewrites.standard import replace
from ...separable.reductions import weighted_reductions
from ...separable.sums import COUNT, Y
from ..forms import DELTA_BINARY

SCOPE = Scope(every_count=True)


@priced
def pair_term(loss: Formula, classes: Classes) -> Node:
    """phi, if the loss is the sum of phi(s_k - s_y) over k != y, up to a constant."""
    rest, weights = weighted_reductions(loss, classes)
    require(all(r.formula[0] == "sum" for r in weights), "a reduction is not a sum")
    own = (algebra.multiply(w, r.own) for r, w in weights.items() if r.own)
    require(add(rest, *own).variables <= COUNT.variables, "s_y has a term of its own")
    term = add(*(algebra.multiply(w, r.other) for r, w in weights.items()))
    phi = replace(term, {T: add(T, Y)})
    require(phi.variables <= T.variables, "a term is not a function of s_k - s_y alone")
    return phi


def _mirror(phi: Node) -> Node:
    return replace(phi, {T: linear([(-1, T)])})


def _at_log_odds(step: Json, phi: Node, known: Facts) -> Formula:
    """The bound, if the scores (log p)/rate are best for every pair."""
    rate, scale = reading.rational(step["rate"]), reading.rational(step["scale"])
    require(rate > 0, "the rate is not positive")
    odds = algebra.exp(linear([(rate, T)]))
    f, mirrored, factor = functions([phi, _mirror(phi), odds], NEG_INF, INF)
    slope = f.derivative()
    require(is_positive(slope), "phi was not shown to rise strictly")
    balance = slope + factor * mirrored.derivative()
    require(balance.is_zero, "phi'(t) was not shown to be exp(rate t) phi'(-t)")
    known.require_admissible(2)
    change = linear([(1, phi), (-scale, pair_term(known.problem.loss, 2))])
    require(not change.variables, "phi is not that multiple of the phi of two classes")
    return DELTA_BINARY if scale == 1 else ("*", scale, DELTA_BINARY)


def _far_apart(phi: Node) -> Formula:
    """The bound, if scores that lie ever further apart are best for every pair."""
    left, right = (Limits([ZERO], [mpq(way)])[phi].hi for way in (-1, 1))
    require(is_finite(left) and is_finite(right), "phi has no finite limits")
    require(span(phi, NEG_INF, INF).lo >= left, "phi was not shown to be least at -infinity")
    both = linear([(1, phi), (1, _mirror(phi))], finite(-left - right))
    is_best = all(map(is_non_negative, derivatives(both, 0, ZERO, INF)))
    require(is_best, "phi(t) + phi(-t) was not shown to be least at infinity")
    slope = finite(span(phi, ZERO, INF).lo - left)
    require(slope > 0, "phi was not shown to be higher from 0 on")
    return ("*", slope, "eps")


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule rate scale" if "rate" in step else "rule")
    problem = known.problem
    known.require_admissible(problem.classes)
    require(problem.scores.ignores_shifts, "the scores are bounded")
    phi = pair_term(problem.loss, problem.classes)
    bound = _at_log_odds(step, phi, known) if "rate" in step else _far_apart(phi)
    yield Property("calibrated")
    yield Bound(bound, ZERO, ONE)
