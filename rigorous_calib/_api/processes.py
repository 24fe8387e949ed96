"""A pool of local worker processes, which is the same on every platform.

multiprocessing would run the user's script again where it spawns, cannot start inside one of its
own pools, stops at 61 workers on Windows, and loses every task when one worker dies. So a worker
here is a plain subprocess, which reads pickled calls and writes their answers.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO, Any, cast

# The matrices are tiny, so more threads only compete.
_ONE_BLAS_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}
# What a worker needs for each kind of task.
CHECKER = "_trusted.workers.subtrees"
SEARCH = "_search.cover.workers"


class WorkerLost(Exception):
    """The process could not start, or ended before it answered."""


def use_one_blas_thread() -> None:
    """This acts when numpy is imported."""
    for name, value in _ONE_BLAS_THREAD.items():
        os.environ.setdefault(name, value)


def spare_the_collector() -> None:
    """Proofs are millions of objects, with hardly a cycle."""
    gc.set_threshold(100_000)


def load(*modules: str) -> None:
    """A call that has a worker import modules of the package, ahead of its first task."""
    for module in modules:
        import_module(f"..{module}", __package__)


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _listen(calls: SimpleQueue) -> None:
    """The pipe closes when the parent dies, and then the worker ends, even in the midst of work."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    spare_the_collector()
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints is no answer
    calls: SimpleQueue = SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    while True:
        call, arguments, keywords = calls.get()
        try:
            _send((call(*arguments, **keywords), None), answers)
        except Exception as error:
            _send((None, error), answers)


class _Worker:
    def __init__(self) -> None:
        # The worker imports what this process would, and nothing from the current folder besides.
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_ONE_BLAS_THREAD | dict(os.environ) | path,
        )
        self.calls = cast(IO[bytes], self.process.stdin)
        self.answers = cast(IO[bytes], self.process.stdout)

    def ask(self, call: object) -> tuple[Any, Exception | None]:
        _send(call, self.calls)
        return pickle.load(self.answers)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self.answers.close()
        with suppress(OSError):  # part of a call may be left unsent
            self.calls.close()


class ProcessPool(Executor):
    """No process starts before there is a task for it, and shutting down ends them all at once."""

    is_local = True  # its workers are this very program, so a result need not say that they checked

    def __init__(self, jobs: int) -> None:
        self._threads = ThreadPoolExecutor(jobs)  # each one waits on a worker of its own
        self._workers: dict[int, _Worker] = {}
        self._lock = threading.Lock()
        self._is_open = True

    def submit(self, call: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future:
        return self._threads.submit(self._run, (call, arguments, keywords))

    def _own_worker(self) -> _Worker:
        thread = threading.get_ident()
        with self._lock:
            if not self._is_open:
                raise WorkerLost("the pool is shut down")
            if thread not in self._workers:
                self._workers[thread] = _Worker()
            return self._workers[thread]

    def _run(self, call: object) -> Any:
        try:
            value, error = self._own_worker().ask(call)
        except (OSError, EOFError, pickle.UnpicklingError) as cause:
            with self._lock:
                if worker := self._workers.pop(threading.get_ident(), None):
                    worker.close()
            raise WorkerLost from cause
        if error is not None:
            raise error
        return value

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._lock:
            self._is_open = False
            for worker in self._workers.values():
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        while self._workers:
            self._workers.popitem()[1].close()


if __name__ == "__main__":
    _serve()
