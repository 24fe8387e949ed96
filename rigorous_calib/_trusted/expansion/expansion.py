"""Writes a formula out as a graph, and notes where it needs an argument to have a sign."""

from collections.abc import Mapping, Sequence

from gmpy2 import mpq

from .. import limits
from ..errors import Rejected, require
from ..formulas.graph import ATOMS, Node, add, constant, linear, make, scale, subtract
from ..formulas.tree import REDUCTIONS, Formula, Operation, mentions, operands, unpacked
from ..pointwise.graphs import Obligation
from ..work import spend
from .algebra import Algebra

GRAPH_WORK = 200_000  # subformulas visited while one loss is written out

# A class is (group, member). The classes of one group share a score.
Class = tuple[int, int]


class Expansion:
    """Simplification can hide a log or a division, so their obligations are kept on the side."""

    def __init__(
        self,
        algebra: Algebra,
        variables: Mapping[str, Node],
        scores: Sequence[Node] = (),
        counts: Sequence[int] | None = None,
        probabilities: Sequence[Node] | None = None,
    ) -> None:
        self.algebra = algebra
        self.variables = variables
        self.scores = scores
        self.probabilities = probabilities
        self.counts = counts or [1] * len(scores)
        self.obligations: dict[tuple[Node, str], Obligation] = {}
        self.work = GRAPH_WORK  # that is left
        self._softmax: dict[int, Node] = {}

    def node(self, formula: Formula, y: int = 0) -> Node:
        return self._node(formula, {"y": (y, 0)})

    def _class(self, index: str | int, bound: dict[str, Class]) -> Class:
        if isinstance(index, str):
            return bound[index]
        require(max(self.counts[: index + 1]) == 1, "a class that the loss names is in a group")
        require(index < len(self.counts), f"the loss names class {index}, but classes count from 0")
        return index, 0

    def _needs(self, argument: Node, need: str, formula: Formula) -> None:
        self.obligations.setdefault((argument, need), Obligation(argument, need, formula))

    def _node(self, formula: Formula, bound: dict[str, Class]) -> Node:
        spend(3)
        self.work -= 1
        require(self.work >= 0, "the formula is too large to write out at this K")
        if isinstance(formula, str):
            require(formula in self.variables, f"{formula} has no value here")
            return self.variables[formula]
        if not isinstance(formula, tuple):
            return constant(formula)
        op, *rest = unpacked(formula)
        if op in REDUCTIONS:
            return self._reduce(formula, bound)
        if op == "same":
            return constant(int(self._class(rest[0], bound) == self._class(rest[1], bound)))
        if op in ("s", "q", "entry"):
            return self._of_class(formula, bound)
        if op == "parameter":
            return make(ATOMS[op](rest[1]), map(constant, rest[2:]))
        args = [self._node(operand, bound) for operand in operands(formula)]
        if op == "^" and args[1].rational is None and mentions(rest[1], "parameter"):
            self._needs(args[0], "positive", formula)
            return self.algebra.exp(self.algebra.multiply(args[1], self.algebra.log(args[0])))
        if op == "^":
            return self._power(args[0], args[1].rational, formula)
        if op in ("abs", "max"):
            return self.algebra.maximum([args[0], scale(-1, args[0])] if op == "abs" else args)
        if op == "min":
            return scale(-1, self.algebra.maximum(scale(-1, u) for u in args))
        if op in ("+", "*"):
            return add(*args) if op == "+" else self.algebra.multiply(*args)
        require(op != "delta_binary", "delta_binary has no value here")
        atom = ATOMS[op]()
        if atom.need:
            self._needs(args[0], atom.need, formula)
        return self.algebra.call(atom, args[0])

    def _power(self, base: Node, p: mpq | None, formula: Formula) -> Node:
        if p is None:
            raise Rejected("an exponent is not a rational number")
        size = max(abs(p.numerator), p.denominator)
        require(size <= limits.EXPONENT, f"an exponent has terms over {limits.EXPONENT}")
        if p.denominator != 1:
            self._needs(base, "positive" if p < 0 else "non-negative", formula)
        elif p < 0:
            self._needs(base, "non-zero", formula)
        return self.algebra.power(base, p)

    def _of_class(self, formula: Operation, bound: dict[str, Class]) -> Node:
        group, _ = self._class(formula[1], bound)
        if formula[0] == "entry":
            entries = operands(formula)
            fits = len(entries) == len(self.counts) == sum(self.counts)
            require(
                fits, f"the loss has constants for {len(entries)} classes, not {sum(self.counts)}"
            )
            return self._node(entries[group], bound)
        if formula[0] == "s":
            return self.scores[group]
        if self.probabilities is not None:
            return self.probabilities[group]
        if group not in self._softmax:
            # Differences, so that q has a limit along every ray.
            gaps = [subtract(score, self.scores[group]) for score in self.scores]
            total = self._logsumexp(list(zip(self.counts, gaps, strict=True)))
            self._softmax[group] = self.algebra.exp(scale(-1, total))
        return self._softmax[group]

    def _reduce(self, formula: Operation, bound: dict[str, Class]) -> Node:
        op, name, skip, body, *order = formula
        skipped = None if skip is None else self._class(skip, bound)
        spend(len(self.counts) * (2 + len(bound) // 4))
        terms = []
        for group, count in enumerate(self.counts):
            # Members with a name stand alone. The others are alike, and one stands for them all.
            named = len({c for c in bound.values() if c[0] == group})
            for member, weight in enumerate([1] * named + [count - named]):
                if weight and (group, member) != skipped:
                    terms.append((weight, self._node(body, bound | {name: (group, member)})))
        if op == "sum":
            return linear(terms)
        if op == "largest":
            return self.algebra.maximum(term for _, term in terms)
        if op == "logsumexp":
            return self._logsumexp(terms)
        self.work -= sum(n - 1 for n, _ in terms)
        require(self.work >= 0, "the formula is too large to write out at this K")
        each = [term for n, term in terms for _ in range(n)]
        return self.algebra.entmax(order[0], each) if order else self.algebra.sparsemax(each)

    def _logsumexp(self, terms: list[tuple[int, Node]]) -> Node:
        return self.algebra.logsumexp([add(x, self.algebra.log(constant(n))) for n, x in terms])
