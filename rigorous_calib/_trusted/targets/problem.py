"""A problem with a matrix of costs and a decoder. docs/rules/targets.md has the definitions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from gmpy2 import mpq

from .. import reading
from ..errors import require
from ..formulas import tree
from ..formulas.tree import Formula
from ..intervals.ends import ZERO, bits
from ..problem.problem import Problem
from ..problem.scores import ScoreSet
from ..reading import Json
from ..words.formulas import show
from ..work import spend

MOST_OUTCOMES = 8
MOST_SCORES = 12
MOST_ACTIONS = 32


@dataclass(frozen=True)
class Costs:
    """Action a costs rows[a][y] if the outcome is y."""

    rows: tuple[tuple[mpq, ...], ...]

    @property
    def largest_regret(self) -> mpq:
        """A regret is convex in p, so it is largest where one outcome is certain."""
        return max(max(column) - min(column) for column in zip(*self.rows, strict=True))

    def actions(self, size: int) -> range:
        return range(len(self.rows))

    def regret(self, p: Sequence[mpq], taken: int, better: int) -> mpq:
        terms = zip(p, self.rows[taken], self.rows[better], strict=True)
        total = sum([x * (cost - other) for x, cost, other in terms], ZERO)
        spend(3 + len(p), 2 * bits(total))
        return total

    def __str__(self) -> str:
        return "; ".join(",".join(map(str, row)) for row in self.rows)


@dataclass(frozen=True)
class Decreasing(ScoreSet):
    """Real scores with s[0] >= s[1] >= ..."""

    @property
    def ignores_shifts(self) -> bool:
        return False

    def contains(self, scores: Sequence[mpq], counts: Sequence[int]) -> bool:
        return all(a >= b for a, b in pairwise(scores))

    def recedes(self, direction: Sequence[mpq], counts: Sequence[int]) -> bool:
        return self.contains(direction, counts)

    def to_json(self) -> Json:
        return {"decreasing": True}

    def __str__(self) -> str:
        return "real and decreasing"


@dataclass(frozen=True, kw_only=True)
class TargetProblem(Problem):
    """`classes` counts the outcomes. Each action with a largest formula counts as predicted."""

    classes: int
    target: Costs
    decoder: tuple[Formula, ...]
    dim: int

    @property
    def has_a_score_per_class(self) -> bool:
        return self.dim == self.classes

    @property
    def has_room(self) -> bool:
        return self.scores.has_interior(self.dim)

    @property
    def setting(self) -> dict[str, str]:
        decoder = f"argmax({', '.join(map(show, self.decoder))})"
        return {"target": str(self.target), "decoder": decoder, "dim": str(self.dim)}

    def to_json(self) -> dict[str, Json]:
        return super().to_json() | {
            "target": [list(map(str, row)) for row in self.target.rows],
            "decoder": list(map(tree.to_json, self.decoder)),
            "dim": self.dim,
        }


def _formula_of_scores(value: Json) -> Formula:
    formula = tree.from_json(value, "K y")
    sees_outcome = any("y" in tree.indices(part) for part in tree.subformulas(formula))
    require(not sees_outcome, "the decoder depends on the outcome")
    return formula


def _scores(value: Json) -> ScoreSet:
    if type(value) is dict and "decreasing" in value:
        require(reading.record(value, "decreasing")["decreasing"] is True, "'decreasing' is true")
        return Decreasing()
    return ScoreSet.from_json(value)


def from_json(value: dict[str, Json]) -> TargetProblem:
    require("decoder" in value and "dim" in value, "a target needs 'decoder' and 'dim'")
    outcomes = reading.integer(value["classes"], 2, MOST_OUTCOMES)
    rows = reading.array(value["target"])
    require(2 <= len(rows) <= MOST_ACTIONS, f"a target has 2 to {MOST_ACTIONS} actions")
    costs = Costs(tuple(reading.rationals(row, outcomes) for row in rows))
    require(costs.largest_regret > 0, "all actions cost the same")
    return TargetProblem(
        tree.from_json(value["loss"], "K y"),
        _scores(value["scores"]),
        classes=outcomes,
        target=costs,
        decoder=tuple(map(_formula_of_scores, reading.array(value["decoder"], len(rows)))),
        dim=reading.integer(value["dim"], 1, MOST_SCORES),
    )
