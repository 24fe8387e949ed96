"""The rules `concavity` and `smooth_gain` as sources of parabolas."""

import math
from collections.abc import Iterator
from itertools import product

from gmpy2 import mpq

from ..._trusted.calculus.univariate import inner_point
from ..._trusted.errors import Rejected, require
from ..._trusted.formulas import tree
from ..._trusted.inequalities.goals import Goal
from ..._trusted.inequalities.spans import Enclosures, Span
from ..._trusted.intervals.ends import HALF, INF, ZERO, finite
from ..._trusted.reading import Json
from ..._trusted.theorems.slices import Slices, V, X, slice_goals
from ..budget import Budget
from ..draft import Draft
from ..fractions import as_float, rounded
from ..inequalities.boxes import Unproved, prove
from ..paper.conditions import concavity_steps
from .parabolas import FellShort

_BOXES = 600
_HYPOTHESES = (
    "that a clearly higher score is clearly better for its class",
    "that parting two tied scores favours the one that rises",
    "that the curvature of the loss at a tie is small enough",
)


class Concavity:
    """For a decoupled loss, c is a quarter of the least curvature of -h."""

    def __init__(self, draft: Draft, budget: Budget) -> None:
        form = draft.form
        self.step = form and draft.fork().first(concavity_steps(draft, form), budget)
        require(self.step is not None, "no score was shown to be the one best for each probability")
        self.constant = mpq(self.step["least"]) / 4 if self.step else ZERO

    def estimate(self, end: mpq) -> float:
        return float(self.constant) * (1 + 1e-12)

    def add(self, draft: Draft, constant: mpq, end: mpq, budget: Budget) -> None:
        draft.add([self.step])

    def limit(self, end: mpq) -> str:
        return f"the least risk of one class is only shown to give {float(self.constant):.4g}*eps^2"


class SmoothGain:
    """For a symmetric loss at a few classes."""

    def __init__(self, draft: Draft, budget: Budget) -> None:
        self.problem = problem = draft.problem
        self.on_simplex = problem.classes != 2 and not tree.mentions(problem.loss, "s")
        longest = mpq(1, 2 * int(problem.classes) + 1) if self.on_simplex else mpq(4)
        # For each reach, the least slope and constant that were seen within it.
        self.reaches: list[tuple[mpq, float, float]] = []
        slope = constant = math.inf
        slices = Slices(problem, self.on_simplex, Span(ZERO, ZERO), X)
        parts = slices.parts()
        for reach in (rounded(longest * mpq(2, 3) ** n, digits=2) for n in range(16, -1, -1)):
            for point in _points(slices, reach):
                rise, square, *bends = (as_float(point[x].hi) for x in parts)
                slope = min(slope, rise)
                constant = min(constant, square / max(2 * max(bends), 1e-30))
            self.reaches.append((reach, slope, constant))

    def _offers(self, end: mpq) -> dict[mpq, float]:
        """A longer reach meets more curvature, and a shorter one needs more slope."""
        return {
            reach: max(min(constant * 0.98, slope * float(reach / end) / 2.2), 0.0)
            for reach, slope, constant in self.reaches
        }

    def estimate(self, end: mpq) -> float:
        return max(self._offers(end).values())

    def limit(self, end: mpq) -> str:
        if self.reaches[0][1] <= 0:
            return "at some wrong scores, parting the tied two does not favour the one that rises"
        return f"parting two tied scores seems to gain only {self.estimate(end):.4g}*eps^2"

    def add(self, draft: Draft, constant: mpq, end: mpq, budget: Budget) -> None:
        reason = self.limit(end)
        for reach in [r for r, offer in self._offers(end).items() if offer >= constant][:2]:
            proofs: list[Json] = []
            try:
                for goal in slice_goals(self.problem, self.on_simplex, constant, end, reach):
                    proofs.append(_proof(goal, budget))
            except Rejected as refusal:
                reason = str(refusal)
            except Unproved as failure:
                reason = f"it was not shown {_HYPOTHESES[min(len(proofs), 2)]}, {_place(failure)}"
            else:
                numbers = {"constant": str(constant), "end": str(end), "reach": str(reach)}
                view = "simplex" if self.on_simplex else "scores"
                draft.add(
                    [{"rule": "smooth_gain", "coordinates": view, "proofs": proofs} | numbers]
                )
                return
        raise FellShort(reason)


def _proof(goal: Goal, budget: Budget) -> list[Json]:
    """Cuts alone are the quickest, but do not close a difference of terms that grow together."""
    return prove(goal, budget, _BOXES, rewrites=goal.box[V].hi is INF)


def _place(failure: Unproved) -> str:
    x, v = (float(_inside(failure.box[name])) for name in (X, V))
    return f"with the two at {x + v:.3g} and {x - v:.3g}"


def _inside(side: Span) -> mpq:
    return finite(side.lo) if side.lo == side.hi else inner_point(side.lo, side.hi)


def _points(slices: Slices, step: mpq) -> Iterator[Enclosures]:
    """Some scores at this step, with all the other classes alike."""
    others = [t for t in slices.box if t not in (X, V)]
    if slices.outside:
        lowest = finite(slices.box[X].lo) - step
        tops = [lowest + (HALF - lowest) * mpq(n, 1000) for n in (0, 250, 500, 750, 999)]
        pairs = [(x, (1 - 2 * x) / (len(others) + 1)) for x in tops]
    else:
        depths = (-step, mpq(1, 4), mpq(3, 4), mpq(3, 2), mpq(3), mpq(10))
        pairs = list(product((mpq(-3), ZERO, mpq(3)), depths))
    for x, other in pairs:
        sides = {X: Span(x, x), V: Span(step, step)}
        yield Enclosures(sides | dict.fromkeys(others, Span(other, other)))
