"""Proposes a `separable_floor` step, by halving strips until each clears a target.

The words are those of docs/rules/separable.md. The *reach* at a gap is the best floor that the rule
can give there. It may be less than delta_max.
"""

from gmpy2 import mpq

from ..._trusted.intervals.ends import ONE
from ..._trusted.problem.problem import Classes
from ..._trusted.reading import Json
from ..._trusted.separable.fences import Pair, Strip
from ..._trusted.separable.rules.separable_floor import first_share, pair
from ..budget import Budget
from ..fractions import texts
from .numbers import Stuck, scan
from .strips import Cells, Multipliers
from .terms import FloatTerms

_NARROWEST = 2**-30  # a strip is not halved beyond this


def reach_at(terms: FloatTerms, classes: Classes, gap: mpq, share: mpq) -> float:
    """What the rule would give for one pair of probabilities."""
    return Multipliers(terms, classes, pair(gap, share), 1e-7).reach()


def reach(terms: FloatTerms, classes: Classes, gap: mpq) -> float:
    """What the rule would give with ever finer strips."""
    start = first_share(classes, gap)
    parts, turns = (16, 30) if terms.total is None else (4, 8)

    def along(x: float) -> float:
        return reach_at(terms, classes, gap, start + (1 - start) * mpq(x))

    return scan(along, 0, 1, parts, turns)[0]


class GapRange:
    """A range of gaps, with what is wanted and what is in reach at its one or two ends."""

    def __init__(
        self,
        terms: FloatTerms,
        classes: Classes,
        goals: dict[mpq, float],
        reaches: dict[mpq, float],
    ) -> None:
        self.terms = terms
        self.classes = classes
        self.goals = goals
        self._reaches = {gap: reaches[gap] for gap in goals}
        self.margin = 0.0
        self._failures = 0

    @property
    def targets(self) -> dict[mpq, float]:
        return {
            e: min(goal, self._reaches[e] * (1 - self.margin)) for e, goal in self.goals.items()
        }

    def _close(self, start: mpq, end: mpq) -> tuple[Json, list[Pair]]:
        targets = self.targets
        corners = [pair(gap, share) for gap in targets for share in (start, end)]
        strip = Strip(self.terms.trusted, self.classes, corners)
        return Cells(self.terms, strip, [targets[a - b] for a, b in corners]).close()

    def _look_again(self, share: mpq) -> None:
        """The first look may have missed a dip."""
        for gap, value in self._reaches.items():
            feasible = max(share, first_share(self.classes, gap))
            self._reaches[gap] = min(value, reach_at(self.terms, self.classes, gap, feasible))

    def step(self, margin: float, patience: int, budget: Budget) -> Json | None:
        """The targets lie `margin` under the reach. That doubles after `patience` failed strips."""
        self.margin = margin
        self._failures = 0
        strips = []
        vertices: dict[Pair, None] = {}  # in the order of their first use
        start = first_share(self.classes, max(self.goals))
        ends = [ONE]  # of the strips still to be tried, the nearest last
        while ends:
            if self.margin >= 1 or min(self.targets.values()) <= 0:
                return None
            try:
                proof, used = self._close(start, ends[-1])
            except Stuck:
                ends = self._retreat(start, ends, patience, budget)
                continue
            start = ends.pop()
            strips.append({"to": str(start), **proof})
            vertices |= dict.fromkeys(used)
        least = [[str(q), str(x), texts(self.terms.brackets(q, x, 26))] for q, x in vertices]
        gaps = [str(min(self.goals)), str(max(self.goals))]
        return {"rule": "separable_floor", "eps": gaps, "least": least, "strips": strips}

    def _retreat(self, start: mpq, ends: list[mpq], patience: int, budget: Budget) -> list[mpq]:
        """After a strip failed: halve it, and ask for less if time or patience has run out."""
        self._failures += 1
        if len(ends) % 6 == 0:
            self._look_again((start + ends[-1]) / 2)
        if budget.spent:
            self.margin = max(self.margin * 1.2, 0.02)
            ends = ends[:4]
        elif ends[-1] - start < _NARROWEST or self._failures >= patience:
            self.margin = max(self.margin * 2, 1e-12)
            self._failures = patience * 3 // 4
        return ends if ends[-1] - start < _NARROWEST else [*ends, (start + ends[-1]) / 2]
