"""A loss F(sum over k != y of phi(s_k - s_y)) is calibrated if F and phi are smooth and rise."""

from collections.abc import Iterator

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Admissible, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.graph import Node
from ...inequalities.derivatives import LIPSCHITZ, SMOOTH, partial, switches
from ...inequalities.goals import Above, Goal
from ...inequalities.signs.pieces import corners, is_monotone, left_slope
from ...inequalities.spans import Enclosures, Span
from ...intervals.ends import INF, NEG_INF, ZERO
from ...problem.problem import Problem
from ...reading import Json
from ...separable.sums import COUNT, SHIFT
from ..move.differences import Pairwise, pairwise
from ..move.hypotheses import Hypothesis, count_less, non_zero, require_all, signs

SCOPE = Scope(every_count=True, parameters=True)
_LINE = Span.open(NEG_INF, INF)
_RISES, _TIE = "phi never falls", "phi has a positive slope at 0"
# A name, its words, and inequalities on a side.
_Part = tuple[str, str, Span, list[Above]]


def _of_phi(phi: Node) -> Iterator[_Part]:
    poles = switches(phi, T.variables, LIPSCHITZ)
    kinks = switches(phi, T.variables, SMOOTH)
    is_pieced = kinks != poles and phi.variables == T.variables
    yield "smooth", "phi is differentiable", _LINE, non_zero(poles if is_pieced else kinks)
    if is_pieced:  # its kinks may cancel, as Huber's do
        found = corners(phi, NEG_INF, INF)
        require(not found, f"phi may have a kink at {', '.join(map(str, found))}")
        require(is_monotone(phi, 1, NEG_INF, INF), f"it was not shown that {_RISES}")
        require(left_slope(phi, ZERO).lo > 0, f"it was not shown that {_TIE}")
    else:
        yield "rises", _RISES, _LINE, [Above(partial(phi, T))]
        yield "tie", _TIE, Span(ZERO, ZERO), [Above(partial(phi, T), strict=True)]
    yield "bounded", "phi is bounded below", Span(NEG_INF, ZERO), [Above(phi, True, NEG_INF)]


def _of_outer(term: Pairwise, values: Span) -> Iterator[_Part]:
    inside = Span.open(values.lo, INF)
    kinks = switches(term.outer, term.total.variables, SMOOTH)
    yield "outer_smooth", "F is differentiable", inside, non_zero(kinks)
    slope = partial(term.outer, term.total)
    yield "outer_rises", "F has a positive slope", inside, [Above(slope, strict=True)]
    # As phi is bounded below, no sum tends to minus infinity.
    lowest = Span(values.lo, INF, lo_open=values.lo is NEG_INF, hi_open=True)
    yield "outer_bounded", "F is bounded below", lowest, [Above(term.outer, True, NEG_INF)]


def hypotheses(problem: Problem) -> Iterator[Hypothesis]:
    terms, obligations = pairwise(problem)
    box = {COUNT: count_less(problem.classes, 0), T: _LINE, SHIFT: _LINE}
    for term in terms:
        box[term.total] = Enclosures(box).span(term.phi).times(count_less(problem.classes, 1))
    yield Hypothesis("defined", "the loss is defined", Goal(box, [signs(obligations)]))
    for i, term in enumerate(terms):
        for x, parts in ((T, _of_phi(term.phi)), (term.total, _of_outer(term, box[term.total]))):
            for name, words, side, claims in parts:
                yield Hypothesis(f"{name}{i}", words, Goal(box | {x: side}, [claims]))


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    require_all(hypotheses(known.problem), reading.record(step, "rule proofs")["proofs"])
    yield Admissible(known.problem.classes)
    yield Property("calibrated")
