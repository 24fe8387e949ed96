"""Covers the simplex with cells, until a floor is proved under the excess risk."""

import time
from collections.abc import Callable

from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .budget import Attempt, Budget
from .cells import discrete, smooth
from .cells.grower import Grower
from .fractions import texts
from .goal import Goal

_BATCH_VERTICES = 6000
_MOST_VERTICES = 400_000  # about 1 GB, and a certificate that the checker still accepts
_CHECKPOINT_SECONDS = 20


def _step(grower: Grower) -> Json:
    """The cover so far. An open cell has its parent's witness, if that gives more than 0."""
    floor = float(grower.goal.floor[-1][1])
    for root in grower.roots:
        cells = [cell for _, _, cell in grower.open if cell.root is root and cell.entry]
        for cell in cells:
            if floor + float(cell.margin) <= 0:
                cell.entry = {}
        grower.solve(root, [v for cell in cells if cell.entry for v in cell.vertices])
        for cell in cells:
            if cell.entry and not all(v.wrong.bound > -1e300 for v in cell.vertices):
                cell.entry = {}
    knots, roots = list(map(texts, grower.goal.floor)), [root.to_json() for root in grower.roots]
    return {"rule": "cover", "view": grower.oracle.model.view, "floor": knots, "roots": roots}


def grow(grower: Grower, pause: Callable[[], bool]) -> None:
    is_discrete = discrete.is_discrete(grower)
    while grower.open and not (grower.goal.done or grower.budget.spent or pause()):
        for root, cells in grower.take(
            1 if is_discrete else _BATCH_VERTICES if grower.oracle.convex else 100
        ).items():
            if is_discrete:
                discrete.treat(grower, cells[0])
            else:
                smooth.treat(grower, root, cells)


def cover(problem: Problem, goal: Goal, budget: Budget, resume: Json = None) -> Attempt:
    grower = Grower(problem, goal, budget)
    for root in grower.roots:
        grower.reopen(root.top)
    saved = time.monotonic()

    def is_full() -> bool:
        return (
            sum(len(root.vertices) + len(root.imported) for root in grower.roots) > _MOST_VERTICES
        )

    def pause() -> bool:
        nonlocal saved
        if budget.progress:
            level = float(goal.floor[0][1])
            budget.progress(max(level + min(grower.open[0][0], 0), 0), level, len(grower.open))
        if budget.checkpoint and time.monotonic() > saved + _CHECKPOINT_SECONDS:
            budget.checkpoint([_step(grower)])
            saved = time.monotonic()
        return is_full()

    grow(grower, pause)
    shortfall = grower.gave_up
    if grower.open and not goal.done:
        cause = "the cover outgrew its memory" if is_full() else "the search was stopped"
        shortfall = f"{cause} with {len(grower.open)} cells open"
    return Attempt([_step(grower)], shortfall)
