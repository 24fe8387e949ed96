"""Ends a search that overruns its budget, or that floats fail, and says why.

A search looks at its budget between rounds, and winds up by itself. But one round can take
minutes. So a watchdog thread raises an exception in a search that is overdue, as Ctrl-C does in any
program. A step that was found is first checked to its end.
"""

import ctypes
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

from .._format.allowance import is_out_of_work
from .._trusted import limits
from .._trusted.errors import InputError, Rejected
from .budget import Budget
from .draft import Draft
from .pointwise.oracles import forget

T = TypeVar("T")

GRACE = 2.2  # seconds past the budget in which a search may wind up
STAGE_GRACE = 1.3  # for a stage after which there is more to do
_LOOK_SECONDS, _RETRY_SECONDS = 0.1, 0.005
_PACKAGE = __name__.partition(".")[0]
# Elsewhere an exception could leave a lock held or a file half written.
_PURE = tuple(f"{_PACKAGE}.{x}." for x in ("_search", "_trusted"))


class Stopped(Exception):
    """A search did not finish. The message is for the user."""


class _Cut(BaseException):
    """No handler inside a search catches this."""


def _may_cut(top: FrameType, base: FrameType) -> bool:
    """Whether the frames above `base` are pure computation, and check no step that must be kept."""
    module = top.f_globals.get("__name__", "")
    if module == __name__ or not module.startswith(_PURE):
        return False
    calls, frame = set(), top
    while frame is not base:
        if frame.f_back is None:  # the search has returned
            return False
        calls.add(frame.f_code)
        frame = frame.f_back
    is_trial = Draft.accepts.__code__ in calls
    return is_trial or Draft.add.__code__ not in calls


def _cut(thread: int, base: FrameType) -> None:
    arguments = ctypes.c_ulong(thread), ctypes.py_object(_Cut)
    raise_in, top = ctypes.pythonapi.PyThreadState_SetAsyncExc, sys._current_frames()[thread]
    place = top.f_lasti
    if _may_cut(top, base) and top.f_lasti == place:  # the thread has not moved on meanwhile
        raise_in(*arguments)


def _failure(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "the search needs too much memory for this loss and so many classes"
    if isinstance(error, Rejected) and is_out_of_work(error):
        return (
            f"the proof is past the checker's limit on work ({limits.WORK:,} units, and "
            f"{limits.WORK_PER_BYTE} for each byte); a shorter loss or fewer classes may do"
        )
    if isinstance(error, Rejected):
        return f"the checker refused what the search found ({error})"
    return f"the numbers are too large or too small for the search's floats ({error})"


def guarded(
    search: Callable[[], T], budget: Budget, grace: float = GRACE, least: float = _LOOK_SECONDS
) -> T:
    """What the search returns, or else Stopped. However late it starts, it gets `least` seconds."""
    thread, base, over = threading.get_ident(), sys._getframe(), threading.Event()

    def watch() -> None:
        pause = least
        while not over.wait(pause):
            is_late = budget.overdue > grace
            pause = _RETRY_SECONDS if is_late else _LOOK_SECONDS
            if is_late:
                _cut(thread, base)

    watchdog = threading.Thread(target=watch, daemon=True)
    watchdog.start()
    try:
        return search()
    except InputError:
        raise
    except _Cut:
        forget()  # an oracle may be halfway through a change
        raise Stopped(budget.cause) from None
    except (Rejected, ArithmeticError, ValueError, MemoryError, RecursionError) as error:
        forget()
        raise Stopped(_failure(error)) from error
    finally:
        over.set()
        watchdog.join()


def shortfall_of(
    search: Callable[[], str | None], budget: Budget, grace: float = GRACE
) -> str | None:
    """For a search that keeps its gains as it goes: why it fell short, or was stopped."""
    try:
        return guarded(search, budget, grace)
    except Stopped as stop:
        return str(stop)


def essential(search: Callable[[], T], budget: Budget) -> T:
    """For a search without which there is no result."""
    try:
        return guarded(search, budget, least=1)
    except Stopped as stop:
        raise empty_handed(str(stop), budget) from None


def empty_handed(reason: str, budget: Budget) -> Exception:
    if reason == budget.cause:
        return TimeoutError(f"nothing was proved: {reason}")
    return InputError(f"nothing can be proved: {reason}")
