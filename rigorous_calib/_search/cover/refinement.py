"""Covers the simplex with cells, until a floor is proved under the excess risk.

A small cover is one step. A larger one is refined in further steps, the worst leaves first. Each
is checked as it arrives, so the proof so far is always whole, wherever its parts were found.
"""

import heapq
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from ..._trusted.checker.knots import Knots
from ..._trusted.cover import polytopes
from ..._trusted.cover.cells import Cover
from ..._trusted.cover.clearance import Leaf
from ..._trusted.intervals.ends import End
from ..._trusted.problem.problem import Problem
from ..budget import Budget
from ..draft import Draft
from ..fractions import texts
from ..pointwise.oracles import oracle_for
from .goal import Goal
from .tasks import Task, Trees, grow
from .workers import Workers

_FIRST_VERTICES = 6000
_TASK_VERTICES = 3000
_TASK_CORNERS = 800  # vertices of the leaves that one task starts from
_TASK_SECONDS = 8
_MOST_VERTICES = 400_000  # about 1.5 GB, and a certificate that the checker still accepts


def first_cover(problem: Problem, goal: Goal, budget: Budget) -> Trees:
    size = int(problem.classes)
    gap = goal.floor[0][0]
    groups = [
        [Leaf(cell, case.best, case.predicted)]
        for case, cell in polytopes.roots(problem, size, gap)
    ]
    first = _FIRST_VERTICES // 6 if budget.executor else _FIRST_VERTICES
    return grow(Task(problem, goal, groups, first, _TASK_SECONDS), budget)


class _Refinement:
    def __init__(self, draft: Draft, goal: Goal, budget: Budget, numbers: Iterable[int]) -> None:
        self.draft = draft
        self.goal = goal
        self.budget = budget
        (self.cover,) = draft.known.every(Cover)
        self.view = oracle_for(draft.problem).model.graph.view
        self.open: list[tuple[End, int]] = []
        self.workers = Workers(budget, patience=4 * _TASK_SECONDS)
        self.gave_up: str | None = None
        self.reopen(numbers)

    def is_short(self, number: int, by: float = 0) -> bool:
        """Whether the leaf fails the floor of the goal, which may have sunk since it began."""
        sunk = self.goal.floor[0][1] - self.cover.floor[0][1]
        return bool(sunk - self.cover.leaves[number].clearance > by)

    def reopen(self, numbers: Iterable[int]) -> None:
        for n in filter(self.is_short, numbers):
            heapq.heappush(self.open, (self.cover.leaves[n].clearance, n))

    def take(self) -> list[int]:
        """Some of the worst open leaves of one root. Workers share the very worst among them."""
        stride = min(2 * self.workers.count, len(self.open) // 4 + 1) or 1
        worst: list[int] = []
        corners = 0
        while self.open and corners < stride * _TASK_CORNERS:
            if self.is_short(n := heapq.heappop(self.open)[1]):
                worst.append(n)
                corners += len(self.cover.leaves[n].cell.vertices)
        classes = [self.cover.leaves[n][1:3] for n in worst]
        numbers = [n for n, x in zip(worst, classes, strict=True) if x == classes[0]][::stride]
        self.reopen(set(worst) - set(numbers))
        return numbers

    def task(self, numbers: list[int]) -> Task:
        leaves = [self.cover.leaves[n] for n in numbers]
        goal = replace(self.goal, obstacles=self.goal.obstacles[-1:])
        most = _TASK_VERTICES + sum(len(leaf.cell.vertices) for leaf in leaves)
        return Task(self.draft.problem, goal, [leaves], most, _TASK_SECONDS)

    def absorb(self, numbers: list[int], trees: Trees) -> list[int]:
        """Check the trees. Returns the leaves that were called closed, yet fall clearly short."""
        for seen in trees.goal.obstacles:
            if seen not in self.goal.obstacles:
                self.goal.observe(seen)
        if self.goal.done:
            return []
        first = self.cover.count
        (part,) = trees.parts
        step = {"rule": "refine", "view": self.view, "leaves": numbers}
        with self.budget.excused():
            self.draft.add([step | {"cells": part["cells"], "vertices": part["vertices"]}])
        (self.cover,) = self.draft.known.every(Cover)
        left = {n for n, is_open in enumerate(trees.is_open, first) if is_open}
        new = range(first, self.cover.count)
        self.reopen(n for n in new if n in left)
        self.gave_up = trees.gave_up or self.gave_up
        return [n for n in new if n not in left and self.is_short(n, 2 * self.goal.slack)]

    def work_here(self, numbers: list[int]) -> None:
        if numbers:
            self.absorb(numbers, grow(self.task(numbers), replace(self.budget, progress=None)))

    def submit(self) -> None:
        while self.workers.have_room and self.open:
            numbers = self.take()
            if numbers and not self.workers.accept(self.task(numbers), numbers):
                self.reopen(numbers)

    def collect(self) -> None:
        """What a worker loses, gets wrong or never answers is done here."""
        answer = self.workers.answer()
        if answer is None:
            self.reopen(self.workers.dismiss())
            return
        numbers, future = answer
        self.submit()
        with suppress(Exception):
            numbers = self.absorb(numbers, future.result())
        self.work_here([n for n in numbers if n in self.cover.leaves])

    def run(self, checkpoint: Callable[[], object] | None) -> str | None:
        while (self.open or self.workers.running) and not self.goal.done:
            cells = len(self.open) + len(self.workers.leaves)
            if self.budget.spent:
                return f"the search was stopped with {cells} cells open"
            if sum(map(len, self.draft.checker.steps)) > 500 * _MOST_VERTICES:
                return f"the cover outgrew its memory with {cells} cells open"
            if self.budget.progress:
                lower = max(float(self.draft.known.floors[-1][0][1]), 0)
                self.budget.progress(lower, float(self.goal.floor[0][1]), cells)
            self.submit()
            if checkpoint:
                checkpoint()
            if self.workers.running:
                self.collect()
            else:
                self.work_here(self.take())
        return self.gave_up


def _refine(
    draft: Draft,
    goal: Goal,
    budget: Budget,
    numbers: Iterable[int],
    checkpoint: Callable[[], object] | None,
) -> str | None:
    refinement = _Refinement(draft, goal, budget, numbers)
    try:
        return refinement.run(checkpoint)
    finally:
        refinement.workers.dismiss()


def _shape(floor: Knots) -> Knots:
    return tuple((eps, y - floor[0][1]) for eps, y in floor)


def cover(
    draft: Draft, goal: Goal, budget: Budget, checkpoint: Callable[[], object] | None = None
) -> str | None:
    """Add a cover to the draft, or go on with its own. Returns why the floor was not reached."""
    if draft.cover and _shape(draft.cover.floor) == _shape(goal.floor):
        return _refine(draft, goal, budget, list(draft.cover.leaves), checkpoint)
    trees = first_cover(draft.problem, goal, budget)
    if goal.done:
        return None
    view = oracle_for(draft.problem).model.graph.view
    floor = list(map(texts, goal.floor))
    with budget.excused():
        draft.add([{"rule": "cover", "view": view, "floor": floor, "roots": trees.parts}])
    numbers = [n for n, is_open in enumerate(trees.is_open) if is_open]
    return _refine(draft, goal, budget, numbers, checkpoint) or trees.gave_up
