"""Runs tests in forks of this process: to see which lines they reach, or against a mutant."""

import functools
import gc
import inspect
import os
import pickle
import pkgutil
import resource
import signal
import sys
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable
from importlib import import_module
from types import FrameType, FunctionType
from typing import Any, NamedTuple

import pytest
from _pytest.runner import runtestprotocol
from hypothesis import given
from hypothesis.strategies import integers

from rigorous_calib._trusted.work import METER, Meter

from .changes import TRUSTED, Function, Mutant, compiled, digest

ROOT = TRUSTED.parents[1]
BUILD = ROOT / "build/mutants"
# CPU seconds. A traced test is left out if it takes longer in all, or in the search.
SLOW, SEARCHING, TICK = 1.5, 0.25, 0.05
ENDLESS = 4  # a mutant that keeps one test busy for so long does not end
_CACHE = functools.cache
_FUNCTIONS: dict[tuple[str, str], list[FunctionType]] = defaultdict(list)


class Reach(NamedTuple):
    """Lines by the version of their function, and counted from its start."""

    seconds: float
    lines: dict[str, set[int]]
    raising: dict[str, set[int]]  # those that an exception went through


def shelved(function: Callable) -> Callable:
    """Stands for `functools.cache`, and keeps on disk the certificates that tests search for."""
    if not (
        isinstance(function, FunctionType) and str(ROOT / "tests") in inspect.getfile(function)
    ):
        return _CACHE(function)

    @_CACHE
    def stored(*arguments: Any, **options: Any) -> Any:
        file = BUILD / digest(function.__module__, function.__name__, arguments, options)
        if file.exists():
            return pickle.loads(file.read_bytes())
        tracer = sys.gettrace()
        if tracer is None:  # what a mutant finds is not kept
            return function(*arguments, **options)
        sys.settrace(None)
        timer = signal.setitimer(signal.ITIMER_PROF, 0)
        try:
            value = function(*arguments, **options)
        finally:
            signal.setitimer(signal.ITIMER_PROF, *timer)
            sys.settrace(tracer)
        if isinstance(value, bytes | str | list | dict):
            file.write_bytes(pickle.dumps(value))
        return value

    return stored


def prepare() -> None:
    """Load all that the forks share, and empty the caches, which could hide a mutant."""
    for module in pkgutil.walk_packages([str(TRUSTED.parent)], "rigorous_calib."):
        if module.name.split(".")[1] in ("_trusted", "_search", "_format", "_language"):
            import_module(module.name)
    import_module("rigorous_calib._language").read_loss("softmax")
    given(integers())(lambda _: None)()  # the first use takes a second
    gc.unfreeze()  # frozen objects are not listed
    for value in gc.get_objects():
        if isinstance(value, FunctionType):
            _FUNCTIONS[value.__code__.co_filename, value.__code__.co_qualname].append(value)
        elif type(value) is type(_CACHE(id)) and "._language." not in value.__module__:
            value.cache_clear()
    METER.set(Meter(METER.get().most))
    gc.freeze()


def _forked(work: Callable[[], Any]) -> Any:
    """What the work returns in a fork, or None if the fork ends first."""
    source, sink = os.pipe()
    if not (child := os.fork()):
        try:
            resource.setrlimit(resource.RLIMIT_AS, (2**32, 2**32))
            with open(sink, "wb") as pipe:
                pickle.dump(work(), pipe)
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(sink)
    with open(source, "rb") as pipe:
        answer = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(answer) if answer else None


def _passes(item: pytest.Item) -> bool:
    return not any(report.failed for report in runtestprotocol(item, log=False))


def passes(item: pytest.Item) -> bool:
    return bool(_forked(lambda: _passes(item)))


def reach(item: pytest.Item, at: dict[str, dict[int, Function]]) -> Reach | None:
    """None for a test that is slow or fails. `at` has the function of each file and line."""
    lines, raising = defaultdict(set), defaultdict(set)
    seconds = searching = 0.0

    def tick(_: int, frame: FrameType) -> None:
        nonlocal seconds, searching
        seconds += TICK
        if any("/_search/" in x.f_code.co_filename for x, _ in traceback.walk_stack(frame)):
            searching += TICK
        if seconds > SLOW or searching > SEARCHING:
            os._exit(0)

    def tracer(file: str) -> Callable:
        reached = lines[file].add

        def trace(frame: FrameType, event: str, _: Any) -> Callable:
            reached(frame.f_lineno)
            if event == "exception":
                raising[file].add(frame.f_lineno)
            return trace

        return trace

    def by_function(found: dict[str, set[int]]) -> dict[str, set[int]]:
        result = defaultdict(set)
        for file, numbers in found.items():
            for number in numbers & at[file].keys():
                function = at[file][number]
                result[function.version].add(number - function.lines.start)
        return dict(result)

    def work() -> Reach | None:
        tracers = {file: tracer(file) for file in at}
        signal.signal(signal.SIGPROF, tick)
        signal.setitimer(signal.ITIMER_PROF, TICK, TICK)
        start = time.process_time()
        sys.settrace(lambda frame, _, __: tracers.get(frame.f_code.co_filename))
        passed = _passes(item)
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_PROF, 0)
        if not passed:
            print(f"{item.nodeid} fails already", flush=True)
            return None
        spent = min(time.process_time() - start, seconds + TICK)  # less what was shelved
        return Reach(spent, by_function(lines), by_function(raising))

    return _forked(work)


def killer(mutant: Mutant, items: Iterable[pytest.Item], share: float) -> str:
    """The first test to fail, 'endless', or '' if none fails within the share of CPU seconds."""

    def work() -> str:
        for code in codes:  # a decorator has made its inner functions already
            for function in _FUNCTIONS[code.co_filename, code.co_qualname]:
                function.__code__ = code
        for item in items:
            signal.setitimer(signal.ITIMER_PROF, ENDLESS)
            if not _passes(item):
                return item.nodeid
            if time.process_time() > share:
                break
        return ""

    codes = compiled(mutant)
    if (str(mutant.function.file), mutant.function.name) not in _FUNCTIONS:
        raise LookupError(f"{mutant.function.place} is not loaded")
    found = _forked(work)
    return "endless" if found is None else found
