"""The product of its arguments."""

from collections.abc import Sequence
from functools import reduce

from gmpy2 import mpq

from ...errors import require
from ...intervals.ends import End
from ...intervals.interval import Interval
from ..graph import Atom, Enclosures, Node, make
from ..several import at_corners


class Product(Atom):
    name = "product"
    is_smooth = keeps_positive = True

    def range(self, args: Sequence[Interval]) -> Interval:
        return reduce(Interval.__mul__, args)

    def require_limit(self, args: Sequence[Interval]) -> None:
        require(all(x.is_bounded for x in args), "a product has an infinite factor")

    def conjugate(self, node: Node, weight: mpq, slopes: Sequence[mpq], on: Enclosures) -> End:
        return at_corners(node, weight, slopes, on)

    def partials(self, node: Node) -> list[Node]:
        return [make(self, node.args[:i] + node.args[i + 1 :]) for i in range(len(node.args))]
