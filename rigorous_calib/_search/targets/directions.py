"""Finds, for each pair of actions, a direction along which the risk falls with the regret."""

from collections.abc import Iterator

from gmpy2 import mpq

from ..._trusted.formulas.graph import constant, linear, scale
from ..._trusted.intervals.ends import INF, ONE, ZERO, End, is_finite
from ..._trusted.reading import Json
from ..._trusted.targets.moves import Moves, Pair, derivative, pairs, regions
from ..._trusted.targets.rules.direction import constant_of
from ..budget import Budget
from ..fractions import rounded, texts
from .slopes import Slopes


def _factors(slopes: Slopes) -> Iterator[str | None]:
    """1, and then each slope that stays away from 0."""
    yield None
    distinct = {node: name for name, node in slopes.moves.slopes.items()}
    yield from (name for node, name in distinct.items() if slopes.region.box[node].lo > 0)


def _move(slopes: Slopes, pair: Pair, name: str | None) -> Json:
    moves = slopes.moves
    factor = constant(1) if name is None else moves.slopes[name]
    d: list[mpq] | None = [ZERO] * moves.model.dim
    if not slopes.is_empty:
        d = slopes.direction([ZERO] * moves.model.dim, lambda y: scale(pair.regrets[y], factor))
    if d is None:
        return None
    excesses = (
        linear([(ONE, fall), (regret, factor)])
        for fall, regret in zip(moves.changes(d, derivative), pair.regrets, strict=True)
    )
    move = {"by": texts(d), "weights": list(map(slopes.weights, excesses))}
    return move | ({"factor": name} if name else {})


def direction_step(moves: Moves, budget: Budget) -> Json:
    """None if some pair has no such direction."""
    slopes = [None if x.box.is_empty else Slopes(moves, x) for x in regions(moves)]
    least: End = INF
    found: list[Json] = []
    for pair in pairs(moves.model.problem, moves.model.size):
        if (own := slopes[pair.taken]) is None:
            found.append({})
            continue
        move = next(filter(None, (_move(own, pair, name) for name in _factors(own))), None)
        if move is None or budget.spent:
            return None
        found.append(move)
        least = min(least, constant_of(moves, own.region, pair, move))
    c = rounded(least) if is_finite(least) else ZERO
    return {"rule": "direction", "constant": str(c), "moves": found}
