"""Workers for a check. What they lose, fail at or never answer is done in this process."""

import time
import warnings
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from functools import partial
from typing import Any

from .._trusted.workers.jobs import OtherVersion
from .processes import CHECKER, load

_PATIENCE = 30  # seconds without an answer from any worker
_LOOK_SECONDS = 0.2


class _Errand(Future):
    """Its result is fetched, or else computed, when it is asked for."""

    def __init__(self, fetch: Callable[[], Any]) -> None:
        super().__init__()
        self._fetch = fetch

    def result(self, timeout: float | None = None) -> Any:
        return self._fetch()


class Crew(Executor):
    def __init__(self, executor: Executor, count: int) -> None:
        self.count = count
        self.is_local = getattr(executor, "is_local", False) is True
        self.meanwhile: Callable[[], None] = lambda: None  # is called while an answer is awaited
        self._executor: Executor | None = executor
        self._running: set[Future] = set()
        self._heard = time.monotonic()

    @property
    def busy(self) -> int:
        """How many calls are under way, or wait for a worker."""
        if ended := {future for future in self._running if future.done()}:
            self._running -= ended
            self._heard = time.monotonic()
        return len(self._running)

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **_: Any) -> Future:
        here = partial(call, *arguments)
        if self._executor is None:
            return _Errand(here)
        if not self._running:
            self._heard = time.monotonic()
        try:
            future = self._executor.submit(call, *arguments)
        except Exception as error:  # each kind of executor has its own error for being closed
            warnings.warn(f"the executor takes no work, so it is done here: {error}", stacklevel=2)
            self._executor = None
            return _Errand(here)
        self._running.add(future)
        return _Errand(partial(self._fetch, future, here))

    def warm_up(self) -> None:
        """Local processes load the checker while the file is being read."""
        for _ in range(self.count * self.is_local):
            self.submit(load, CHECKER)

    def _fetch(self, future: Future, here: Callable[[], Any]) -> Any:
        self.meanwhile()
        while self.busy and not future.done() and time.monotonic() < self._heard + _PATIENCE:
            wait(self._running, _LOOK_SECONDS, FIRST_COMPLETED)
            self.meanwhile()
        if not future.done():
            warnings.warn("a worker does not answer, so its part is checked here", stacklevel=1)
        elif not future.cancelled():
            if future.exception() is None:
                return future.result()
            if isinstance(future.exception(), OtherVersion | ImportError):
                warnings.warn("a worker with another version is refused", stacklevel=1)
        return here()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Withdraws its calls. The executor is its owner's to close."""
        while self._running:
            self._running.pop().cancel()
