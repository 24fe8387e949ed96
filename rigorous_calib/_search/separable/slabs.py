"""Proposes a floor on a range of gaps, by halving strips until each clears a target."""

from gmpy2 import mpq

from ..._trusted.intervals.ends import ONE
from ..._trusted.problem.problem import Classes
from ..._trusted.reading import Json
from ..._trusted.separable.fences import Pair, Strip
from ..._trusted.separable.rules.separable_floor import first_share, pair
from ..budget import Budget
from .numbers import Stuck, scan
from .shadow import Shadow
from .strips import Cells, Multipliers


def reach_at(shadow: Shadow, classes: Classes, gap: mpq, share: mpq) -> float:
    return Multipliers(shadow, classes, pair(gap, share), 1e-7).reach()


def reach(shadow: Shadow, classes: Classes, gap: mpq) -> float:
    """What the rule would give with ever finer strips."""
    start = first_share(classes, gap)
    parts, turns = (16, 30) if shadow.total is None else (4, 8)
    return scan(
        lambda x: reach_at(shadow, classes, gap, start + (1 - start) * mpq(x)), 0, 1, parts, turns
    )[0]


class Slab:
    """A range of gaps, with what is wanted and what is in reach at its one or two ends."""

    def __init__(
        self, shadow: Shadow, classes: Classes, goals: dict[mpq, float], reaches: dict[mpq, float]
    ) -> None:
        self.shadow, self.classes, self.goals = shadow, classes, goals
        self._reaches = {gap: reaches[gap] for gap in goals}
        self._margin = 0.0

    @property
    def targets(self) -> dict[mpq, float]:
        return {
            e: min(goal, self._reaches[e] * (1 - self._margin)) for e, goal in self.goals.items()
        }

    def _close(self, start: mpq, end: mpq) -> tuple[Json, list[Pair]]:
        targets = self.targets
        corners = [pair(gap, share) for gap in targets for share in (start, end)]
        strip = Strip(self.shadow.terms, self.classes, corners)
        return Cells(self.shadow, strip, [targets[a - b] for a, b in corners]).close()

    def _look_again(self, share: mpq) -> None:
        """The first look may have missed a dip."""
        for gap, value in self._reaches.items():
            here = reach_at(
                self.shadow, self.classes, gap, max(share, first_share(self.classes, gap))
            )
            self._reaches[gap] = min(value, here)

    def step(self, margin: float, patience: int, budget: Budget) -> Json | None:
        """The targets lie `margin` under what is in reach. That doubles whenever patience ends."""
        self._margin, failures, strips = margin, 0, []
        vertices: dict[Pair, None] = {}
        start, pending = first_share(self.classes, max(self.goals)), [ONE]
        while pending:
            if self._margin >= 1 or min(self.targets.values()) <= 0:
                return None
            end = pending[-1]
            try:
                proof, used = self._close(start, end)
            except Stuck:
                failures += 1
                if len(pending) % 6 == 0:
                    self._look_again((start + end) / 2)
                if budget.spent:
                    self._margin, pending = max(self._margin * 1.2, 0.02), pending[:4]
                elif end - start < 2**-30 or failures >= patience:
                    self._margin, failures = max(self._margin * 2, 1e-12), patience * 3 // 4
                if pending[-1] - start >= 2**-30:
                    pending.append((start + pending[-1]) / 2)
                continue
            strips.append({"to": str(end), **proof})
            vertices |= dict.fromkeys(used)
            start = pending.pop()
        least = [
            [str(q), str(x), list(map(str, self.shadow.brackets(q, x, 26)))] for q, x in vertices
        ]
        gaps = [str(min(self.goals)), str(max(self.goals))]
        return {"rule": "separable_floor", "eps": gaps, "least": least, "strips": strips}
