"""Covers the simplex with cells, until a floor is proved under the excess risk.

A small cover is one step. A larger one is refined in further steps, the worst leaves first. Each
is checked before it joins the draft, so the proof so far is always whole, wherever its parts were
found. A worker that is trusted checks its own step, and this process hardly looks at it.
"""

import heapq
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter

from ..._trusted import limits
from ..._trusted.checker.knots import Knots
from ..._trusted.cover import polytopes
from ..._trusted.cover.cells import Cover
from ..._trusted.cover.clearance import Leaf
from ..._trusted.intervals.ends import End
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..budget import Budget
from ..draft import Draft
from ..fractions import texts
from ..pointwise.oracles import oracle_for
from .goal import Goal
from .grower import Proved
from .tasks import Task, Trees, grow
from .workers import Errand, Workers, warm_up

_FIRST_VERTICES = 6000
_TASK_VERTICES = 12_000
_TASK_CORNERS = 3000  # vertices of the leaves that one task starts from
_CHOICE = 3  # times that many corners of the worst leaves, among which it takes neighbours
_TASK_SECONDS = 8.0
_SHORTEST_SECONDS = 0.3
_TASK_SHARE = 1 / 5  # of the time so far, so that no worker ends long after the others
_PATIENCE_SECONDS = 60
_MOST_BYTES = limits.FILE_BYTES // 2


def first_cover(problem: Problem, goal: Goal, budget: Budget, is_shared: bool = False) -> Trees:
    """If workers will share it, it stops as soon as there is something to share."""
    size = int(problem.classes)
    gap = goal.floor[0][0]
    groups = [
        [Leaf(cell, case.best, case.predicted)]
        for case, cell in polytopes.roots(problem, size, gap)
    ]
    most = _FIRST_VERTICES, _TASK_SECONDS
    if is_shared:
        most = _FIRST_VERTICES // 6, _SHORTEST_SECONDS
    return grow(Task(problem, goal, groups, *most, is_shared), budget)


