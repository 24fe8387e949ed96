"""For one class count, each L(., y) is defined and bounded below on the score set."""

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Knowledge
from ...errors import Rejected, require
from ...formulas import tree
from ...formulas.domain import unmet
from ...formulas.expansion import Obligation
from ...formulas.graph import Node
from ...formulas.text import show
from ...intervals.ends import is_finite
from ...reading import Json
from ..boxes import Box, leaves
from ..model import Model, model_for, one_each


def undefined_part(model: Model, box: Box) -> Obligation | None:
    """A subformula that cannot be shown to have a value throughout the box."""
    scores, whole = model.problem.scores, model.box()
    # A continuous loss has the same infima on the interior of the set as on all of it.
    interior = scores.open or not tree.mentions(model.problem.loss, "step")

    def stays_clear(node: Node, side: int) -> bool:
        """An affine function that is not constant on the set has no extreme in its interior."""
        weights = [weight for weight, _ in node.parts[1]]
        fixed = scores.total is not None and len(weights) == model.size and len(set(weights)) == 1
        end = box[node].least(mpq(-side))
        return interior and bool(weights) and not fixed and end == whole[node].least(mpq(-side))

    return unmet(model.expansion.obligations.values(), box, stays_clear)


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule classes view domain least")
    counts = one_each(step["classes"])
    plain = model_for(known, counts, "scores")
    for box, leaf in leaves(plain.box(), step["domain"]):
        reading.array(leaf, 0)
        if part := undefined_part(plain, box):
            raise Rejected(f"{show(part.formula)} was not shown to be defined")
    model = model_for(known, counts, step["view"])
    needed = 1 if tree.is_symmetric(known.problem.loss) else model.size
    for y, proof in enumerate(reading.array(step["least"], needed)):
        bound = model.least([mpq(int(k == y)) for k in range(model.size)], proof)
        require(is_finite(bound), "the loss was not shown to be bounded below")
    known.admissible.add(model.classes)
