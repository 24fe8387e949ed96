"""Wrong scores at a kink or a corner are best for a convex loss, by the signs of its gradients."""

from collections.abc import Iterator
from itertools import product

from gmpy2 import mpq

from ... import reading
from ...calculus.convexity import is_convex
from ...calculus.gradients import Gradient, limit_gradient
from ...calculus.relative import numbered_classes, relative
from ...checker.facts import Ceiling, Fact, Facts, Witness
from ...checker.scope import Scope
from ...errors import require
from ...expansion.listing import in_scores
from ...formulas.graph import Node, linear
from ...intervals.ends import ZERO
from ...intervals.interval import point
from ...pointwise.graphs import Counts
from ...problem.problem import Problem
from ...problem.scores import ScoreSet
from ...problem.target import Point
from ...reading import Json
from ...rewrites.standard import STANDARD
from ...separable.groups import read_groups
from ..convex_in_q import is_convex_in_q

SCOPE = Scope(every_count=True)
# What the last group does as the others move.
LAST = ("moves", "stays", "balances")


def _require_convex(problem: Problem, classes: int, last: str) -> None:
    loss = problem.loss
    numbered_classes(loss)  # writing the loss out keeps each of these in a group of its own
    convex = is_convex(loss, classes) or (last != "balances" and is_convex_in_q(loss, classes))
    require(convex, "the loss was not shown to be convex")
    if last == "stays":
        require(relative(loss, classes).rate == 0, "a common shift may change the loss")
    if last == "balances":
        require(problem.scores.total is not None, "the sum of the scores is not fixed")


def orthants(scores: ScoreSet, x: tuple[mpq, ...], last: str) -> list[tuple[int, ...]]:
    """The signs that a move from x can have, in the groups that move of themselves."""
    ends = {} if last == "stays" else {scores.lo: (1,), scores.hi: (-1,)}
    return list(product(*(ends.get(s, (-1, 1)) for s in x[: len(x) - (last != "moves")])))


def grouped_risk(problem: Problem, counts: Counts, p: Point) -> Node:
    losses, _ = in_scores(problem, counts, STANDARD)
    return linear((n * q, loss) for n, q, loss in zip(counts, p, losses, strict=True))


def rises(gradients: list[Gradient], counts: Counts, last: str, signs: tuple[int, ...]) -> bool:
    """Whether no move with these signs goes against the sum of the gradients."""
    gradient = [sum(column, point(ZERO)) for column in zip(*gradients, strict=True)]
    if last == "balances":
        shares = (gradient[-1] * mpq(n, counts[-1]) for n in counts)
        gradient = [g - share for g, share in zip(gradient, shares, strict=True)]
    return all(g.least(mpq(sign)) >= 0 for g, sign in zip(gradient, signs, strict=False))


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes counts best predicted p scores last rays")
    counts, p = read_groups(step, known)
    problem, last = known.problem, reading.choice(step["last"], LAST)
    _require_convex(problem, sum(counts), last)
    i, j = (reading.integer(step[key], 0, len(counts) - 1) for key in ("best", "predicted"))
    scores = reading.rationals(step["scores"], len(counts))
    require(problem.scores.contains(scores, counts), "the scores are not in the score set")
    require(p[i] > p[j] and scores[j] == max(scores), "the scores do not predict a wrong class")
    risk = grouped_risk(problem, counts, p)
    moves = orthants(problem.scores, scores, last)
    for signs, entry in zip(moves, reading.array(step["rays"], len(moves)), strict=True):
        rays = [reading.rationals(ray, len(counts)) for ray in reading.array(entry)]
        require(1 <= len(rays) <= len(counts), "an orthant has no ray, or too many")
        gradients = [limit_gradient(risk, scores, ray) for ray in rays]
        require(rises(gradients, counts, last, signs), "the risk may fall in some direction")
    yield Ceiling(counts, ((p[i] - p[j], ZERO),), Witness(scores), j, (p,))