class _Refinement:
    def __init__(self, draft: Draft, goal: Goal, budget: Budget, numbers: Iterable[int]) -> None:
        self.draft = draft
        self.goal = goal
        self.budget = budget
        self.view = oracle_for(draft.problem).model.graph.view
        self.open: list[tuple[End, int, int]] = []  # clearance, number and corners of each leaf
        self.corners = 0  # of them all
        self.workers = Workers(budget, _PATIENCE_SECONDS)
        self.started = time.monotonic()
        self.size = sum(map(len, draft.checker.steps))
        self.gave_up: str | None = None
        self.proved: Proved = {}  # a neighbour's slow proof is cheaper to list again than to find
        self.reopen(numbers)

    @property
    def cover(self) -> Cover:
        return self.draft.known.every(Cover)[0]

    def falls_short(self, clearance: End, by: float = 0) -> bool:
        """Of the floor of the goal, which may have sunk since the cover began."""
        return bool(self.goal.floor[0][1] - self.cover.floor[0][1] - clearance > by)

    def reopen(self, numbers: Iterable[int]) -> None:
        leaves = self.cover.leaves
        for n in numbers:
            leaf = leaves[n]
            if self.falls_short(leaf.clearance):
                heapq.heappush(self.open, (leaf.clearance, n, len(leaf.cell.vertices)))
                self.corners += len(leaf.cell.vertices)

    def take(self) -> list[int]:
        """The worst open leaf, with some bad ones that lie near it, and so share its vertices."""
        takers = max(self.workers.idle, 0) + self.workers.count  # some are kept for later
        most = min(_TASK_CORNERS, self.corners / max(takers, 1))
        worst: dict[int, int] = {}
        corners = 0
        while self.open and corners < _CHOICE * most:
            clearance, n, count = heapq.heappop(self.open)
            self.corners -= count
            if self.falls_short(clearance):
                worst[n] = count
                corners += count
        leaves, first = self.cover.leaves, next(iter(worst), 0)
        numbers: list[int] = []
        for n in sorted(worst, key=lambda n: abs(n - first)):
            if most > 0 and leaves[n][1:3] == leaves[first][1:3]:
                numbers.append(n)
                most -= worst.pop(n)
        self.reopen(worst)
        return sorted(numbers)

    def task(self, numbers: list[int], seconds: float = _TASK_SECONDS) -> Task:
        leaves = [self.cover.leaves[n] for n in numbers]
        goal = replace(self.goal, obstacles=self.goal.obstacles[-1:])
        most = _TASK_VERTICES + sum(len(leaf.cell.vertices) for leaf in leaves)
        task = Task(self.draft.problem, goal, [leaves], most, seconds)
        if self.proved:
            places = ((leaf.predicted, p) for leaf in leaves for p in leaf.cell.vertices)
            task.proved = {x: self.proved[x] for x in places if x in self.proved}
        return task

    def step(self, numbers: list[int]) -> Json:
        return {"rule": "refine", "view": self.view, "leaves": numbers}

    def learn(self, trees: Trees) -> None:
        for seen in trees.goal.obstacles:
            if seen not in self.goal.obstacles:
                self.goal.observe(seen)

    def keep_proofs(self, trees: Trees) -> None:
        """Only from a process that is trusted, since a bad proof would spoil later steps."""
        for place, found in trees.proved.items():
            self.proved[place] = max(self.proved.get(place, found), found, key=itemgetter(0))

    def follow(self, trees: Trees) -> range:
        """Go on from the step that the draft has just taken. Returns its leaves."""
        new = range(self.cover.count - len(trees.is_open), self.cover.count)
        self.reopen(n for n, is_open in zip(new, trees.is_open, strict=True) if is_open)
        self.size += len(self.draft.checker.steps[-1])
        self.gave_up = trees.gave_up or self.gave_up
        return new

    def absorb(self, numbers: list[int], trees: Trees) -> list[int]:
        """Check the trees. Returns the leaves that were called closed, yet fall clearly short."""
        self.learn(trees)
        if self.goal.done:
            return []
        (part,) = trees.parts
        if len(trees.is_open) != sum("cut" not in entry for entry in part["cells"]):
            return numbers
        with self.budget.excused():
            self.draft.add([self.step(numbers) | {x: part[x] for x in ("cells", "vertices")}])
        closed = (n for n, x in zip(self.follow(trees), trees.is_open, strict=True) if not x)
        leaves, by = self.cover.leaves, 2 * self.goal.slack
        return [n for n in closed if self.falls_short(leaves[n].clearance, by)]

    def receive(self, errand: Errand) -> list[int]:
        """Returns the leaves that are left to do."""
        if errand.refinement is None:
            return self.absorb(errand.step["leaves"], errand.future.result())
        with self.budget.excused():
            self.draft.checker, trees = errand.refinement.added_to(self.draft.checker)
        self.learn(trees)
        self.keep_proofs(trees)
        self.follow(trees)
        return []

    def work_here(self, numbers: list[int]) -> None:
        if numbers and not self.goal.done:
            trees = grow(self.task(numbers), replace(self.budget, progress=None))
            self.keep_proofs(trees)
            self.absorb(numbers, trees)

    def submit(self) -> None:
        """A spare task waits for each worker, if there are plenty or this process must check."""
        while self.open and self.workers.count:
            is_plenty = self.corners > _TASK_CORNERS * self.workers.count
            spare = self.workers.count * (is_plenty or not self.budget.trusts_workers)
            if self.workers.idle + spare <= 0:
                return
            share = min(_TASK_SHARE * (time.monotonic() - self.started), self.budget.remaining / 3)
            seconds = min(max(share, _SHORTEST_SECONDS), _TASK_SECONDS)
            if numbers := self.take():
                step = self.draft.prepared_for(self.step(numbers))
                if not self.workers.accept(self.task(numbers, seconds), self.draft, step):
                    self.reopen(numbers)

    def collect(self) -> None:
        """What a worker loses, gets wrong or never answers is done here."""
        errand = self.workers.answer()
        if errand is None:
            self.reopen(self.workers.dismiss())
            return
        numbers = errand.step["leaves"]
        with suppress(Exception):
            numbers = self.receive(errand)
        self.work_here([n for n in numbers if n in self.cover.leaves])

    def run(self, checkpoint: Callable[[], object] | None) -> str | None:
        while (self.open or self.workers.running) and not self.goal.done:
            cells = len(self.open) + len(self.workers.leaves)
            if self.budget.spent:
                return f"the search was stopped with {cells} cells open"
            if self.size > _MOST_BYTES:
                return f"the cover outgrew its memory with {cells} cells open"
            if self.budget.progress:
                lower = max(float(self.cover.floor[0][1] + self.cover.least), 0)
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


def _can_serve(cover: Cover, goal: Goal) -> bool:
    """Leaves that workers have closed are forgotten, so they cannot be raised to a higher floor."""
    rise = goal.floor[0][1] - cover.floor[0][1]
    return _shape(cover.floor) == _shape(goal.floor) and rise <= max(cover.forgotten, 0)


def cover(
    draft: Draft, goal: Goal, budget: Budget, checkpoint: Callable[[], object] | None = None
) -> str | None:
    """Add a cover to the draft, or go on with its own. Returns why the floor was not reached."""
    if draft.cover and _can_serve(draft.cover, goal):
        return _refine(draft, goal, budget, list(draft.cover.leaves), checkpoint)
    warm_up(budget)
    trees = first_cover(draft.problem, goal, budget, is_shared=budget.executor is not None)
    if goal.done:
        return None
    view = oracle_for(draft.problem).model.graph.view
    floor = list(map(texts, goal.floor))
    with budget.excused():
        draft.add([{"rule": "cover", "view": view, "floor": floor, "roots": trees.parts}])
    numbers = [n for n, is_open in enumerate(trees.is_open) if is_open]
    return _refine(draft, goal, budget, numbers, checkpoint) or trees.gave_up
