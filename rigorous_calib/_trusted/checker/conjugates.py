"""What one node pays in the slope rule: a lower bound on weight * node - slopes . arguments."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from gmpy2 import mpq

from ..formulas.graph import Node
from ..formulas.primitives import Primitive
from ..formulas.ranges import Ranges, combine
from ..intervals.arithmetic import current
from ..intervals.elementary import power, x_log_x
from ..intervals.ends import NEG_INF, ZERO, End
from ..intervals.interval import Interval, point

_MOST_CORNER_ARGUMENTS = 8


def conjugate(node: Node, weight: mpq, slopes: Sequence[mpq], ranges: Ranges) -> End:
    if node.op == "apply" and weight and slopes and slopes[0]:
        u, sign = ranges[node.args[0]], 1 if weight > 0 else -1
        r = (slopes[0] / weight).as_integer_ratio()  # quicker to hash
        return weight * _tilted(node.data, r, sign, u.lo, u.hi, current())
    if not any(slopes):
        return ranges[node].least(weight)
    args = [ranges[argument] for argument in node.args]
    if weight == 0:
        return sum(u.least(-a) for a, u in zip(slopes, args, strict=True))
    if node.op == "max" and weight < 0:
        return _negated_max(weight, slopes, args)
    if node.op == "product" or weight < 0:
        return _corners(node, weight, slopes, args)
    if node.op == "norm":
        return _norm(node.data, weight, slopes)
    return _dual(node, weight, slopes, ranges[node])


@lru_cache(maxsize=2**15)
def _tilted(f: Primitive, ratio: tuple[int, int], sign: int, lo: End, hi: End, _: str) -> End:
    """Beyond the infimum (sign 1) or supremum (-1) of f(t) - r t. Cached for each arithmetic."""
    r, u = mpq(*ratio), Interval(lo, hi)
    if sign * f.curvature(u) > 0:
        # A convex function is least where it is stationary, so its ends need no look.
        for where, value in f.critical(r):
            if lo <= where.lo and where.hi <= hi and where.is_bounded:
                return value.lo if sign > 0 else value.hi
    values = f.tilted(r, u)
    return values.lo if sign > 0 else values.hi


def _dual(node: Node, weight: mpq, slopes: Sequence[mpq], values: Interval) -> End:
    """max, logsumexp and sparsemax are each the supremum of d.u + bonus(d) over distributions d."""
    if min(slopes) < 0:
        return NEG_INF
    used = sum(slopes)
    paid = values.least(weight - used)
    if node.op == "logsumexp":
        return paid - used * sum(x_log_x(a / used).hi for a in slopes)
    if node.op == "sparsemax":
        return paid + (used - sum(a * a for a in slopes) / used) / 2
    return paid


def _norm(p: mpq, weight: mpq, slopes: Sequence[mpq]) -> End:
    """Hoelder's inequality."""
    size = sum(power(abs(a) / weight, p / (p - 1)).hi for a in slopes)
    return ZERO if size <= 1 else NEG_INF


def _negated_max(weight: mpq, slopes: Sequence[mpq], args: Sequence[Interval]) -> End:
    """The maximum is one of its arguments, whichever that is."""
    indexed = list(enumerate(zip(slopes, args, strict=True)))
    return min(
        sum(u.least(weight * (i == top) - a) for i, (a, u) in indexed) for top in range(len(args))
    )


def _corners(node: Node, weight: mpq, slopes: Sequence[mpq], args: Sequence[Interval]) -> End:
    """A function that is concave in each argument is least at a corner of a bounded box."""
    if len(args) > _MOST_CORNER_ARGUMENTS or not all(u.is_bounded for u in args):
        return NEG_INF
    return min(
        combine(node, [point(x) for x in corner]).least(weight)
        - sum(a * x for a, x in zip(slopes, corner, strict=True))
        for corner in product(*({u.lo, u.hi} for u in args))
    )
