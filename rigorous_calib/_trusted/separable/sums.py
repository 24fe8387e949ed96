"""Writes a loss out for every class count at once: each sum over the classes is one variable."""

from collections import defaultdict
from itertools import product

from gmpy2 import mpq

from ..calculus.univariate import T
from ..errors import require
from ..expansion.expansion import Class, Expansion
from ..formulas.atoms.exp import Exp
from ..formulas.atoms.product import Product
from ..formulas.graph import Node, add, constant, linear, scale, subtract, variable
from ..formulas.tree import Formula, Operation
from ..problem.problem import Classes
from ..rewrites.standard import STANDARD as algebra
from ..rewrites.standard import replace

# T is the coordinate of a class other than y, and Y that of y. The sums are numbered after these.
Y, SHIFT, COUNT = variable(1), variable(2), variable(3)
UNIT = constant(1)
OTHER, TRUE = (0, 0), (1, 0)
_MOST_TERMS, _MOST_WORK = 200, 4000


def split(node: Node, x: Node) -> dict[Node, Node]:
    """{b: a} with node = the sum of a * b, where no a mentions x and no b anything else."""
    terms: dict[Node, list[Node]] = defaultdict(list)
    for inner, outer in _terms(node, x):
        terms[inner].append(outer)
    merged = {inner: add(*outers) for inner, outers in terms.items()}
    return {inner: outer for inner, outer in merged.items() if outer.rational != 0}


def _terms(node: Node, x: Node) -> list[tuple[Node, Node]]:
    if x.number not in node.variables:
        return [(UNIT, node)]
    if node.is_linear:
        offset, parts = node.parts
        scaled = [(b, scale(w, a)) for w, part in parts for b, a in _terms(part, x)]
        return [(UNIT, constant(offset)), *scaled]
    if isinstance(node.atom, Product) and any(f.variables != x.variables for f in node.args):
        terms = [(UNIT, UNIT)]
        for factor in node.args:
            pairs = product(terms, split(factor, x).items())
            terms = [(algebra.multiply(b, d), algebra.multiply(a, c)) for (b, a), (d, c) in pairs]
            require(len(terms) <= _MOST_TERMS, "a product has too many terms")
        return terms
    if node.variables == x.variables:
        return [(node, UNIT)]
    require(isinstance(node.atom, Exp), "a term couples two scores")
    own = linear(part for part in node.args[0].parts[1] if part[1].variables == x.variables)
    rest = subtract(node.args[0], own)
    require(x.number not in rest.variables, "an exponent couples two scores")
    return [(algebra.exp(own), algebra.exp(rest))]


class Sums(Expansion):
    """The coordinates are the scores, or with a `sharpness` b they are log softmax(b s)."""

    def __init__(self, classes: Classes, sharpness: mpq | None) -> None:
        self.count = COUNT if classes == "all" else constant(classes)
        self.sharpness = sharpness
        # The variable that stands for the sum over all classes of each function of T.
        self.sums: dict[Node, Node] = {}
        scores = [
            x if sharpness is None else linear([(1 / sharpness, x), (1, SHIFT)]) for x in (T, Y)
        ]
        super().__init__(algebra, {"K": self.count}, scores)
        self.work = _MOST_WORK

    def loss(self, formula: Formula) -> Node:
        return self._node(formula, {"y": TRUE})

    def _class(self, index: str | int, bound: dict[str, Class]) -> Class:
        require(index in bound, "the loss names a class, or relates two classes other than y")
        return super()._class(index, bound)

    def _of_class(self, formula: Operation, bound: dict[str, Class]) -> Node:
        require(formula[0] != "entry", "the loss has constants for each class")
        score = self.scores[self._class(formula[1], bound)[0]]
        if formula[0] == "s":
            return score
        normaliser = self._over_all(algebra.exp(self.scores[0]))
        return algebra.multiply(algebra.exp(score), algebra.power(normaliser, mpq(-1)))

    def _reduce(self, formula: Operation, bound: dict[str, Class]) -> Node:
        op, name, skip, body = formula[:4]
        require(op in ("sum", "logsumexp"), f"{op} couples the scores")
        # The body may not see an outer index other than y, so T is free to serve again.
        bound = {index: value for index, value in bound.items() if value == TRUE}
        require(skip is None or skip in bound, "a sum skips a class other than y")
        term = body if op == "sum" else ("exp", body)
        other = self._node(term, bound | {name: OTHER})
        parts = [self._over_all(other), scale(-1, replace(other, {T: Y}))]
        if skip is None:
            parts.append(self._node(term, bound | {name: TRUE}))
        return add(*parts) if op == "sum" else algebra.log(add(*parts))

    def _over_all(self, term: Node) -> Node:
        return add(*(algebra.multiply(a, self._sum(b)) for b, a in split(term, T).items()))

    def _sum(self, function: Node) -> Node:
        if not function.variables:
            return algebra.multiply(self.count, function)
        if self.sharpness is not None and function is algebra.exp(T):
            return UNIT
        return self.sums.setdefault(function, variable(COUNT.number + 1 + len(self.sums)))
