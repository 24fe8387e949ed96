"""A risk that is minimised only where some formulas, its constraints, are at most 0."""

from collections.abc import Sequence
from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.errors import require
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.intervals.ends import ZERO
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.model import Model
from ..._trusted.pointwise.slopes import Risk, Split
from ..._trusted.problem.target import Point


class ConstrainedRisk(Risk):
    """In the numbers of a leaf, the multipliers of the constraints follow those of the pairs."""

    def __init__(self, model: Model, constraints: Sequence[Node]) -> None:
        parts = (*model.risk.losses, *constraints)
        super().__init__(replace(model.graph, losses=parts, counts=(1,) * len(parts)), model.box())
        self.losses = model.risk.losses
        self.constraints = tuple(constraints)

    def numbers(self, leaf: object, box: Box) -> list[mpq]:
        """The search asks only for those of the plain leaf."""
        return super().numbers({}, box) + [ZERO] * len(self.constraints)

    def split(self, p: Point, box: Box, numbers: Sequence[mpq]) -> Split:
        first = self.size + len(box.pairs)
        multipliers = numbers[first : first + len(self.constraints)]
        require(all(x >= 0 for x in multipliers), "the multiplier of a constraint is negative")
        return super().split((*p, *multipliers), box, numbers)


def constraints_of(risk: Risk) -> tuple[Node, ...]:
    return risk.constraints if isinstance(risk, ConstrainedRisk) else ()


def affine(node: Node, dim: int) -> tuple[list[mpq], mpq]:
    """The weight of each score, and the offset. One that is irrational is taken from floats."""
    weights = [ZERO] * dim
    offset, terms = node.parts
    for weight, x in terms:
        if x.is_variable:
            weights[x.number] = weight
        else:
            offset += weight * mpq(float(Ranges([])[x].lo))
    return weights, offset
