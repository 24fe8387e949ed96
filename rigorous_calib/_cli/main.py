"""Runs one command, prints its outcome and gives the exit status."""

import json
import os
import sys
import traceback
import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from .._api.executors import read_jobs
from .._api.interrupts import sigterm_as_ctrl_c
from .._api.processes import (
    CHECKER,
    SEARCH,
    ProcessPool,
    load,
    spare_the_collector,
    use_one_blas_thread,
)
from .._trusted.errors import InputError
from . import arguments, streams
from .outcome import BAD_INPUT, INTERNAL, INTERRUPTED, OK, UNDECIDED, Outcome

_OWN_FILES = ("explain", "export", "losses", "regenerate", "verify")
_WORKERS_NEED = {"verify": [CHECKER], "searches": [CHECKER, SEARCH]}


@contextmanager
def _head_start(given: Namespace, modules: list[str] | None) -> Iterator[ProcessPool | None]:
    """The workers of --jobs load their code on spare cores, while this process loads its own."""
    if modules is None or given.scheduler is not None or (jobs := read_jobs(given.jobs) or 1) == 1:
        yield None
        return
    with ProcessPool(jobs) as pool:
        for _ in range(min(jobs, (os.cpu_count() or 1) - 1)):
            pool.submit(load, *modules)
        yield pool


def _run(given: Namespace) -> Outcome:
    """Each command imports only what it needs. In particular, `verify` loads no search code."""
    if given.version:
        from importlib.metadata import version

        number = version("rigorous-calib")
        return Outcome(OK, {"version": number}, f"rigorous-calib {number}")
    module = given.command if given.command in _OWN_FILES else "searches"
    with _head_start(given, _WORKERS_NEED.get(module)) as given.executor:
        return import_module(f"{__package__}.{module}").run(given)


def _run_with_allowance(given: Namespace) -> Outcome:
    if "allow_work" not in given:
        return _run(given)
    from .._format.allowance import allow_work

    with allow_work(given.allow_work):
        return _run(given)


def _failure(status: int, message: str) -> Outcome:
    return Outcome(status, {"error": message}, complaint=f"error: {message}")


def _outcome(words: Sequence[str]) -> Outcome:
    try:
        with sigterm_as_ctrl_c(), warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda text, *_: streams.complain(f"warning: {text}")
            return _run_with_allowance(arguments.parse(words))
    except InputError as error:
        return _failure(BAD_INPUT, str(error))
    except TimeoutError as error:
        return _failure(UNDECIDED, str(error))
    except KeyboardInterrupt:
        return _failure(INTERRUPTED, "interrupted")
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}, line {place.lineno}"
        return _failure(INTERNAL, f"internal error, so nothing is certified: {error!r} ({where})")


def _deliver(outcome: Outcome, as_json: bool) -> int:
    """Print the outcome. An answer that was lost must not pass for any verdict."""
    try:
        streams.say(json.dumps(outcome.data, indent=2) if as_json else outcome.text)
    except OSError as error:
        streams.complain(f"error: cannot write to standard output: {error.strerror}")
        outcome = outcome._replace(status=BAD_INPUT)
    streams.complain(outcome.complaint)
    return outcome.status


def main(words: Sequence[str] | None = None) -> int:
    use_one_blas_thread()
    spare_the_collector()
    streams.prepare()
    words = sys.argv[1:] if words is None else words
    try:
        return _deliver(_outcome(words), "--json" in words)
    except arguments.Help as text:
        return _deliver(Outcome(OK, {}, str(text)), as_json=False)
    except KeyboardInterrupt:  # while printing
        return INTERRUPTED
