"""The time, the processes and the progress line of one call."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress

from .._search.budget import Budget
from .._trusted.errors import InputError
from .executors import hired, real
from .interrupts import interruptible
from .processes import ProcessPool

TIMEOUT = 300
_QUIET_SECONDS = 2  # shorter work shows no progress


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


def read_timeout(timeout: object) -> float:
    seconds = math.inf if timeout is None else real(timeout)
    if not seconds >= 0:
        raise InputError(f"the timeout must be a number of seconds, 0 or more, not {timeout!r}")
    return seconds


@contextmanager
def session(
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Iterator[Budget]:
    """The budget of one call. With an executor or a cluster, `jobs` is how many workers it has."""
    from .._search.pointwise.oracles import forget

    deadline = time.monotonic() + read_timeout(timeout)
    if not isinstance(trust_workers, bool):  # "no" must not pass for a yes
        raise InputError(f"trust_workers is True or False, not {trust_workers!r}")
    with ExitStack() as stack:
        forget()
        stack.callback(forget)
        executor, workers = stack.enter_context(hired(jobs, executor, scheduler, trust_workers))
        show = stack.enter_context(progress_line(progress))

        def report(lower: float, upper: float, cells: int) -> None:
            show(f"unchecked estimates [{lower:.10g}, {upper:.10g}], {cells} open cells")

        interrupted = stack.enter_context(interruptible())
        trusts = trust_workers or isinstance(executor, ProcessPool)
        yield Budget(deadline, interrupted, executor, workers, report, trusts_workers=trusts)
