"""For each pair of actions the risk falls along one direction: the loss is calibrated."""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from ... import limits, reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.graph import constant, linear
from ...intervals.ends import INF, ZERO, End, finite, is_finite
from ...pointwise.graphs import one_each
from ...pointwise.model import model_for
from ...reading import Json
from ..moves import Moves, Pair, Region, Term, derivative, pairs, regions, speed

SCOPE = Scope(any_target=True)


def _bend(term: Term, d: Sequence[mpq]) -> End:
    """At least the second derivative along d. For logsumexp that is a variance of the speeds."""
    speeds = [speed(u, d) for u in term.args]
    if term.kind == "logsumexp":
        return (max(speeds) - min(speeds)) ** 2 / 4
    return INF * abs(speeds[0]) if term.kind == "exp" else 2 * speeds[0] ** 2


def constant_of(moves: Moves, region: Region, pair: Pair, move: Json) -> End:
    """A c such that the move gains c * regret^2. With exponentials it is 0, yet some c > 0 does."""
    if region.box.is_empty:
        return INF
    d = moves.direction(reading.record(move, "by weights", "factor")["by"])
    factor = constant(1)
    if "factor" in move:
        factor = moves.slopes[reading.choice(move["factor"], moves.slopes)]
    least = region.box[factor].lo
    require(least > 0, "the factor was not shown to stay away from 0")
    each = reading.array(move["weights"], len(pair.regrets))
    for fall, regret, weights in zip(moves.changes(d, derivative), pair.regrets, each, strict=True):
        excess = linear([(mpq(1), fall), (regret, factor)])
        require(region.most(excess, weights) <= 0, "a loss was not shown to fall with the regret")
    bend = max(sum((w * _bend(term, d) for w, term in row), ZERO) for row in moves.weights)
    if not is_finite(bend):
        return ZERO
    return finite(least) ** 2 / (2 * bend) if bend else INF


def _require_bounded_exponentials(moves: Moves) -> None:
    """The rest of each loss is bounded below, so a bounded risk bounds its exponentials."""
    for loss, row in zip(moves.model.losses, moves.weights, strict=True):
        exponentials = [(-weight, term.slopes[0]) for weight, term in row if term.kind == "exp"]
        rest = moves.model.box()[linear([(mpq(1), loss), *exponentials])]
        require(not exponentials or is_finite(rest.lo), "the curvature has no bound near the best")


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule constant moves")
    problem, c = known.problem, reading.rational(step["constant"])
    size = reading.integer(problem.classes, 2, limits.COVER_CLASSES)
    known.require_admissible(size)
    moves = Moves(model_for(known, one_each(size), "scores"))
    _require_bounded_exponentials(moves)
    region_of, needed = regions(moves), list(pairs(problem, size))
    for pair, move in zip(needed, reading.array(step["moves"], len(needed)), strict=True):
        shown = constant_of(moves, region_of[pair.taken], pair, move)
        require(c <= shown, "a move does not reach the constant")
    yield Property("calibrated")
    if c > 0:
        yield Bound(("*", c, ("^", "eps", mpq(2))), ZERO, problem.target.largest_regret)
