"""The time, the processes and the progress line of one call."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from multiprocessing.connection import Connection, wait

from .._search.budget import Budget
from .._trusted.errors import InputError

TIMEOUT = 300
MOST_JOBS = 1024
_QUIET_SECONDS = 2  # shorter work shows no progress

_interrupted: ContextVar[threading.Event | None] = ContextVar("interrupted", default=None)


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into an event, which nested calls share. The second one aborts."""
    if outer := _interrupted.get():
        yield outer
        return
    event = threading.Event()

    def interrupt(*_: object) -> None:
        if event.is_set():
            raise KeyboardInterrupt
        event.set()

    with ExitStack() as stack:
        stack.callback(_interrupted.reset, _interrupted.set(event))
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
        yield event


def use_one_blas_thread() -> None:
    """The matrices are tiny, so more threads only compete. This acts when numpy is imported."""
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def _start_worker(abort: Connection) -> None:
    """Ctrl-C is the parent's business. The worker ends when the parent dies or aborts."""

    def watch() -> None:
        wait([abort, multiprocessing.parent_process().sentinel])  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    use_one_blas_thread()
    if hasattr(os, "nice"):
        os.nice(10)  # the parent checks every part, and must not wait for a core
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def process_pool(jobs: int) -> Iterator[Executor]:
    """No process starts before the first task, and none outlives the call."""
    listener, abort = multiprocessing.Pipe(duplex=False)
    with listener, abort:
        pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(listener,))
        try:
            yield pool
        finally:
            abort.send(True)
            pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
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


@contextmanager
def progress_line(wanted: bool | None = None) -> Iterator[Callable[[str], None]]:
    """A line for long work, by default only on a terminal or in a notebook."""
    if wanted is None:
        wanted = sys.stderr.isatty() or "ipykernel" in sys.modules
    if not wanted:
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(bar_format="{elapsed} {desc}", delay=_QUIET_SECONDS, miniters=1, leave=False) as line:

        def show(text: str) -> None:
            line.set_description_str(text, refresh=False)
            line.update()

        yield show


def require_options(timeout: float | None, jobs: int | None) -> None:
    if timeout is not None and not (isinstance(timeout, int | float) and timeout >= 0):
        raise InputError(f"the timeout must be a number of seconds, 0 or more, not {timeout!r}")
    if jobs is not None and not (isinstance(jobs, int) and 1 <= jobs <= MOST_JOBS):
        raise InputError(f"jobs must be an integer from 1 to {MOST_JOBS}, not {jobs!r}")


@contextmanager
def session(
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
) -> Iterator[Budget]:
    """The budget of one call. With an executor or a cluster, `jobs` is how many workers it has."""
    from .._search.risk.oracles import forget  # numpy must wait for use_one_blas_thread

    require_options(timeout, jobs)
    if executor is not None and scheduler is not None:
        raise InputError("give an executor or a scheduler, not both")
    deadline = float("inf") if timeout is None else time.monotonic() + timeout
    with ExitStack() as stack:
        forget()
        stack.callback(forget)
        workers = 1
        if scheduler is not None:
            executor, workers = stack.enter_context(_cluster(scheduler))
        elif executor is not None:
            workers = os.cpu_count() or 1
        elif jobs is not None and jobs > 1:
            executor = stack.enter_context(process_pool(jobs))
        show = stack.enter_context(progress_line(progress))

        def report(lower: float, upper: float, cells: int) -> None:
            show(f"unchecked estimates [{lower:.10g}, {upper:.10g}], {cells} open cells")

        interrupted = stack.enter_context(interruptible())
        yield Budget(deadline, interrupted, executor, jobs or workers, report)
