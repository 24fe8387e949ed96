"""delta_max >= c eps^2, if two tied classes gain that much by sharing their mass as p does."""

from collections.abc import Iterator
from typing import NamedTuple

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.bound import K, read_bound
from ...claims.definition import require_defined
from ...errors import require
from ...formulas import tree
from ...formulas.graph import Node, constant, linear, scale, subtract
from ...inequalities.derivatives import SMOOTH, switches
from ...inequalities.goals import Above, Goal
from ...inequalities.spans import Span
from ...intervals.ends import HALF, ONE, ZERO
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ...rewrites.standard import replace
from ...separable.sums import COUNT, Y
from ...theorems.move.coupled import coupled
from ...theorems.move.hypotheses import Hypothesis, count_less, non_zero, require_all
from ...theorems.move.regions import defined
from ..sharing import collected, derivative, joined, own_term

SCOPE = Scope(every_count=True, parameters=True)


class Move(NamedTuple):
    """The step is reach * x * u. The link bounds m by link * x, and psi is convex up to top."""

    reach: mpq = ONE
    link: mpq = ONE
    top: mpq = ONE
    least: mpq = ONE  # of t |psi'(t)|, if link > 1

    @property
    def most(self) -> mpq:
        return self.link * self.least


# A name, its words, the upper end of T, and cases.
_Need = tuple[str, str, mpq, list[list[Above]]]


def _at(node: Node, t: mpq) -> Node:
    return replace(node, {T: constant(t)})


def _sign(node: Node, order: int) -> list[list[Above]]:
    """node >= 0, as it is or with a pole of that order divided out."""
    return [[Above(collected(node, mpq(n)))] for n in (0, order)]


def _room(fall: Node, bend: Node, level: Node, move: Move) -> Node:
    """The left side of `gain` less the right. Here T is the tie x, and Y is the gap u."""
    terms = []
    for way in (1, -1):
        ratio = linear([(way * move.reach, Y)], 1)  # of t to x
        at, inverse = {T: algebra.multiply(T, ratio)}, algebra.power(ratio, -ONE)
        leverage, curve = replace(collected(fall, ONE), at), replace(collected(bend, mpq(2)), at)
        weight = linear([(1, constant(1)), (move.reach - 1, inverse)])  # reach (1 + way u)/ratio
        own = linear([(2, leverage), (-1, algebra.multiply(weight, curve))])
        terms.append((move.reach, algebra.multiply(inverse, own)))
    mean = scale(-1, algebra.maximum([scale(-move.link, T), constant(-HALF)]))
    return linear([*terms, (-2, algebra.multiply(level, mean))])


def _needs(psi: Node, c: Node, level: Node, move: Move, is_convex: bool) -> Iterator[_Need]:
    """`level` is 4 c W. With `is_convex`, the gain is bounded by the convexity of k."""
    fall = scale(-1, derivative(psi))
    bend = scale(-1, derivative(fall))
    k = joined(linear([(2, fall), (-1, algebra.multiply(T, bend))]))
    functions = [psi, fall, *([k, derivative(k)] if is_convex else [])]
    kinks = set[Node]().union(*(switches(f, T.variables, SMOOTH) for f in functions))
    yield "smooth", "the loss is smooth inside the simplex", ONE, [non_zero(kinks)]
    yield "falls", "the loss never rises with its own q", ONE, _sign(fall, 1)
    yield "convex", "the loss is convex in its own q", move.top, _sign(bend, 2)
    if move.top < 1:
        swap = linear([(1, _at(psi, 1 - move.top)), (-1, _at(psi, move.top)), (-1, c)])
        yield "swap", "a swap gains enough where one q is near 1", ONE, [[Above(swap)]]
    words, leverage = "a low tie of two probable classes is worth raising", collected(fall, ONE)
    if move.link == 1:
        yield "link", words, HALF, _sign(subtract(k, fall), 1)
    else:
        spread = Above(leverage, level=move.least), Above(scale(-1, leverage), level=-move.most)
        yield "link", words, HALF / move.link, [[*spread]]
    words = "two tied classes gain enough by parting"
    if is_convex:
        yield "lowest", words, ONE, _sign(scale(-1, derivative(k)), 2)
        yield "mean", words, ONE, _sign(derivative(derivative(k)), 3)
        yield "gain", words, ONE, [[Above(subtract(_at(collected(k), HALF), level))]]
    else:
        yield "gain", words, HALF, [[Above(_room(fall, bend, level, move))]]


def hypotheses(known: Facts, step: Json) -> Iterator[Hypothesis]:
    problem, classes = known.problem, known.problem.classes
    move = Move(*reading.rationals(step["move"], 4)) if "move" in step else Move()
    require(0 < move.reach <= 2 * move.top - 1 <= 1 <= move.link, "the move is out of range")
    c = require_defined(known, read_bound(step["constant"], problem.leaves), classes, ZERO, ONE)
    require(c.variables <= K.variables, "the constant depends on eps")
    c, form = replace(c, {K: COUNT}), coupled(problem, step)
    yield defined(form)
    psi, beta, divisors = own_term(form)
    counts = {COUNT: count_less(classes, 0)}
    goal = Goal(counts, [[*non_zero(divisors), Above(beta)]])
    yield Hypothesis("prior", "the other classes enter as a smoothing of the label", goal)
    count = COUNT if classes == "all" else constant(classes)
    level = scale(4, algebra.multiply(c, linear([(1, algebra.multiply(count, beta))], 1)))
    for name, words, end, cases in _needs(psi, c, level, move, "move" not in step):
        side = Span(ZERO, end, True, end == 1)
        yield Hypothesis(
            name, words, Goal(counts | {T: side, Y: Span(ZERO, ONE, hi_open=True)}, cases)
        )


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule constant proofs", "sharpness move")
    c = read_bound(step["constant"], known.problem.leaves)
    require(not tree.mentions(c, "delta_binary"), "the constant is not explicit")
    require_all(hypotheses(known, step), step["proofs"])
    yield Bound(("*", c, ("^", "eps", mpq(2))), ZERO, ONE)
