"""A bounded piece of work on a cover. It can be sent to another process or machine."""

import time
from dataclasses import dataclass, field

from ..._trusted.cover.clearance import Leaf
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..budget import Budget
from . import discrete, smooth
from .goal import Goal
from .grower import Grower, Proved
from .listing import list_vertices
from .tree import Root

_BATCH_VERTICES = 3000


@dataclass
class Task:
    problem: Problem
    goal: Goal
    groups: list[list[Leaf]]  # the leaves of a group share their best and predicted class
    most_vertices: int
    most_seconds: float  # the task ends at the next pause after either limit
    is_opening: bool = False  # workers wait for its cells
    proved: Proved = field(default_factory=dict)  # at the vertices of the leaves


@dataclass
class Trees:
    parts: list[Json]  # the cells and vertices of each group
    is_open: list[bool]  # for each new leaf, whether more work on it would help
    goal: Goal
    gave_up: str | None
    proved: Proved  # for the neighbours of these cells


def grow(task: Task, budget: Budget) -> Trees:
    roots = [Root(task.problem, tops) for tops in task.groups]
    grower = Grower(task.problem, roots, task.goal, budget)
    pause = budget.at_most(task.most_seconds)
    grower.proved |= task.proved
    is_discrete = grower.oracle.discrete
    if task.is_opening and not is_discrete:
        grower.proving = pause
    started = time.monotonic()
    # In vertices. Proofs by branching are slow, and a discrete cell is treated alone.
    batch = 1 if is_discrete else _BATCH_VERTICES if grower.oracle.convex else 100
    while grower.open and not (task.goal.done or pause.spent):
        if sum(len(root.vertices) for root in roots) > task.most_vertices:
            break
        cells = grower.take(batch)
        if cells and is_discrete:
            discrete.treat(grower, cells[0])
        elif cells:
            smooth.treat(grower, cells)
        if budget.progress and grower.open and time.monotonic() > started + 2:
            level = float(task.goal.floor[0][1])
            budget.progress(max(level + min(grower.open[0][0], 0), 0), level, len(grower.open))
    with budget.excused():
        if not task.goal.done:
            list_vertices(grower)
        left = {cell for _, _, cell in grower.open}
        is_open = [cell in left for root in roots for cell in root.walk() if not cell.parts]
        parts = [root.to_json() for root in roots]
    return Trees(parts, is_open, task.goal, grower.gave_up, grower.proved)


def grow_elsewhere(task: Task, seconds: float) -> Trees:
    """A worker has a clock of its own, and cannot be interrupted."""
    return grow(task, Budget().at_most(seconds))
