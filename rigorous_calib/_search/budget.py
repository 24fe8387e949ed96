"""How long a search may run, where it runs, and whom it tells."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from math import inf
from threading import Event

from .._trusted.reading import Json
from .journal import Journal


@dataclass
class Attempt:
    """Proposed steps, which the checker has yet to see."""

    steps: list[Json]
    shortfall: str | None = None  # for the user: why the steps may not reach the goal


@dataclass
class _Times:
    """What the shares of one budget have in common."""

    interrupted: float = inf  # when that was first noticed
    excused: list[tuple[float, float]] = field(default_factory=list)  # starts and ends
    is_excused: bool = False


@dataclass(frozen=True)
class Budget:
    deadline: float = inf  # on the clock of time.monotonic
    interrupted: Event = field(default_factory=Event)
    executor: Executor | None = None
    workers: int = 1
    # Called with float estimates of the lower and upper bound, and the number of open cells.
    progress: Callable[[float, float, int], None] | None = None
    trusts_workers: bool = False  # whether they may check what they find
    journal: Journal = field(default_factory=Journal)
    _times: _Times = field(default_factory=_Times)

    @property
    def remaining(self) -> float:
        return 0.0 if self.interrupted.is_set() else max(self.deadline - time.monotonic(), 0.0)

    @property
    def spent(self) -> bool:
        return self.remaining == 0

    @property
    def overdue(self) -> float:
        """The seconds since the budget was spent, less those that were excused."""
        now = time.monotonic()
        times = self._times
        if self.interrupted.is_set():
            times.interrupted = min(times.interrupted, now)
        due = min(self.deadline, times.interrupted)
        if now <= due or times.is_excused:
            return 0.0
        return now - due - sum(max(end - max(start, due), 0) for start, end in times.excused)

    @contextmanager
    def excused(self) -> Iterator[None]:
        """Finishing and checking what was found does not count as overtime."""
        start = time.monotonic()
        self._times.is_excused = True
        try:
            yield
        finally:
            self._times.excused.append((start, time.monotonic()))
            self._times.is_excused = False

    @property
    def cause(self) -> str:
        return "interrupted" if self.interrupted.is_set() else "time ran out"

    def at_most(self, seconds: float) -> "Budget":
        return replace(self, deadline=min(self.deadline, time.monotonic() + seconds))

    @property
    def unrecorded(self) -> "Budget":
        """For a search whose results are not those of the run."""
        return replace(self, journal=Journal())

    def explain(self, shortfall: str | None) -> str | None:
        """Why a search fell short, if it did. A spent budget outranks the search's own account."""
        return self.cause if shortfall and self.spent else shortfall
