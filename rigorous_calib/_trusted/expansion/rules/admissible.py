"""For one class count, each L(., y) is defined and bounded below on the score set."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Admissible, Fact, Facts
from ...checker.scope import Scope
from ...errors import Rejected, require
from ...formulas import tree
from ...formulas.graph import Node
from ...intervals.ends import is_finite
from ...pointwise.boxes import Box, leaves
from ...pointwise.graphs import Obligation, one_each
from ...pointwise.model import Model, model_for
from ...reading import Json
from ...words.formulas import show
from ..domain import unmet

SCOPE = Scope(every_count=True, any_target=True)


def undefined_part(model: Model, box: Box) -> Obligation | None:
    """A subformula that cannot be shown to have a value throughout the box."""
    scores, whole = model.problem.scores, model.box()
    # A continuous loss has the same infima on the interior of the set as on all of it.
    interior = scores.open or not tree.mentions(model.problem.loss, "step")

    def stays_clear(node: Node, side: int) -> bool:
        """An affine function that is not constant on the set has no extreme in its interior."""
        weights = [weight for weight, _ in node.parts[1]]
        fixed = scores.total is not None and len(weights) == model.dim and len(set(weights)) == 1
        end = box[node].least(mpq(-side))
        return interior and bool(weights) and not fixed and end == whole[node].least(mpq(-side))

    return unmet(model.graph.obligations, box, stays_clear)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes view domain least")
    counts = one_each(step["classes"])
    plain = model_for(known, counts, "scores")
    for box, leaf in leaves(plain.box(), step["domain"]):
        reading.record(leaf, "")
        if part := undefined_part(plain, box):
            raise Rejected(f"{show(part.formula)} was not shown to be defined")
    model = model_for(known, counts, step["view"])
    needed = 1 if known.problem.is_symmetric else model.size
    for y, proof in enumerate(reading.array(step["least"], needed)):
        bound = model.least(tuple(mpq(int(k == y)) for k in range(model.size)), proof)
        require(is_finite(bound), "the loss was not shown to be bounded below")
    yield Admissible(model.classes)
