"""One shift of the scores for each pair of actions: a floor under delta_max from one eps on."""

from collections.abc import Iterator, Mapping
from functools import partial

from gmpy2 import mpq

from ... import limits, reading
from ...checker.facts import Fact, Facts, Floor
from ...checker.scope import Scope
from ...errors import require
from ...formulas.graph import Node, linear
from ...intervals.elementary import exp
from ...intervals.ends import End, finite
from ...pointwise.graphs import one_each
from ...pointwise.model import model_for
from ...reading import Json
from ..model import BEYOND
from ..moves import Moves, Pair, Region, Term, pairs, regions

SCOPE = Scope(any_target=True)


def exp_above(x: mpq) -> mpq:
    """On a grid, so that weights which cancel it do so in each arithmetic."""
    return -(-finite(exp(x).hi) * 2**64 // 1) / mpq(2**64)


def rise(levels: Mapping[str, Json], term: Term, steps: list[mpq]) -> Node:
    """At least what the term rises by, if its arguments take these steps."""
    if term.kind == "exp":
        return linear([(exp_above(steps[0]) - 1, term.slopes[0])])
    if term.kind != "logsumexp":
        return linear([(steps[0], term.slopes[0])], steps[0] ** 2)
    # It rises by log x, where x is the mean of exp(step), and log x <= x/exp(level) - 1 + level.
    level = reading.rational(levels.get(str(term.number), "0"))
    shares = [exp_above(step - level) for step in steps]
    return linear(zip(shares, term.slopes, strict=True), level - 1)


def _gain(moves: Moves, region: Region, pair: Pair, eps: mpq, move: Json) -> End:
    """For each y the shift gains offset + slope * regrets[y] or more, so also on average."""
    if region.box.is_empty:
        return BEYOND
    reading.record(move, "by levels slope weights")
    d, slope = moves.direction(move["by"]), reading.rational(move["slope"])
    require(slope >= 0, "the slope of a gain is negative")
    each = reading.array(move["weights"], len(pair.regrets))
    changes = moves.changes(d, partial(rise, move["levels"]))
    offsets = (
        -region.most(change, weights) - slope * regret
        for change, regret, weights in zip(changes, pair.regrets, each, strict=True)
    )
    return min(offsets) + slope * eps


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule eps moves")
    problem, eps = known.problem, reading.rational(step["eps"])
    size = reading.integer(problem.classes, 2, limits.COVER_CLASSES)
    known.require_admissible(size)
    require(0 < eps <= problem.target.largest_regret, "eps is not a regret above 0")
    moves = Moves(model_for(known, one_each(size), "scores"))
    region_of = regions(moves)
    needed = [pair for pair in pairs(problem, size) if max(pair.regrets) >= eps]
    gains = (
        _gain(moves, region_of[pair.taken], pair, eps, move)
        for pair, move in zip(needed, reading.array(step["moves"], len(needed)), strict=True)
    )
    yield Floor(((eps, finite(min(gains), "a shift was not shown to gain anything")),))
