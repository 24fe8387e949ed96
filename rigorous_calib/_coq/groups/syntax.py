"""A loss as a value of the type `formula` in library/groups.v, and what `pooled` makes of it."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.atoms.exp import Exp
from ..._trusted.formulas.atoms.log import Log
from ..._trusted.formulas.graph import Node, constant, variable
from ..._trusted.formulas.tree import Formula, operands, unpacked
from .. import formulas
from ..errors import Unexportable
from ..expansion.linking import Indices, Linked, Linker

REDUCTIONS = {"sum": "Sum", "largest": "Largest", "logsumexp": "LogSum"}
OPERATIONS = {"+": "Rplus", "*": "Rmult", "max": "Rmax", "min": "Rmin"}

Names = tuple[str, ...]  # the bound indices, innermost first


def bracketed(formula: Formula) -> Formula:
    """With two operands at the top, as Coq reads what Printer writes."""
    op, *rest = unpacked(formula)
    if op not in OPERATIONS or len(rest) == 2:
        return formula
    if len(rest) == 1:
        return bracketed(rest[0])
    if op in ("+", "*"):
        # A sum of one term keeps -1 * a from being read as - a.
        return op, (op, ("+", rest[0]), *rest[1:-1]), rest[-1]
    return op, rest[0], (op, *rest[1:])


def position(index: str | int | None, names: Names) -> str:
    if index not in names:
        raise Unexportable("groups have no Coq proof for a loss that names a class")
    return f"{names.index(index)}%nat"


def skipped(index: str | int | None, names: Names) -> str:
    return "None" if index is None else f"(Some {position(index, names)})"


def function(formula: Formula) -> str:
    """Of the operation at the top, if it has one argument."""
    op = unpacked(formula)[0]
    if formulas.negated(formula) is not None:
        return "Ropp"
    if op == "^":
        return f"(fun t => {formulas.Printer('K').power('t', operands(formula)[1])})"
    if op not in formulas.FUNCTIONS:
        raise Unexportable(f"the function {op} has no Coq proof for groups of classes")
    return formulas.FUNCTIONS[op]


def is_constant(formula: Formula) -> bool:
    return not any(map(tree.indices, tree.subformulas(formula)))


def syntax(formula: Formula, names: Names = ("y",)) -> str:
    formula = bracketed(formula)
    op, *rest = unpacked(formula)
    if is_constant(formula):
        return f"(Const ({formulas.Printer('K').text(formula)}))"
    if op in ("s", "q", "same"):
        kind = {"s": "Score", "q": "Share", "same": "Same"}[op]
        return f"({kind} {' '.join(position(index, names) for index in rest)})"
    if op in REDUCTIONS:
        body = syntax(rest[2], (rest[0], *names))
        return f"(Reduce {REDUCTIONS[op]} {skipped(rest[1], names)} {body})"
    if op in OPERATIONS and formulas.negated(formula) is None:
        return f"(Binary {OPERATIONS[op]} {syntax(rest[0], names)} {syntax(rest[1], names)})"
    return f"(Unary {function(formula)} {syntax(rest[op == '*'], names)})"


class Members(dict[str, int]):
    """The group of each index. An index takes a class out of its group, into one of its own."""

    def __init__(self, counts: Sequence[int], origins: Sequence[int]) -> None:
        self.counts = list(counts)
        self.origins = list(origins)

    def naming(self, name: str, group: int) -> "Members":
        counts = [n - (g == group) for g, n in enumerate(self.counts)]
        found = Members([*counts, 1], [*self.origins, self.origins[group]])
        new = len(counts)
        found.update({k: new if g == group else g for k, g in self.items()} | {name: new})
        return found

    def present(self, skip: str | None = None) -> list[tuple[int, int]]:
        """Each count that is not 0, with its group."""
        left = (n - (skip is not None and g == self[skip]) for g, n in enumerate(self.counts))
        return [(n, g) for g, n in enumerate(left) if n]


class GroupLinker(Linker):
    """Its sources are those that `pooled` computes."""

    counts: Sequence[int]

    def loss(self, formula: Formula, group: int) -> Linked:
        return self.formula(formula, Members(self.counts, range(self.dim)).naming("y", group))

    def _weighed(self, op: str, terms: Sequence[tuple[int, Linked]]) -> Linked:
        if op == "sum":
            return self.sum(*(self.scaled(n, x) for n, x in terms), closed=True)
        if op == "largest":
            return self.maximum(*(x for _, x in terms))
        return self.logsumexp(*(self.sum(x, self.call(Log(), self.number(n))) for n, x in terms))

    def reduction(self, formula: Formula, bound: Indices) -> Linked:
        assert isinstance(bound, Members)
        op, name, skip, body = unpacked(formula)
        each = [(n, self.formula(body, bound.naming(name, g))) for n, g in bound.present(skip)]
        return self._weighed(op, each)

    def of_class(self, op: str, rest: list, bound: Indices) -> Linked:
        assert isinstance(bound, Members)
        if op == "same":
            return super().of_class(op, rest, bound)
        own = self.leaf(variable(bound.origins[bound[rest[0]]]))
        if op == "s":
            return own
        less = self.scaled(-1, own)
        gaps = [(n, self.sum(self.leaf(variable(g)), less)) for g, n in enumerate(self.counts)]
        return self.call(Exp(), self.scaled(-1, self._weighed("logsumexp", gaps)))


class TieLinker(GroupLinker):
    """At scores that all equal `level`, where each probability is exactly 1/K."""

    level: mpq

    def leaf(self, node: Node) -> Linked:
        return super().leaf(constant(self.level) if node.is_variable else node)

    def of_class(self, op: str, rest: list, bound: Indices) -> Linked:
        found = super().of_class(op, rest, bound)
        if op != "q":
            return found
        tactic = "cbv [logsumexp fold_right]; rewrite !exp_at_tie, exp_minus_ln by lra; lra"
        return self.equal(found.source, constant(mpq(1, sum(self.counts))), tactic)
