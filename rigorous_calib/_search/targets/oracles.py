"""G_a(p) as the least of the risks on the convex pieces of an action's region."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import PLAIN
from ..._trusted.checker.facts import Witness
from ..._trusted.intervals.ends import End
from ..._trusted.problem.target import Point
from ..._trusted.targets.model import BEYOND, TargetModel
from ..budget import Budget
from ..formulas.floats import Array
from ..pointwise.newton import Minima
from ..pointwise.oracles.base import Minimum, Oracle
from ..pointwise.oracles.convex import Convex
from ..pointwise.oracles.general import General
from ..pointwise.solver import Solver
from .pieces import Piece, PieceModel, pieces

_NUDGES = (1e-12, 1e-9, 1e-6, 1e-3, 1.0)  # shares of the way to the centre of a piece


class Regional(Oracle):
    """H(p) is left to the next class, which also serves on each piece."""

    model: TargetModel
    on_piece: ClassVar[type[Oracle]] = Convex

    @cached_property
    def _regions(self) -> dict[int, tuple[Piece, dict[Piece, Oracle]]]:
        return {}

    @cached_property
    def axes(self) -> list[list[mpq]]:
        """The risk sees p only through the weights of its terms, which may be fewer."""
        rows = [{x: w for w, x in loss.parts[1]} for loss in self.model.risk.losses]
        found: list[tuple[mpq, ...]] = []
        for term in dict.fromkeys(x for row in rows for x in row):
            column = [row.get(term, mpq(0)) for row in rows]
            if (width := max(column) - min(column)) > 0:
                axis = tuple((x - min(column)) / width for x in column)
                found += [axis] * (tuple(1 - x for x in axis) not in found)
        span = [(mpq(1),) * self.model.size, *found]
        for unit in super().axes:  # a cut across any other axis would change nothing
            if (
                _rank([*span, tuple(unit)]) == _rank(span)
                and tuple(1 - x for x in unit) not in found
            ):
                found.append(tuple(unit))
        return list(map(list, dict.fromkeys(found)))

    def parts(self, action: int) -> dict[Piece, Oracle]:
        if action not in self._regions:
            region = pieces(self.model, action)
            models = {x: PieceModel(self.model, x.constraints) for x in region.convex_parts()}
            self._regions[action] = region, {x: self.on_piece(m) for x, m in models.items()}
        return self._regions[action][1]

    def solver(self, predicted: int | None) -> Solver:
        parts = [] if predicted is None else list(self.parts(predicted).values())
        return parts[0].solver(None) if parts else super().solver(None)

    def descend(
        self, p: Array, predicted: int | None, accuracy: float | Array, starts: Array | None = None
    ) -> Minima:
        if predicted is None:
            return super().descend(p, None, accuracy, starts)
        parts = self.parts(predicted).values()
        if not parts:
            nowhere = super().descend(p, None, accuracy)
            nowhere.losses[:] = float(BEYOND)
            return nowhere
        best, *others = (x.descend(p, None, accuracy, _within(x, starts)) for x in parts)
        for other in others:
            better = ((other.losses - best.losses) * p).sum(1) < 0
            for name in ("x", "losses", "response", "converged", "error"):
                getattr(best, name)[better] = getattr(other, name)[better]
        return best

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        if predicted is None:
            return super().minimise(ps, None, accuracy, starts)
        parts = self.parts(predicted).values()
        each = [x.minimise(ps, None, accuracy, _within(x, starts)) for x in parts]
        found = [Minimum(float(BEYOND), self.solver(None).region.centre) for _ in ps]
        for row, least in enumerate(found):
            least.parts = [on_part[row] for on_part in each]
            self._join(least, predicted)
        return found

    def estimate(
        self, ps: Sequence[Point], predicted: int | None, accuracies: Array, starts: Array | None
    ) -> list[Minimum]:
        return Oracle.estimate(self, ps, predicted, accuracies, starts)

    def _join(self, least: Minimum, action: int) -> None:
        region, parts = self._regions[action]
        best = min(least.parts, key=lambda part: part.value, default=least)
        least.value = best.value
        least.x = best.x
        least.bound = min((part.bound for part in least.parts), default=BEYOND)
        proofs = dict(zip(parts, least.parts, strict=True))
        least.proof = region.proof(self.model, lambda piece: proofs[piece].proof or PLAIN)

    def prove(
        self,
        p: Point,
        predicted: int | None,
        least: Minimum,
        needed: End | float,
        budget: Budget,
        boxes: int = 3000,
    ) -> None:
        if predicted is None:
            super().prove(p, None, least, needed, budget, boxes)
        elif least.bound < needed:
            for oracle, part in zip(self.parts(predicted).values(), least.parts, strict=True):
                oracle.prove(p, None, part, needed, budget, boxes)
            self._join(least, predicted)

    def witness(
        self, x: Array, predicted: int | None, p: Point, accuracy: float, finite: bool = False
    ) -> Witness:
        """If no rounding of x stays behind the walls, x is first moved into its piece."""
        found = super().witness(x, predicted, p, accuracy, finite)
        if predicted is None or self.model.predicts(found, predicted):
            return found
        x = x.astype(float)
        regions = [part.solver(None).region for part in self.parts(predicted).values()]
        for region in sorted(regions, key=lambda region: -region.clearance(x))[:1]:
            for share in _NUDGES:
                moved = x + share * (region.centre - x)
                if self.exact:
                    moved = np.array(list(map(mpq, moved)), object)
                found = super().witness(moved, predicted, p, accuracy, finite)
                if self.model.predicts(found, predicted):
                    return found
        return found


def _rank(rows: Sequence[Sequence[mpq]]) -> int:
    return int(np.linalg.matrix_rank(np.array(rows, float)))


def _within(oracle: Oracle, starts: Array | None) -> Array | None:
    """A start that lies in another piece gives way to the centre of this one."""
    if starts is None:
        return None
    region = oracle.solver(None).region
    return np.where(region.clearance(starts)[:, None] >= 0, starts, region.centre)


class ConvexRegions(Regional, Convex):
    pass


class GeneralRegions(Regional, General):
    on_piece = General
