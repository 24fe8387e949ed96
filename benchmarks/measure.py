"""Runs one case in a process of its own, and prints Markdown tables."""

import gc
import multiprocessing
import os
import pkgutil
import resource
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import rigorous_calib as rc  # noqa: E402


class Measured(NamedTuple):
    value: Any
    seconds: float  # CPU time for search plus check, without imports
    megabytes: float  # the peak of the whole process


@cache
def _load() -> None:
    warnings.simplefilter("ignore")
    for module in pkgutil.walk_packages(rc.__path__, "rigorous_calib."):
        if "figure" not in module.name and not module.name.endswith("__main__"):
            import_module(module.name)
    rc.delta_max("llw(t^2 + t)", 2, "1/3", "1e-3")  # builds the parser
    gc.freeze()


def _run(call: Callable[..., Any], arguments: tuple[Any, ...]) -> Measured:
    start = time.process_time()
    value = call(*arguments)
    seconds = time.process_time() - start
    return Measured(value, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def measure(call: Callable[..., Any], *arguments: Any) -> Measured:
    _load()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_run, call, arguments).result()


def measure_afresh(call: Callable[..., Any], *arguments: Any) -> Measured:
    """In a new interpreter. A fork copies each page that it touches, which can cost 20 ms."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _load) as pool:
        return pool.submit(_run, call, arguments).result()


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
