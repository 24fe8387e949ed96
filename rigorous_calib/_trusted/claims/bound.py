"""A bound is a formula in eps (variable 0), K (variable 1, unless it is fixed) and delta_binary."""

from collections.abc import Mapping

from gmpy2 import mpq

from .. import reading
from ..errors import require
from ..expansion.expansion import Class, Expansion
from ..formulas import tree
from ..formulas.graph import Atom, Node, constant, linear, make, scale, variable
from ..formulas.tree import Formula, unpacked
from ..intervals.ends import ONE, End
from ..pointwise.graphs import Obligation
from ..problem.problem import Classes
from ..reading import Json
from ..rewrites.atoms.xlogx import XLogX
from ..rewrites.standard import STANDARD as algebra
from ..work import cached

EPS, K = variable(0), variable(1)


class DeltaBinary(Atom):
    """What is known of it comes from the facts, so the atom itself declares nothing."""

    name = "delta_binary"


def read_bound(value: Json, leaves: Mapping[str, Formula] | None = None) -> Formula:
    return tree.from_json(value, "eps K delta_binary", leaves)


def read_range(value: Json, largest: End = ONE) -> tuple[mpq, mpq]:
    """The eps from lo to hi, without 0."""
    lo, hi = reading.rationals(value, 2)
    require(0 <= lo <= hi <= largest and hi > 0, f"the range of eps does not lie in (0, {largest}]")
    return lo, hi


def _factors(formula: Formula) -> list[Formula]:
    if type(formula) is tuple and formula[0] == "*":
        return [factor for operand in unpacked(formula)[1:] for factor in _factors(operand)]
    return [formula]


def _ratio(x: Node, u: Node) -> mpq | None:
    """The rational c with x = c u, if there is one."""
    if not (x.variables and u.variables):
        return None
    c = x.parts[1][0][0] / u.parts[1][0][0]
    return c if scale(c, u) is x else None


class _Expansion(Expansion):
    """Leaves delta_binary as a node of its own, and reads u log u as 0 at u = 0."""

    def _node(self, formula: Formula, bound: dict[str, Class]) -> Node:
        op = formula[0] if type(formula) is tuple else None
        if op == "delta_binary":
            u = self._node(unpacked(formula)[1], bound)
            self._needs(u, "non-negative", formula)
            self._needs(linear([(-1, u)], 1), "non-negative", formula)
            return make(DeltaBinary(), [u])
        if op != "*":
            return super()._node(formula, bound)
        factors = _factors(formula)
        logs = [f for f in factors if type(f) is tuple and f[0] == "log"]
        nodes = [self._node(f, bound) for f in factors if f not in logs]
        for log in logs:
            u = self._node(unpacked(log)[1], bound)
            for i, x in enumerate(nodes):
                if (c := _ratio(x, u)) is not None:
                    self._needs(u, "non-negative", log)
                    nodes[i] = scale(c, algebra.call(XLogX(), u))
                    break
            else:
                self._needs(u, "positive", log)
                nodes.append(algebra.log(u))
        return algebra.multiply(*nodes)


@cached
def expand(bound: Formula, classes: Classes) -> tuple[Node, tuple[Obligation, ...]]:
    """The bound in normal form, and what must hold for it to be defined, innermost first."""
    expansion = _Expansion(algebra, {"eps": EPS, "K": K if classes == "all" else constant(classes)})
    return expansion.node(bound), tuple(expansion.obligations.values())


def line(left: tuple[mpq, mpq], right: tuple[mpq, mpq]) -> Node:
    """The affine function of eps through two points."""
    slope = (right[1] - left[1]) / (right[0] - left[0])
    return linear([(slope, EPS)], left[1] - slope * left[0])
