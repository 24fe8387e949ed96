"""entmax is the least, over a common shift of the scores, of a sum over the classes."""

from gmpy2 import mpq

from ..calculus.univariate import T
from ..errors import require
from ..formulas.graph import Node, add, constant, linear
from ..formulas.ranges import span
from ..intervals.ends import ZERO
from ..problem.problem import Problem
from ..rewrites.standard import STANDARD as algebra
from ..rewrites.standard import replace
from .reductions import weighted_reductions
from .sums import COUNT, Y, split


def unshifted(problem: Problem) -> tuple[Node, Node]:
    """psi and phi, if the loss is w (entmax(b s) - b s_y) up to a constant, with w, b > 0."""
    require(problem.scores.ignores_shifts, "bounded scores cannot be shifted")
    rest, weights = weighted_reductions(problem.loss, problem.classes)
    require(len(weights) == 1, "the loss has not just one reduction")
    (((formula, other, own), weight),) = weights.items()
    require(formula[0] in ("sparsemax", "entmax"), "the reduction is not entmax")
    a = formula[4] if formula[0] == "entmax" else mpq(2)
    require(own is replace(other, {T: Y}), "entmax treats the true class apart")
    b = next((w for w, x in other.parts[1] if x is T), ZERO)
    common = linear([(1, other), (-b, T)])  # entmax passes it on
    require(b > 0 and not common.variables & T.variables, "entmax is not of b s, with b > 0")
    require(span(weight, ZERO).lo > 0, "entmax has no positive weight")
    left = split(add(rest, algebra.multiply(weight, linear([(1, common), (b, Y)]))), Y)
    is_constant = all(x.variables <= COUNT.variables for pair in left.items() for x in pair)
    require(is_constant, "the loss is not entmax less the true score")
    part = algebra.power(algebra.maximum([constant(0), linear([((a - 1) * b, T)])]), a / (a - 1))
    return algebra.multiply(weight, linear([(-b, T)])), algebra.multiply(
        weight, linear([(1 / a, part)])
    )
