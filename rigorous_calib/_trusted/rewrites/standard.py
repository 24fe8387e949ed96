"""The standard form: one fixed way to apply the identities.

Its aim is that two spellings of a function give one graph. The rules that reason about formulas
work in it. A graph in a certificate does not: it names its own identities.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from ..expansion.algebra import Algebra, plain
from ..expansion.domain import is_positive
from ..formulas.atoms.exp import Exp
from ..formulas.atoms.log import Log
from ..formulas.atoms.logsumexp import LogSumExp
from ..formulas.atoms.max import Max
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.atoms.sigmoid import Sigmoid
from ..formulas.atoms.softplus import Softplus
from ..formulas.graph import Atom, Node, in_order, linear
from ..work import spend
from .atoms.entmax import WithSparseMaxima
from .identities import IDENTITIES, as_power

# An identity's name, and its hints.
Choice = tuple[str, Sequence[Node]]

_WITHOUT_HINTS: dict[type[Atom], list[str]] = {
    Exp: ["exp_of_logs"],
    Log: [
        "log_of_multiple",
        "log_of_exp",
        "log_of_sigmoid",
        "log_of_product",
        "log_of_power",
        "log_of_sigmoid_tail",
        "log_of_exponentials",
    ],
    Power: [
        "power_of_multiple",
        "power_of_exp",
        "power_of_product",
        "power_of_power",
        "reciprocal_as_sigmoid",
        "root_of_exponentials",
        "root_as_norm",
        "power_of_hinge",
    ],
    Softplus: ["softplus_of_zero"],
    Max: ["max_of_rising"],
}


class Standard(WithSparseMaxima):
    def ordered(self, nodes: Iterable[Node]) -> list[Node]:
        """Decides between choices that are equally good."""
        return in_order(nodes)

    def choices(self, node: Node, args: Sequence[Node]) -> Iterator[Choice]:
        """The identities to try at a node. The first that fits is used."""
        atom, u = node.atom, args[0]
        yield from ((name, ()) for name in _WITHOUT_HINTS.get(type(atom), ()))
        if isinstance(atom, Power) and isinstance(u.atom, Max):
            yield "power_of_abs", self.ordered(u.args)[-1:]
        if isinstance(atom, Power | Sigmoid) and self._leads_negative(u):
            yield f"{atom.name}_reflected", ()
        if isinstance(atom, LogSumExp) and len(args) == 2 and all(x.is_affine for x in args):
            yield "logsumexp_of_two", sorted(self.ordered(args), key=lambda x: bool(x.variables))
        if isinstance(atom, Product):
            yield "product_of_exponentials", args
            yield from _merges(args)

    def _leads_negative(self, u: Node) -> bool:
        weights = {term: weight for weight, term in u.parts[1]}
        return bool(weights) and weights[self.ordered(weights)[0]] < 0

    def rewritten(self, node: Node, args: Sequence[Node]) -> Node:
        return self.first_fit(node, args)[0]

    def first_fit(self, node: Node, args: Sequence[Node]) -> tuple[Node, Choice | None]:
        spend(15 + 2 * len(args[0].args))
        for name, hints in self.choices(node, args):
            if found := IDENTITIES[name][1](self, node, *hints):
                return found, (name, hints)
        return node, None


def _merges(factors: Sequence[Node]) -> Iterator[Choice]:
    spend(len(factors) ** 2)
    for (i, x), (j, other) in permutations(enumerate(factors), 2):
        if i < j and as_power(x)[0] is as_power(other)[0]:
            name = "product_of_powers"
        elif isinstance(other.atom, Log) and other.args[0] is x and x.variables:
            name = "product_with_log"
        else:
            continue
        yield name, [x, other, *(z for k, z in enumerate(factors) if k not in (i, j))]


STANDARD = Standard()


def rebuild(node: Node, args: Sequence[Node], algebra: Algebra = STANDARD) -> Node:
    """The node's atom at other arguments."""
    atom = node.atom
    if node.is_linear:
        return linear(zip(atom.parameters[1:], args, strict=True), atom.parameters[0])
    if isinstance(atom, Power):
        is_ordinary = atom.is_whole or is_positive(args[0])
        return algebra.power(args[0], atom.p) if is_ordinary else plain(atom, *args)
    if isinstance(atom, Product):
        return algebra.multiply(*args)
    if isinstance(atom, Max):
        return algebra.maximum(args)
    return algebra.logsumexp(args) if isinstance(atom, LogSumExp) else algebra.call(atom, *args)


def replace(node: Node, changes: Mapping[Node, Node], algebra: Algebra = STANDARD) -> Node:
    """The node with some of its subformulas replaced."""
    new = dict(changes)

    def visit(x: Node) -> Node:
        if x not in new:
            new[x] = rebuild(x, list(map(visit, x.args)), algebra) if x.args else x
        return new[x]

    return visit(node)
