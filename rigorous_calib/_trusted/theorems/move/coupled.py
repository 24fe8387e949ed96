"""Reads a loss as F(t_y, A_1, ..., A_n), where each A_i is a sum over all the classes."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...errors import Rejected, require
from ...expansion.algebra import as_multiple
from ...expansion.expansion import Class
from ...formulas import tree
from ...formulas.atoms.exp import Exp
from ...formulas.atoms.log import Log
from ...formulas.atoms.power import Power
from ...formulas.atoms.product import Product
from ...formulas.graph import Node, add, constant, linear, scale, subtract, walk
from ...formulas.tree import Formula, Operation
from ...intervals.ends import ONE, ZERO, End
from ...pointwise.graphs import Obligation
from ...problem.problem import Problem
from ...problem.scores import ScoreSet
from ...reading import Json
from ...rewrites.standard import Standard, replace
from ...separable.sums import COUNT, SHIFT, Sums, Y, split

MOST_SUMS = 16


class Coupled(NamedTuple):
    """Each t_k lies strictly between lo and hi. Unless it is None, `total` is their sum."""

    problem: Problem
    loss: Node
    sums: dict[Node, Node]  # the variable of each sum, and its term as a function of T
    obligations: list[Obligation]
    lo: End
    hi: End
    total: Node | None

    @property
    def simplex(self) -> mpq | None:
        """The total, if no coordinate can be negative."""
        return self.total.rational if self.total and self.lo == 0 else None

    @property
    def has_shifted_terms(self) -> bool:
        return any(SHIFT.variables <= term.variables for term in self.sums.values())


class _Positive(Standard):
    """Takes factors that are known to be positive out of a log, and their logs out of an exp."""

    def __init__(self, positive: Sequence[Node]) -> None:
        self.positive = positive

    def rewritten(self, node: Node, args: Sequence[Node]) -> Node:
        weight, u = as_multiple(args[0])
        if isinstance(node.atom, Log):
            if isinstance(u.atom, Power) and u.args[0] in self.positive and weight == 1:
                return scale(u.atom.p, self.log(u.args[0]))
            if u.atom == Power.of(-ONE):
                return scale(-1, self.log(scale(1 / weight, u.args[0])))
            factors = u.args if isinstance(u.atom, Product) else ()
            if taken := [x for x in factors if self._is_positive(x)]:
                rest = self.multiply(constant(weight), *(x for x in factors if x not in taken))
                return add(*map(self.log, [rest, *taken]))
        for w, x in args[0].parts[1] if isinstance(node.atom, Exp) else ():
            if isinstance(x.atom, Log) and x.args[0] in self.positive:
                rest = self.exp(linear([(1, args[0]), (-w, x)]))
                return self.multiply(self.power(x.args[0], w), rest)
        return super().rewritten(node, args)

    def _is_positive(self, x: Node) -> bool:
        base = x.args[0] if isinstance(x.atom, Power) else x
        return base in self.positive or isinstance(x.atom, Exp)


def _is_whole(term: Node) -> bool:
    """Whether it is a function of T and K, or of the shift too if that does not split off."""
    if term.variables - COUNT.variables != T.variables | SHIFT.variables:
        return term.variables - COUNT.variables == T.variables
    try:
        split(term, T)
    except Rejected:
        return True
    return False


def _ends(scores: ScoreSet, origin: Node) -> tuple[End, End]:
    require(origin.rational is not None or scores.ignores_shifts, "an end would depend on K")
    return scores.lo - (origin.rational or 0), scores.hi - (origin.rational or 0)


class _Reader(Sums):
    """The coordinates are the scores less an origin, or softmax(b s) for a sharpness b."""

    def __init__(self, problem: Problem, sharpness: mpq | None, origin: Formula) -> None:
        super().__init__(problem.classes, None)
        start = self.loss(origin)
        self.lo, self.hi = (ZERO, ONE) if sharpness else _ends(problem.scores, start)
        self.algebra = _Positive([T, Y] if self.lo >= 0 else [])
        self.total: Node | None = None
        if sharpness:
            self.scores = [
                linear([(1 / sharpness, self.algebra.log(x)), (1, SHIFT)]) for x in (T, Y)
            ]
            self.total = constant(1)
            return
        self.scores = [add(x, start) for x in (T, Y)]
        if problem.scores.total is not None:
            self.total = linear(
                [(-1, self.algebra.multiply(self.count, start))], problem.scores.total
            )

    def _node(self, formula: Formula, bound: dict[str, Class]) -> Node:
        """A sum whose terms share a factor in the shift becomes a product, so that it cancels."""
        node = replace(super()._node(formula, bound), {}, self.algebra)
        if not (node.is_linear and SHIFT.variables <= node.variables):
            return node
        exponents = [x.args[0] for x in walk([node]) if isinstance(x.atom, Exp)]
        for rate in sorted({w for u in exponents for w, x in u.parts[1] if x is SHIFT}):
            unit = self.algebra.exp(scale(-rate, SHIFT))
            offset, terms = node.parts
            rest = linear(
                [(offset, unit), *((w, self.algebra.multiply(unit, x)) for w, x in terms)]
            )
            if not SHIFT.variables <= rest.variables:
                return self.algebra.multiply(self.algebra.exp(scale(rate, SHIFT)), rest)
        return node

    def _reduce(self, formula: Operation, bound: dict[str, Class]) -> Node:
        op, name, skip, body = formula[:4]
        if op == "logsumexp":
            return self.algebra.log(self._node(("sum", name, skip, ("exp", body)), bound))
        return super()._reduce(formula, bound)

    def _over_all(self, term: Node) -> Node:
        """The part in T and constants is kept whole, for the sake of its range."""
        offset, parts = term.parts
        kept = [(w, x) for w, x in parts if x is not T and _is_whole(x)]
        whole = linear(kept, offset if kept else 0)
        weight, function = as_multiple(whole)
        pieces = [(function, constant(weight)), *split(subtract(term, whole), T).items()]
        return add(*(self.algebra.multiply(a, self._sum(b)) for b, a in pieces))

    def _sum(self, function: Node) -> Node:
        if function is T and self.total:
            return self.total
        return super()._sum(function)


def coupled(problem: Problem, step: Json) -> Coupled:
    """The loss in the coordinates that the step names."""
    scores = problem.scores
    require(not tree.mentions(problem.loss, "step"), "the loss may jump")
    require(problem.has_room, "the sum leaves the scores no room for some K")
    sharpness = reading.rational(step["sharpness"]) if "sharpness" in step else None
    require(sharpness is None or sharpness > 0, "the sharpness is not positive")
    require(sharpness is None or scores.ignores_shifts, "softmax needs scores with no finite end")
    reader = _Reader(problem, sharpness, tree.from_json(step.get("origin", "0"), "K"))
    loss = reader.loss(problem.loss)
    require(len(reader.sums) <= MOST_SUMS, "the loss has too many sums")
    is_shifted = any(SHIFT.variables <= x.variables for x in (loss, *reader.sums))
    require(scores.total is None or not is_shifted, "the fixed sum ties the shift to q")
    sums = {name: term for term, name in reader.sums.items()}
    obligations = [*reader.obligations.values()]
    form = Coupled(problem, loss, sums, obligations, reader.lo, reader.hi, reader.total)
    return form if form.simplex is None else form._replace(hi=min(form.hi, form.simplex))
