"""The three forms of loss that reduce to functions psi and phi of one variable."""

from ..calculus.univariate import T
from ..checker.facts import Facts
from ..errors import require
from ..expansion.expansion import Expansion
from ..formulas import tree
from ..formulas.graph import Node, add, constant, linear, subtract, variable
from ..inequalities.signs.pieces import is_convex, left_slope
from ..intervals.ends import INF, NEG_INF, ZERO
from ..intervals.interval import Interval
from ..problem.problem import Classes
from ..rewrites.standard import STANDARD as algebra
from ..separable.form import Separable
from ..separable.terms import recognised

DELTA_BINARY = ("delta_binary", "eps")


def decoupled(known: Facts, classes: Classes) -> Separable:
    """H(p) is the sum of h(p_k), where h(q) is the infimum of q psi + phi."""
    form = recognised(known, classes).form
    require(form.total is None, "the sum of the scores is fixed")
    known.require_admissible(classes)
    return form


def margin(known: Facts) -> Separable:
    """With two classes, H(q, 1 - q) = h(q), and t is half the lead of the first score."""
    loss, scores = known.problem.loss, known.problem.scores
    known.require_admissible(2)
    require(tree.is_symmetric(loss), "the loss names a class")
    require(not tree.mentions(loss, "step"), "the loss may jump")
    if scores.total is None:
        require(scores.ignores_shifts, "the scores are bounded, and their sum is free")
        centre, reach = variable(1), INF
    else:
        half = scores.total / 2
        centre, reach = constant(half), min(scores.hi - half, half - scores.lo)
    pair = [linear([(1, centre), (way, T)]) for way in (1, -1)]
    first, second = (Expansion(algebra, {"K": constant(2)}, pair).node(loss, y) for y in (0, 1))
    require(first.variables | second.variables <= T.variables, "a common shift changes the loss")
    return Separable(subtract(first, second), second, Interval(-reach, reach), None, None)


def convex_llw(known: Facts) -> Node:
    """phi, if it is convex and the loss is the sum of phi(s_k) over k != y on sum-zero scores."""
    form = recognised(known, known.problem.classes).form
    require(not add(form.psi, form.phi).variables, "the loss is not of the LLW form")
    is_free = form.interval.lo is NEG_INF and form.interval.hi is INF
    require(is_free and form.total == 0, "the scores are not all vectors of sum zero")
    require(is_convex(form.phi, NEG_INF, INF), "phi was not shown to be convex")
    return form.phi


def rising_llw(known: Facts) -> Node:
    """The same, if phi is also bounded below and already rises just left of 0."""
    phi = convex_llw(known)
    require(left_slope(phi, ZERO).lo > 0, "phi was not shown to rise at 0")
    known.require_admissible(known.problem.classes)
    return phi


def serves_two_classes(known: Facts) -> bool:
    """Whether delta_binary, which puts K = 2 into the loss, belongs to the same psi and phi."""
    mine, binary = (recognised(known, classes).form for classes in (known.problem.classes, 2))
    ends = [(form.interval.lo, form.interval.hi, form.total) for form in (mine, binary)]
    return mine.psi is binary.psi and mine.phi is binary.phi and ends[0] == ends[1]
