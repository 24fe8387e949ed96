"""The time, the processes and the progress line of one call."""

import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from .._search.budget import Budget
from .._trusted.errors import InputError
from .interrupts import interruptible
from .processes import ProcessPool

TIMEOUT = 300
MOST_JOBS = 1024
_QUIET_SECONDS = 2  # shorter work shows no progress


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    if not isinstance(address, str):
        raise InputError("a scheduler is given by its address; give a client as the executor")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'rigorous-calib[dask]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False), max(sum(client.nthreads().values()), 1)


def _as_executor(given: Any) -> Executor:
    if hasattr(given, "get_executor"):  # a Dask client, whose own futures are of another kind
        return given.get_executor(pure=False)
    if not hasattr(given, "submit"):
        kind = type(given).__name__
        raise InputError(
            f"the executor must be one of concurrent.futures, not a {kind}; or use jobs"
        )
    return given


def _shows_progress(wanted: bool | None) -> bool:
    if sys.stderr is None or getattr(sys.stderr, "closed", False):
        return False
    if wanted is not None:
        return wanted
    return "ipykernel" in sys.modules or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


@contextmanager
def progress_line(wanted: bool | None = None) -> Iterator[Callable[[str], None]]:
    """A line for long work, by default only on a terminal or in a notebook."""
    if not _shows_progress(wanted):
        yield lambda _: None
        return
    from tqdm import tqdm

    line = tqdm(bar_format="{elapsed} {desc}", delay=_QUIET_SECONDS, miniters=1, leave=False)

    def show(text: str) -> None:
        line.set_description_str(text, refresh=False)
        with suppress(OSError):  # a line that cannot be shown is no reason to stop
            line.update()

    try:
        yield show
    finally:
        with suppress(OSError):
            line.close()


def _real(value: Any) -> float:
    """Any kind of number, such as numpy's, as a float. Anything else is NaN."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):
        return math.nan


def read_timeout(timeout: object) -> float:
    seconds = math.inf if timeout is None else _real(timeout)
    if not seconds >= 0:
        raise InputError(f"the timeout must be a number of seconds, 0 or more, not {timeout!r}")
    return seconds


def read_jobs(jobs: object) -> int | None:
    if jobs is None:
        return None
    count = _real(jobs)
    if not (count.is_integer() and 1 <= count <= MOST_JOBS):
        raise InputError(f"jobs must be an integer from 1 to {MOST_JOBS}, not {jobs!r}")
    return int(count)


@contextmanager
def session(
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Iterator[Budget]:
    """The budget of one call. With an executor or a cluster, `jobs` is how many workers it has."""
    from .._search.pointwise.oracles import forget

    deadline = time.monotonic() + read_timeout(timeout)
    jobs = read_jobs(jobs)
    if executor is not None and scheduler is not None:
        raise InputError("give an executor or a scheduler, not both")
    with ExitStack() as stack:
        forget()
        stack.callback(forget)
        workers = 1
        if scheduler is not None:
            executor, workers = stack.enter_context(_cluster(scheduler))
        elif executor is not None:
            executor = _as_executor(executor)
            workers = os.cpu_count() or 1
        elif jobs is not None and jobs > 1:
            executor = stack.enter_context(ProcessPool(jobs))
        show = stack.enter_context(progress_line(progress))

        def report(lower: float, upper: float, cells: int) -> None:
            show(f"unchecked estimates [{lower:.10g}, {upper:.10g}], {cells} open cells")

        interrupted = stack.enter_context(interruptible())
        yield Budget(deadline, interrupted, executor, jobs or workers, report)
