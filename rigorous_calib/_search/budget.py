"""How long a search may run, where it runs, and whom it tells."""

import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from threading import Event

from .._trusted.reading import Json


@dataclass
class Attempt:
    """Proposed steps, which the checker has yet to see."""

    steps: list[Json]
    shortfall: str | None = None  # for the user: why the steps may not reach the goal


@dataclass(frozen=True)
class Budget:
    deadline: float = float("inf")  # on the clock of time.monotonic
    interrupted: Event = field(default_factory=Event)
    executor: Executor | None = None
    workers: int = 1
    # Called with float estimates of the lower and upper bound, and the number of open cells.
    progress: Callable[[float, float, int], None] | None = None

    @property
    def remaining(self) -> float:
        return 0.0 if self.interrupted.is_set() else max(self.deadline - time.monotonic(), 0.0)

    @property
    def spent(self) -> bool:
        return self.remaining == 0

    def at_most(self, seconds: float) -> "Budget":
        return replace(self, deadline=min(self.deadline, time.monotonic() + seconds))

    def explain(self, shortfall: str | None) -> str | None:
        """Why a search fell short, if it did. A spent budget outranks the search's own account."""
        if shortfall and self.spent:
            return "interrupted" if self.interrupted.is_set() else "time ran out"
        return shortfall
