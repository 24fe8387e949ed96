"""A loss on a score set, for one class count or for all."""

from dataclasses import dataclass, replace
from typing import Literal

from .. import limits, reading
from ..formulas import tree
from ..formulas.tree import Formula
from ..reading import Json
from .scores import ScoreSet

Classes = int | Literal["all"]


@dataclass(frozen=True)
class Problem:
    loss: Formula
    scores: ScoreSet
    classes: Classes

    @property
    def has_room(self) -> bool:
        """Whether the score set has an interior for each class count."""
        scores = self.scores
        if self.classes != "all":
            return scores.has_interior(self.classes)
        return scores.has_interior(2) and (scores.total is None or scores.lo <= 0 <= scores.hi)

    def with_classes(self, classes: Classes) -> "Problem":
        return replace(self, classes=classes)

    def to_json(self) -> dict[str, Json]:
        loss = tree.to_json(self.loss)
        return {"loss": loss, "scores": self.scores.to_json(), "classes": self.classes}

    @staticmethod
    def from_json(value: dict[str, Json]) -> "Problem":
        classes = value["classes"]
        if classes != "all":
            reading.integer(classes, 2, limits.CLASSES)
        loss = tree.from_json(value["loss"], "K y")
        return Problem(loss, ScoreSet.from_json(value["scores"]), classes)
