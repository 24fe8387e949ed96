"""Reads a loss as a sum of terms F(B), where B is the sum over k != y of phi(s_k - s_y)."""

from typing import NamedTuple

from ...calculus.univariate import T
from ...errors import require
from ...expansion.algebra import as_multiple
from ...expansion.expansion import Class
from ...formulas import tree
from ...formulas.graph import Node, add, constant, linear, scale, subtract, variable
from ...formulas.tree import Operation
from ...pointwise.graphs import Obligation
from ...problem.problem import Problem
from ...separable.sums import COUNT, OTHER, SHIFT, TRUE, Sums
from .coupled import MOST_SUMS


class Pairwise(NamedTuple):
    outer: Node  # F, a function of the variable `total`
    total: Node
    phi: Node


class _Reader(Sums):
    """T is the lead of another class over y."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.classes, None)
        self.scores = [add(T, SHIFT), SHIFT]

    def _of_class(self, formula: Operation, bound: dict[str, Class]) -> Node:
        require(formula[0] == "s", "the loss is not in the scores alone")
        return super()._of_class(formula, bound)

    def _reduce(self, formula: Operation, bound: dict[str, Class]) -> Node:
        op, name, skip, body = formula[:4]
        require(op in ("sum", "logsumexp"), f"{op} couples the scores")
        bound = {index: value for index, value in bound.items() if value == TRUE}
        require(skip is None or skip in bound, "a sum skips a class other than y")
        other, own = (self._node(body, bound | {name: k}) for k in (OTHER, TRUE))
        if op == "sum":
            return add(self._over_others(other), scale(int(skip is None), own))
        require(skip is None, "logsumexp skips a class")
        relative = self._over_others(self.algebra.exp(subtract(other, own)))
        return add(own, self.algebra.log(add(relative, constant(1))))

    def _over_others(self, term: Node) -> Node:
        offset, terms = term.parts
        weight, phi = as_multiple(linear(terms))
        require(phi.variables <= T.variables | COUNT.variables, "a term is not in s_k - s_y alone")
        total = self.sums.setdefault(phi, variable(COUNT.number + 1 + len(self.sums)))
        return linear([(weight, total), (offset, self.count)], -offset)


def pairwise(problem: Problem) -> tuple[list[Pairwise], list[Obligation]]:
    require(not tree.mentions(problem.loss, "step"), "the loss may jump")
    require(problem.scores.ignores_shifts, "a step may leave the score set")
    reader = _Reader(problem)
    terms = [(w, x) for w, x in reader.loss(problem.loss).parts[1] if x.variables - COUNT.variables]
    require(0 < len(reader.sums) <= MOST_SUMS, "the loss has no sum over the classes, or too many")
    found = []
    for phi, total in reader.sums.items():
        own = [(w, x) for w, x in terms if x.variables - COUNT.variables == total.variables]
        terms = [term for term in terms if term not in own]
        found.append(Pairwise(linear(own), total, phi))
    require(not terms, "a term of the loss is not a function of one sum")
    return found, [*reader.obligations.values()]
