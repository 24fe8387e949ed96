"""Everything that a rule may assume: a loss on a score set, its class counts and its target."""

from dataclasses import dataclass, replace
from importlib import import_module
from itertools import pairwise, permutations
from typing import Literal, NamedTuple

from gmpy2 import mpq

from .. import limits, reading
from ..errors import require
from ..formulas import tree
from ..formulas.tree import Formula
from ..reading import Json
from .scores import ScoreSet
from .target import Argmax, Case, Target, ZeroOne, other_targets

Classes = int | Literal["all"]


class Parameter(NamedTuple):
    """A statement is about every value of the parameter from lo to hi."""

    name: str
    lo: mpq
    hi: mpq


@dataclass(frozen=True)
class Problem:
    loss: Formula
    scores: ScoreSet
    classes: Classes
    target: Target = ZeroOne()
    decoder: Argmax | tuple[Formula, ...] = Argmax()
    parameters: tuple[Parameter, ...] = ()
    stated: Formula | None = None  # the statement's formula, if `loss` is another spelling of it

    @property
    def as_stated(self) -> "Problem":
        return self if self.stated is None else replace(self, loss=self.stated, stated=None)

    @property
    def leaves(self) -> dict[str, Formula]:
        """What the name of each parameter stands for in a formula."""
        numbered = enumerate(self.parameters)
        return {name: ("parameter", name, mpq(n), lo, hi) for n, (name, lo, hi) in numbered}

    @property
    def is_zero_one(self) -> bool:
        return self.target == ZeroOne() and self.decoder == Argmax()

    @property
    def has_a_score_per_class(self) -> bool:
        return True

    @property
    def is_symmetric(self) -> bool:
        """Whether relabelling the classes changes nothing."""
        return self.is_zero_one and tree.is_symmetric(self.loss)

    @property
    def setting(self) -> dict[str, str]:
        """The words for each key that another target adds to a statement."""
        return {}

    @property
    def has_room(self) -> bool:
        """Whether the score set has an interior for each class count."""
        scores = self.scores
        if self.classes != "all":
            return scores.has_interior(self.classes)
        return scores.has_interior(2) and (scores.total is None or scores.lo <= 0 <= scores.hi)

    def cases(self, size: int) -> list[Case]:
        """Every way to be wrong. If relabelling changes nothing, the other classes are sorted."""
        actions = self.target.actions(size)
        if self.is_symmetric:
            return [Case(0, 1, tuple(pairwise([0, *actions[2:]])))]
        return [
            Case(i, j, tuple((i, k) for k in actions if k not in (i, j)))
            for i, j in permutations(actions, 2)
        ]

    def with_classes(self, classes: Classes) -> "Problem":
        return self if classes == self.classes else replace(self, classes=classes)

    def to_json(self) -> dict[str, Json]:
        is_stated = self.is_zero_one or (bool(self.setting) and not self.parameters)
        require(is_stated, "no format holds this target or this decoder")
        loss = tree.to_json(self.as_stated.loss)
        stated = {"loss": loss, "scores": self.scores.to_json(), "classes": self.classes}
        ranges = {name: [str(lo), str(hi)] for name, lo, hi in self.parameters}
        return stated | ({"parameters": ranges} if ranges else {})

    @staticmethod
    def from_json(value: dict[str, Json]) -> "Problem":
        if "parameters" in value:
            return import_module("..families.ranges", __package__).from_json(value)  # type: ignore[no-any-return]
        if "target" in value:
            return other_targets("problem").from_json(value)
        classes = value["classes"]
        if classes != "all":
            reading.integer(classes, 2, limits.CLASSES)
        loss = tree.from_json(value["loss"], "K y")
        return Problem(loss, ScoreSet.from_json(value["scores"]), classes)
