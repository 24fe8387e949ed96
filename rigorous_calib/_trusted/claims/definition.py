"""Proves that a bound is defined at every eps of a range."""

from collections.abc import Iterable

from gmpy2 import mpq

from ..checker.facts import Facts
from ..errors import Rejected, require
from ..expansion import domain
from ..formulas import tree
from ..formulas.graph import Node
from ..formulas.ranges import Ranges
from ..formulas.tree import Formula, unpacked
from ..intervals.ends import INF
from ..intervals.interval import Interval
from ..pointwise.graphs import Obligation
from ..problem.problem import Classes
from ..words.formulas import show
from .bands import CLASS_COUNTS, Bands, Binary
from .bound import EPS, DeltaBinary, expand

_MOST_CUTS = 200


class _Ranges(Ranges):
    def __init__(self, binary: Binary, a: mpq, b: mpq) -> None:
        super().__init__([Interval(a, b), CLASS_COUNTS])
        self.binary = Interval(binary.least, INF)

    def enclose(self, node: Node) -> Interval:
        return self.binary if isinstance(node.atom, DeltaBinary) else super().enclose(node)


def _unmet(obligations: Iterable[Obligation], binary: Binary, a: mpq, b: mpq) -> Obligation | None:
    def only_at_zero(node: Node, side: int) -> bool:
        return a == 0 and any(x is EPS and weight * side < 0 for weight, x in node.parts[1])

    ranges, bands = _Ranges(binary, a, b), Bands(binary, a, b)
    for obligation in obligations:
        if domain.unmet([obligation], ranges, only_at_zero):
            u, need = bands[obligation.argument].whole, obligation.need
            clear = u.lo > 0 or (need == "non-zero" and u.hi < 0)
            if not (clear or (need == "non-negative" and u.lo >= 0)):
                return obligation
    return None


def require_signs(known: Facts, bound: Formula, classes: Classes, lo: mpq, hi: mpq) -> Node:
    """The bound's node, once each log, root, divisor and delta_binary has a fit argument."""
    node, obligations = expand(bound, classes)
    # No fact about delta_binary is used, so that the outcome depends on the statement alone.
    binary = Binary(Facts(known.problem))
    pending, cuts = [(lo, hi)], 0
    while pending:
        a, b = pending.pop()
        if failed := _unmet(obligations, binary, a, b):
            if a == b or cuts == _MOST_CUTS:
                op, argument, *_ = unpacked(failed.formula)
                need = "in [0, 1]" if op == "delta_binary" else failed.need
                place = mpq(round(a * 1000), 1000)
                raise Rejected(
                    f"the bound was not shown to be defined near eps = {place}: "
                    f"{show(failed.formula)} needs {show(argument)} to be {need}"
                )
            cuts += 1
            pending += [((a + b) / 2, b), (a, (a + b) / 2)]
    return node


def require_defined(known: Facts, bound: Formula, classes: Classes, lo: mpq, hi: mpq) -> Node:
    """The bound's node, once it and delta_max both have a meaning on the range."""
    known.require_admissible(classes)
    if tree.mentions(bound, "delta_binary"):
        require(known.problem.is_zero_one, "delta_binary is for the 0-1 target with argmax")
        known.require_admissible(2)
    return require_signs(known, bound, classes, lo, hi)
