"""The workers that `jobs`, `executor` and `scheduler` ask for."""

import math
import os
from collections.abc import Iterator
from concurrent.futures import Executor, wait
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from .._trusted.errors import InputError
from .processes import ProcessPool

MOST_JOBS = 1024
_REPLY_SECONDS = 10


class Hired(NamedTuple):
    executor: Executor | None
    workers: int


def real(value: Any) -> float:
    """Any kind of number, such as numpy's, as a float. Anything else is NaN."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
    except (TypeError, ValueError):
        return math.nan


def read_jobs(jobs: object) -> int | None:
    if jobs is None:
        return None
    count = real(jobs)
    if not (count.is_integer() and 1 <= count <= MOST_JOBS):
        raise InputError(f"jobs must be an integer from 1 to {MOST_JOBS}, not {jobs!r}")
    return int(count)


def _client(address: str) -> Any:
    if not isinstance(address, str):
        raise InputError("a scheduler is given by its address; give a client as the executor")
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'rigorous-calib[dask]'") from None
    try:
        return Client(address, timeout=_REPLY_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _require_same_version(client: Any) -> None:
    """Tells the user at once. Each answer is tested too, so a silent worker may be passed over."""
    from .._trusted.workers.jobs import VERSION, version

    asked = {}
    with suppress(Exception):  # a closed client is met later
        for address in client.nthreads():
            asked[address] = client.get_executor(pure=False, workers=[address]).submit(version)
    wait(asked.values(), _REPLY_SECONDS)
    for address, future in asked.items():
        if future.cancel():
            continue
        error = future.exception()
        if isinstance(error, ImportError) if error else future.result() != VERSION:
            raise InputError(f"the worker {address} has another version of rigorous-calib")


def _on_cluster(client: Any, checks: bool) -> Executor:
    if checks:
        _require_same_version(client)
    return client.get_executor(pure=False)


@contextmanager
def hired(jobs: object, executor: Any, scheduler: str | None, checks: bool) -> Iterator[Hired]:
    """With an executor or a cluster, `jobs` is how many workers it has. It `checks` if trusted."""
    count = read_jobs(jobs)
    if executor is not None and scheduler is not None:
        raise InputError("give an executor or a scheduler, not both")
    if scheduler is not None:
        with _client(scheduler) as client:
            yield Hired(_on_cluster(client, checks), count or sum(client.nthreads().values()) or 1)
    elif hasattr(executor, "get_executor"):  # a Dask client, whose own futures are of another kind
        yield Hired(_on_cluster(executor, checks), count or os.cpu_count() or 1)
    elif hasattr(executor, "submit"):
        yield Hired(executor, count or os.cpu_count() or 1)
    elif executor is not None:
        kind = type(executor).__name__
        raise InputError(
            f"the executor must be one of concurrent.futures, not a {kind}; or use jobs"
        )
    elif count is not None and count > 1:
        with ProcessPool(count) as pool:
            yield Hired(pool, count)
    else:
        yield Hired(None, 1)
