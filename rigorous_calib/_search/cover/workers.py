"""The tasks of a cover that are under way in other processes or on other machines."""

import warnings
from concurrent.futures import FIRST_COMPLETED, Future, wait

from ..budget import Budget
from .tasks import Task, Trees, grow_elsewhere

_TASKS_PER_WORKER = 4


class Workers:
    """Workers that fail are given up, and the leaves that they held are handed back."""

    def __init__(self, budget: Budget, patience: float) -> None:
        self.budget = budget
        self.patience = patience  # seconds without any answer
        self.executor = budget.executor
        self.running: dict[Future[Trees], list[int]] = {}

    @property
    def count(self) -> int:
        return self.budget.workers if self.executor else 0

    @property
    def have_room(self) -> bool:
        return len(self.running) < _TASKS_PER_WORKER * self.count

    @property
    def leaves(self) -> list[int]:
        return [n for numbers in self.running.values() for n in numbers]

    def accept(self, task: Task, numbers: list[int]) -> bool:
        """Whether the task for these leaves was sent."""
        if self.executor is None:
            return False
        try:
            future = self.executor.submit(grow_elsewhere, task, self.budget.remaining)
        except Exception as error:  # each kind of executor has its own error for being closed
            warnings.warn(f"the executor takes no work, so it is done here: {error}", stacklevel=2)
            self.executor = None
            return False
        self.running[future] = numbers
        return True

    def answer(self) -> tuple[list[int], Future[Trees]] | None:
        """The next task to end, with its leaves. None if patience or the budget ends first."""
        waited = self.budget.at_most(self.patience)
        while not waited.spent:
            for future in wait(self.running, 0.1, FIRST_COMPLETED).done:
                return self.running.pop(future), future
        return None

    def dismiss(self) -> list[int]:
        """Cancel every task and send no more. Returns their leaves."""
        leaves = self.leaves
        self.executor = None
        while self.running:
            self.running.popitem()[0].cancel()
        return leaves
