"""A symmetric loss with its K scores written out, two of them at x + v and x - v."""

from gmpy2 import mpq

from ..errors import require
from ..expansion.expansion import Expansion
from ..formulas import tree
from ..formulas.graph import Node, add, constant, linear, scale, subtract, variable
from ..inequalities.bounds import is_regular
from ..inequalities.derivatives import LIPSCHITZ, SMOOTH, partial
from ..inequalities.goals import Above, Goal
from ..inequalities.spans import Enclosures, Span
from ..intervals.ends import HALF, INF, NEG_INF, ONE, ZERO
from ..problem.problem import Problem
from ..rewrites.standard import STANDARD as algebra

X, V = variable(0), variable(1)
MOST_CLASSES = 12


class Slices:
    """The coordinates with v in `steps` and none above `top`, or more than those."""

    def __init__(self, problem: Problem, on_simplex: bool, steps: Span, top: Node) -> None:
        classes = int(problem.classes)
        require(
            classes <= MOST_CLASSES, f"a loss is written out for {MOST_CLASSES} classes at most"
        )
        require(tree.is_symmetric(problem.loss), "the loss names a class")
        require(problem.scores.ignores_shifts, "the scores are bounded")
        pair, others = [add(X, V), subtract(X, V)], [variable(k) for k in range(2, classes)]
        self.outside: list[Above] = []  # each says that a point is not among the coordinates
        if on_simplex:
            require(not tree.mentions(problem.loss, "s"), "the loss sees more than q")
            require(classes > 2, "two classes leave nothing to the others")
            others[-1] = linear([(-2, X), *((-1, t) for t in others[:-1])], 1)
            lowest = ZERO if steps.hi >= HALF else ONE / classes - steps.hi
            self.box = {X: Span(lowest, HALF, lowest == 0, True), V: steps}
            self.box |= {t: Span.open(ZERO, ONE) for t in others[:-1]}
            self.outside = [Above(scale(-1, t)) for t in (pair[1], others[-1])]
            self.outside.append(Above(linear([(-1, top)], ONE / classes), strict=True))
            scores = [*pair, *others]
        else:
            self.box = {X: Span.open(NEG_INF, INF), V: steps}
            self.box |= {depth: Span(ZERO, INF, hi_open=True) for depth in others}
            scores = [*pair, *(subtract(top, depth) for depth in others)]
        names = {"K": constant(classes)}
        expansion = Expansion(algebra, names, scores, probabilities=scores if on_simplex else None)
        first, second, *rest = (expansion.node(problem.loss, y) for y in range(min(classes, 3)))
        self.odd = linear([(HALF, second), (-HALF, first)])
        self.evens = [linear([(HALF, second), (HALF, first)]), *rest]

    def goal(self, room: Node) -> Goal:
        return Goal(self.box, [[Above(room)], *([guard] for guard in self.outside)])

    def slope(self, node: Node) -> Node:
        """The derivative by v, which is itself the integral of its derivative."""
        on = Enclosures(self.box)
        require(is_regular(node, V, SMOOTH, on), "the loss may have a kink or a pole near a tie")
        slope = partial(node, V)
        require(is_regular(slope, V, LIPSCHITZ, on), "the curvature may be infinite near a tie")
        return slope

    def parts(self) -> list[Node]:
        """O', then (O^2/2)'', then E'' for the pair and for one other class."""
        rise = self.slope(self.odd)
        square = add(algebra.power(rise, mpq(2)), algebra.multiply(self.odd, partial(rise, V)))
        return [rise, square, *(partial(self.slope(even), V) for even in self.evens)]


def slice_goals(problem: Problem, on_simplex: bool, c: mpq, end: mpq, reach: mpq) -> list[Goal]:
    """The hypotheses of `smooth_gain`: a far swap gains, O rises, and O^2/(4c) - E is convex."""
    require(c > 0 and 0 < end <= 1, "the parabola does not rise in (0, 1]")
    require(reach > 0, "the reach is not positive")
    require(not on_simplex or 2 * reach * int(problem.classes) < 1, "a step leaves the simplex")
    beyond = Span(reach, HALF if on_simplex else INF, hi_open=True)
    far = Slices(problem, on_simplex, beyond, add(X, V))
    near = Slices(problem, on_simplex, Span(ZERO, reach), linear([(1, X)], reach))
    rise, square, *bends = near.parts()
    return [
        far.goal(linear([(2, far.odd)], -c * end)),
        near.goal(linear([(reach, rise)], -2 * c * end)),
        *(near.goal(linear([(1, square), (-2 * c, bend)])) for bend in bends),
    ]
