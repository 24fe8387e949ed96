"""Partial derivatives, and the places at which a formula may fail to have them."""

from itertools import combinations

from ..calculus.univariate import partials
from ..errors import require
from ..formulas.atoms.max import Max
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.atoms.step import Step
from ..formulas.graph import Node, add, constant, linear, scale, subtract, walk
from ..rewrites.atoms.norm import Norm
from ..rewrites.atoms.xlogx import XLogX
from ..rewrites.standard import STANDARD as algebra
from ..work import cached, spend

# Continuous; also with a locally bounded derivative; also with a continuous one.
CONTINUOUS, LIPSCHITZ, SMOOTH = range(3)
_MOST_SIZE = 4000


def own_switches(node: Node, grade: int) -> list[Node]:
    """Where none of these is 0, the node's own atom is a function of that grade."""
    atom = node.atom
    if isinstance(atom, Max):
        return [subtract(a, b) for a, b in combinations(node.args, 2) if grade == SMOOTH]
    if isinstance(atom, Power):
        return [node.args[0]] if atom.p < (0 if grade == CONTINUOUS else 1) else []
    if isinstance(atom, Norm | XLogX) and grade == CONTINUOUS:
        return []
    if isinstance(atom, Norm):
        return [node]
    if isinstance(atom, Step) or atom.need:
        return [node.args[0]]
    require(atom.is_smooth or node.is_linear or node.is_variable, f"{atom.name} may not be smooth")
    return []


def switches(node: Node, moving: frozenset[int], grade: int) -> set[Node]:
    """Where none of these is 0, the node is a function of that grade of the moving variables."""
    found: dict[Node, set[Node]] = {}
    for x in walk([node]):
        found[x] = set(own_switches(x, grade)).union(*(found[u] for u in x.args))
        spend(3 + len(x.args) * len(found[x]) // 16)
        if grade == SMOOTH and (flat := _flat_zeros(x)):
            found[x] -= flat - switches(x, x.variables, LIPSCHITZ)
    return {u for u in found[node] if u.variables & moving}


def _flat_zeros(node: Node) -> set[Node]:
    """A factor |u|^p with p > 1 irons out any kink that the other factors have at u = 0."""
    factors = node.args if isinstance(node.atom, Product) else ()
    bases = [x.args[0] for x in factors if isinstance(x.atom, Power) and x.atom.p > 1]
    return {scale(sign, u) for u in bases for sign in (1, -1)}


def _by_arguments(node: Node) -> list[Node]:
    if node.is_linear:
        return [constant(w) for w, _ in node.parts[1]]
    if isinstance(node.atom, Step):
        return [constant(0)]
    return _leaders(node.args) if isinstance(node.atom, Max) else partials(node)


def _leaders(args: tuple[Node, ...]) -> list[Node]:
    """1 for the first of the largest arguments, and 0 for each other one."""
    if len(args) == 1:
        return [constant(1)]
    leads = algebra.call(Step(), subtract(args[0], algebra.maximum(args[1:])))
    trails = linear([(-1, leads)], 1)
    return [leads, *(algebra.multiply(trails, u) for u in _leaders(args[1:]))]


@cached
def partial(node: Node, x: Node) -> Node:
    """The derivative by x where the node is smooth. At a kink it follows one of the branches."""
    order = [u for u in walk([node]) if x.variables <= u.variables]
    size = sum(len(u.args) ** (2 if isinstance(u.atom, Product | Max) else 1) for u in order)
    require(size <= _MOST_SIZE, "a function is too large to differentiate")
    slopes = {x: constant(1)}
    for u in order:
        if u is not x:
            chain = zip(_by_arguments(u), u.args, strict=True)
            slopes[u] = add(*(algebra.multiply(d, slopes[a]) for d, a in chain if a in slopes))
    return slopes.get(node, constant(0))
