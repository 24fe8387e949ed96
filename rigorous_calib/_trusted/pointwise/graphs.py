"""The graph of a loss, as a fact. The tier `expansion` shows that a listed graph is the loss."""

from dataclasses import dataclass
from typing import NamedTuple

from .. import limits, reading
from ..checker.facts import Fact
from ..errors import require
from ..formulas.graph import Node
from ..formulas.tree import Formula
from ..problem.scores import ScoreSet
from ..reading import Json

Counts = tuple[int, ...]  # entry g stands for this many classes, which share one score


class Obligation(NamedTuple):
    """`formula` is defined only where `argument` is "positive", "non-negative" or "non-zero"."""

    argument: Node
    need: str
    formula: Formula


@dataclass(frozen=True)
class Graph(Fact):
    """losses[y] is L(., y), in variables that range over `region`. Slopes name `nodes`."""

    view: str
    counts: Counts
    region: ScoreSet
    nodes: tuple[Node, ...]
    losses: tuple[Node, ...]
    sorted_losses: tuple[Node, ...]
    obligations: tuple[Obligation, ...] = ()  # in the view "scores", all that the loss has


def one_each(classes: Json) -> Counts:
    return (1,) * reading.integer(classes, 2, limits.EXPANDED_CLASSES)


def counts_of(step: Json) -> Counts:
    if "counts" not in step:
        return one_each(step["classes"])
    counts = tuple(reading.integer(n, 1, limits.CLASSES) for n in reading.array(step["counts"]))
    one_each(len(counts))
    require(sum(counts) == reading.integer(step["classes"], 2, limits.CLASSES), "counts miss K")
    return counts
