"""Ctrl-C, and SIGTERM where it stands for Ctrl-C."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# `timeout` and batch systems send SIGTERM to a process, and then again to its whole group.
_ECHO_SECONDS = 1

_interrupted: ContextVar[threading.Event | None] = ContextVar("interrupted", default=None)


@contextmanager
def _handling(number: int, usual: object, handler: Callable[..., Any]) -> Iterator[None]:
    """A signal that the user's program handles or ignores is left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and signal.getsignal(number) is usual):
        yield
        return
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)


def _interrupt(*_: object) -> None:
    event = _interrupted.get()
    if event is None or event.is_set():
        raise KeyboardInterrupt
    event.set()


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C into an event, which nested calls share. The second one aborts."""
    if outer := _interrupted.get():
        yield outer
        return
    event = threading.Event()
    token = _interrupted.set(event)
    try:
        with _handling(signal.SIGINT, signal.default_int_handler, _interrupt):
            yield event
    finally:
        _interrupted.reset(token)


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """For the command line only: a library must not keep its caller alive."""
    last = -float("inf")

    def terminate(*_: object) -> None:
        nonlocal last
        if time.monotonic() > last + _ECHO_SECONDS:
            last = time.monotonic()
            _interrupt()

    with _handling(signal.SIGTERM, signal.SIG_DFL, terminate):
        yield
