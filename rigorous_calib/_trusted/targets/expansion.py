"""Writes out the losses and then the decoder's formulas. One graph holds them all."""

from collections.abc import Sequence

from ..errors import require
from ..expansion.algebra import Algebra
from ..expansion.domain import unmet
from ..expansion.expansion import Class, Expansion
from ..formulas.atoms.softplus import Softplus
from ..formulas.atoms.step import Step
from ..formulas.graph import Node, add, constant, scale, subtract, variable, walk
from ..formulas.ranges import Ranges
from ..formulas.tree import Formula, Operation, operands, unpacked
from ..intervals.interval import REALS
from ..pointwise.graphs import Counts, Obligation
from .problem import TargetProblem


class TargetExpansion(Expansion):
    """y runs over the outcomes, and every other index over the scores."""

    def __init__(
        self,
        problem: TargetProblem,
        algebra: Algebra,
        scores: Sequence[Node],
        probabilities: Sequence[Node] | None = None,
    ) -> None:
        super().__init__(algebra, {"K": constant(problem.classes)}, scores, None, probabilities)
        self.problem = problem

    def losses(self) -> list[Node]:
        return [self.node(self.problem.loss, y) for y in range(self.problem.classes)]

    def decoder(self) -> list[Node]:
        return list(map(self.node, self.problem.decoder))

    def _node(self, formula: Formula, bound: dict[str, Class]) -> Node:
        """log(sigmoid(u) - sigmoid(v)) is written so that its domain and its convexity show."""
        match unpacked(formula) if isinstance(formula, tuple) else None:
            case ("log", ("+", ("sigmoid", above), ("*", -1, ("sigmoid", below)))):
                u, v = self._node(above, bound), self._node(below, bound)
            case _:
                return super()._node(formula, bound)
        self._needs(subtract(u, v), "positive", formula)
        share = subtract(constant(1), self.algebra.exp(subtract(v, u)))
        tails = (self.algebra.call(Softplus(), x) for x in (scale(-1, u), v))
        return subtract(self.algebra.log(share), add(*tails))

    def _class(self, index: str | int, bound: dict[str, Class]) -> Class:
        return bound[index] if isinstance(index, str) else (index, 0)

    def _reduce(self, formula: Operation, bound: dict[str, Class]) -> Node:
        op, _, skip = formula[:3]
        is_empty = self.problem.dim == 1 and skip is not None and self._class(skip, bound)[0] == 0
        require(op == "sum" or not is_empty, "a maximum or the like skips the only score")
        return super()._reduce(formula, bound)

    def _of_class(self, formula: Operation, bound: dict[str, Class]) -> Node:
        name, index = formula[:2]
        number, dim = self._class(index, bound)[0], self.problem.dim
        if name != "entry":
            require(number < dim, f"{name}[{number}] is past the last of {dim} scores")
            return super()._of_class(formula, bound)
        entries = operands(formula)
        size = self.problem.classes if index == "y" else dim
        fits = len(entries) == size if isinstance(index, str) else number < len(entries)
        require(fits, f"an entry of {index} has {len(entries)} values, not {size}")
        return self._node(entries[number], bound)


def in_scores(
    problem: TargetProblem, counts: Counts, algebra: Algebra
) -> tuple[list[Node], tuple[Obligation, ...]]:
    require(counts == (1,) * problem.classes, "a target has its own outcomes, each listed once")
    require(problem.has_room, "the sum leaves the scores no room")
    scores = [variable(k) for k in range(problem.dim)]
    loss, decoder = (TargetExpansion(problem, algebra, scores) for _ in range(2))
    losses, formulas = loss.losses(), decoder.decoder()
    # So the regions of the actions are closed, and fill the score set.
    doubt = unmet(decoder.obligations.values(), Ranges([REALS] * problem.dim), lambda *_: False)
    require(doubt is None, "the decoder was not shown to be defined for all real scores")
    jumps = any(isinstance(x.atom, Step) and x.variables for x in walk(formulas))
    require(not jumps, "the decoder jumps")
    return [*losses, *formulas], tuple(loss.obligations.values())
