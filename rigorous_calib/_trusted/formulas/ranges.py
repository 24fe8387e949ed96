"""Interval evaluation of a graph: on a region, at a point, or in the limit along a ray."""

from collections.abc import Callable, Sequence
from functools import reduce

from gmpy2 import mpq

from ..errors import require
from ..intervals import elementary
from ..intervals.elementary import rising
from ..intervals.ends import INF, ONE, ZERO, End, is_finite
from ..intervals.interval import Interval, point
from .graph import Node, linear
from .primitives import Power


def _logsumexp(u: Sequence[End]) -> Interval:
    top = max(u)
    if not is_finite(top):
        return point(top)
    return rising(elementary.log, sum((elementary.exp(x - top) for x in u), point(ZERO))) + top


def _sparsemax(u: Sequence[End]) -> Interval:
    if not is_finite(max(u)):
        return point(max(u))
    finite = sorted(filter(is_finite, u), reverse=True)
    # The best distribution is (u - level)_+, and level is the largest of these averages.
    level = max((sum(finite[:n]) - 1) / n for n in range(1, len(finite) + 1))
    return point(level + (1 + sum(max(x - level, ZERO) ** 2 for x in finite)) / 2)


_RISING: dict[str, Callable[[Sequence[End]], Interval]] = {
    "max": lambda u: point(max(u)),
    "logsumexp": _logsumexp,
    "sparsemax": _sparsemax,
}


def combine(node: Node, args: Sequence[Interval]) -> Interval:
    """The range of the node's operation when its arguments range over `args`."""
    if node.op == "linear":
        lo = hi = node.data[0]
        for weight, x in zip(node.data[1], args, strict=True):
            low, high = (x.lo, x.hi) if weight > 0 else (x.hi, x.lo)
            lo, hi = lo + low * weight, hi + high * weight
        return Interval(lo, hi)
    if node.op == "apply":
        return node.data.over(args[0])  # type: ignore[no-any-return]
    if node.op == "curve":
        return span(node.data, args[0].lo, args[0].hi)
    if node.op == "step":
        return Interval(mpq(int(args[0].lo >= 0)), mpq(int(args[0].hi >= 0)))
    if node.op == "product":
        return reduce(Interval.__mul__, args)
    if node.op == "norm":
        total = sum((Power(node.data, 1).over(x) for x in args), point(ZERO))
        return Power(1 / node.data, 0).over(total)
    function = _RISING[node.op]
    return Interval(function([x.lo for x in args]).lo, function([x.hi for x in args]).hi)


class Ranges(dict[Node, Interval]):
    """ranges[node] encloses the node wherever it is defined and the variables are in `box`."""

    def __init__(self, box: Sequence[Interval]) -> None:
        self.box = box

    def __missing__(self, node: Node) -> Interval:
        value = self[node] = self.enclose(node)
        return value

    def enclose(self, node: Node) -> Interval:
        if node.op == "variable":
            return self.box[node.data]  # type: ignore[no-any-return]
        values = combine(node, [self[argument] for argument in node.args])
        # A maximum is at least the mean of its arguments, which for |u| is 0.
        if node.op == "max" and values.lo < 0 and linear((1, x) for x in node.args).rational == 0:
            return Interval(ZERO, values.hi)
        return values


class Limits(Ranges):
    """limits[node] encloses the limit at x + r d as r -> infinity, or is refused."""

    def __init__(self, x: Sequence[mpq], d: Sequence[mpq] | None = None) -> None:
        super().__init__([point(entry) for entry in x])
        self.d = d

    def enclose(self, node: Node) -> Interval:
        if self.d is not None and node.is_affine:
            offset, terms = node.parts
            speed = sum(weight * self.d[x.data] for weight, x in terms)
            start = offset + sum(weight * self.box[x.data].lo for weight, x in terms)
            return point(INF * speed if speed else start)
        args = [self[argument] for argument in node.args]
        if node.op == "linear":
            return combine(node, args)
        if node.op == "product":
            require(all(x.is_bounded for x in args), "a product has an infinite factor")
        if node.op == "apply" and isinstance(node.data, Power) and node.data.p < 0:
            require(not args[0].meets(point(ZERO)), "a division by zero")
        if node.op == "step" and self.d is not None and not node.args[0].is_affine:
            return Interval(ZERO, ONE)  # a jump need not commute with the limit
        return super().enclose(node)


def span(node: Node, lo: End, hi: End | None = None) -> Interval:
    """The range of a function of variable 0 from lo to hi, or its value at lo."""
    return Ranges([Interval(lo, lo if hi is None else hi)])[node]
