"""The limit of a gradient, as a point is approached along a ray. It may lie on a kink."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..errors import require
from ..formulas.atoms.max import Max
from ..formulas.graph import Node, constant, make, subtract, variable, walk
from ..formulas.ranges import Limits, Ranges
from ..intervals.ends import ONE, ZERO, bits
from ..intervals.interval import Interval, point
from ..rewrites.atoms.norm import Norm
from ..rewrites.standard import replace
from ..work import spend

Gradient = list[Interval]


def dot(weights: Sequence[Interval | mpq], values: Sequence[Interval]) -> Interval:
    spend(8 * len(values), 2 * sum(bits(x.lo) + bits(x.hi) for x in values))
    return sum((x * w for w, x in zip(weights, values, strict=True)), point(ZERO))


class _Approach:
    def __init__(self, x: Sequence[mpq]) -> None:
        self.at = Limits(x)
        self.numbers = {variable(k): constant(a) for k, a in enumerate(x)}

    def _leads(self, u: Node, v: Node, speed: Interval) -> bool:
        """Whether u > v just after the start, where u - v changes at that speed."""
        difference = subtract(u, v)
        lead = self.at[difference].lo
        is_level = speed.lo > 0 and (lead == 0 or replace(difference, self.numbers).rational == 0)
        return bool(lead > 0 or is_level)

    def partials(self, node: Node, speeds: Sequence[Interval]) -> Sequence[Interval | mpq]:
        """The limits of the derivatives by the arguments, which start to move at these speeds."""
        if node.is_linear:
            return [weight for weight, _ in node.parts[1]]
        if isinstance(node.atom, Max):
            moves = list(zip(node.args, speeds, strict=True))
            top = [all(u is v or self._leads(u, v, a - b) for v, b in moves) for u, a in moves]
            require(any(top), "no argument of a maximum was shown to lead")
            return [ONE if leads else ZERO for leads in top]
        if isinstance(node.atom, Norm) and self.at[node].hi == 0:
            # Its gradient is the same all along a ray from 0.
            free = make(node.atom, map(variable, range(len(speeds))))
            require(Ranges(speeds)[free].lo > 0, "a norm was not shown to leave 0")
            return [Ranges(speeds)[partial] for partial in node.atom.partials(free)]
        partials = [self.at[partial] for partial in node.atom.partials(node)]
        require(all(x.is_bounded for x in partials), "a derivative is not finite")
        return partials


def limit_gradient(root: Node, x: Sequence[mpq], ray: Sequence[mpq]) -> Gradient:
    """The limit as r -> 0. The root is differentiable at x + r ray for small r > 0."""
    approach, gradients = _Approach(x), dict[Node, Gradient]()
    for node in walk([root]):
        if not (node.variables and node.args):
            gradients[node] = [point(mpq(int(k in node.variables))) for k in range(len(x))]
            continue
        inner = [gradients[u] for u in node.args]
        partials = approach.partials(node, [dot(ray, gradient) for gradient in inner])
        gradients[node] = [dot(partials, column) for column in zip(*inner, strict=True)]
    return gradients[root]
