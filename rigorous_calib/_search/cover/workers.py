"""The tasks of a cover that are under way in other processes or on other machines."""

import warnings
from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ..._trusted.checker.checker import compact
from ..._trusted.reading import Json
from ..budget import Budget
from ..draft import Draft
from .tasks import Task, Trees, grow_elsewhere

if TYPE_CHECKING:
    from ..._trusted.workers.subtrees import Refinement


class Errand(NamedTuple):
    step: Json  # a `refine` step that lacks its cells and vertices
    future: Future
    refinement: "Refinement | None" = None  # if the worker checks the step too


def _proposal(task: Task, seconds: float, step: Json) -> tuple[str, Collection[int], Trees]:
    """The step for a worker to check. The parent keeps only its open leaves."""
    trees = grow_elsewhere(task, seconds)
    if trees.goal.done:  # the trees were left unfinished
        count = len(step["leaves"])
        trees = replace(
            trees, parts=[{"cells": [{}] * count, "vertices": []}], is_open=[True] * count
        )
    kept = {n for n, is_open in enumerate(trees.is_open) if is_open}
    return compact(step | trees.parts[0]), kept, replace(trees, parts=[])


def _load() -> None:
    """A worker has imported the search by the time that it runs this."""


def warm_up(budget: Budget) -> None:
    """Local processes start while this one makes the first cells."""
    if budget.executor and getattr(budget.executor, "is_local", False):
        for _ in range(budget.workers):
            budget.executor.submit(_load)


def _warn_of_other_version(future: Future) -> None:
    from ..._trusted.workers.jobs import OtherVersion

    if not future.cancelled() and isinstance(future.exception(), OtherVersion):
        warnings.warn("a worker with another version is refused", stacklevel=1)


class Workers:
    """Workers that fail are given up, and the leaves that they held are handed back."""

    def __init__(self, budget: Budget, patience: float) -> None:
        self.budget = budget
        self.patience = patience  # seconds without any answer
        self.executor = budget.executor
        self.running: dict[Future, Errand] = {}

    @property
    def count(self) -> int:
        return self.budget.workers if self.executor else 0

    @property
    def idle(self) -> int:
        return self.count - len(self.running)

    @property
    def leaves(self) -> list[int]:
        return [n for errand in self.running.values() for n in errand.step["leaves"]]

    def accept(self, task: Task, draft: Draft, step: Json) -> bool:
        """Whether the task was sent."""
        from ..._trusted.workers.subtrees import Refinement

        if self.executor is None:
            return False
        seconds = self.budget.remaining
        try:
            if self.budget.trusts_workers:
                propose = partial(_proposal, task, seconds, step)
                sent = Refinement(
                    self.executor, draft.checker, step["view"], step["leaves"], propose
                )
                errand = Errand(step, sent.job.future, sent)
            else:
                errand = Errand(step, self.executor.submit(grow_elsewhere, task, seconds))
        except Exception as error:  # each kind of executor has its own error for being closed
            warnings.warn(f"the executor takes no work, so it is done here: {error}", stacklevel=2)
            self.executor = None
            return False
        self.running[errand.future] = errand
        return True

    def answer(self) -> Errand | None:
        """The next task to end. None if patience or the budget ends first."""
        waited = self.budget.at_most(self.patience)
        while not waited.spent:
            for future in wait(self.running, 0.1, FIRST_COMPLETED).done:
                if self.budget.trusts_workers:
                    _warn_of_other_version(future)
                return self.running.pop(future)
        return None

    def dismiss(self) -> list[int]:
        """Cancel every task and send no more. Returns their leaves."""
        leaves = self.leaves
        self.executor = None
        while self.running:
            self.running.popitem()[0].cancel()
        return leaves
