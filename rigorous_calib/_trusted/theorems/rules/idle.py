"""Classes of probability 0 cost nothing and gain nothing, so delta_max is highest at K = 2."""

from collections.abc import Iterator

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Idle
from ...errors import require
from ...formulas import tree
from ...formulas.graph import Node, add
from ...formulas.ranges import Limits, span
from ...intervals.ends import INF, NEG_INF, ONE, ZERO, End, is_finite
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ...rewrites.standard import replace
from ...separable.reductions import weighted_reductions
from ...separable.sums import Y
from ...separable.terms import recognised
from ..forms import serves_two_classes

SCOPE = Scope(every_count=True)


def _require_idle_terms(known: Facts) -> None:
    terms = recognised(known, known.problem.classes)
    form = terms.form
    require(serves_two_classes(known), "psi or phi depends on K")
    require(terms.psi_falls, "psi was not shown to be non-increasing")
    if form.total is not None:
        is_simplex = form.interval.lo == 0 and form.interval.hi == form.total == 1
        require(is_simplex, "the sum of the scores is fixed, but not as on the simplex")
        require(not form.phi.variables, "on the simplex, phi must be constant")


def _least_far_down(term: Node) -> End:
    """The limit of a class's term as its score falls, which must also be its infimum."""
    if Y.number in term.variables:
        term = replace(term, {T: add(T, Y)})
    require(term.variables <= T.variables, "a term is a function of neither s_k nor s_k - s_y")
    limit = Limits([ZERO], [-ONE])[term].hi
    require(limit <= span(term, NEG_INF, INF).lo, "a term was not shown to be least at -infinity")
    return limit


def _require_idle_reductions(known: Facts) -> None:
    loss, scores = known.problem.loss, known.problem.scores
    require(scores.ignores_shifts and scores.total is None, "the scores are not free")
    require(not tree.mentions(loss, "K"), "the loss mentions K")
    summands = []
    for reduction, weight in weighted_reductions(loss, 2)[1].items():
        if reduction.formula[0] == "sum":
            summands.append(algebra.multiply(weight, reduction.other))
            continue
        require(span(weight, ZERO).lo >= 0, "a reduction that is no sum has a negative weight")
        vanishes = _least_far_down(reduction.other) is NEG_INF
        require(
            vanishes or reduction.formula[0] == "largest", "a class keeps a share of a reduction"
        )
    require(is_finite(_least_far_down(add(*summands))), "the sum has no finite limit")


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    form = reading.choice(reading.record(step, "rule form")["form"], ("terms", "reductions"))
    known.require_admissible(known.problem.classes)
    known.require_admissible(2)
    (_require_idle_terms if form == "terms" else _require_idle_reductions)(known)
    yield Idle()
