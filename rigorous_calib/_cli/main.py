"""Runs one command, prints its outcome and gives the exit status."""

import gc
import io
import json
import os
import sys
import traceback
import warnings
from argparse import Namespace
from collections.abc import Sequence

from .._trusted.errors import InputError
from . import arguments
from .outcome import BAD_INPUT, INTERNAL, INTERRUPTED, OK, Outcome


def _run(given: Namespace) -> Outcome:
    """Each command imports only what it needs. In particular, `verify` loads no search code."""
    if given.version:
        from importlib.metadata import version

        number = version("rigorous-calib")
        return Outcome(OK, {"version": number}, f"rigorous-calib {number}")
    if given.command == "verify":
        from .verify import verify

        return verify(given)
    from .commands import run

    return run(given)


def _failure(status: int, message: str) -> Outcome:
    return Outcome(status, {"error": message}, complaint=f"error: {message}")


def _outcome(words: Sequence[str]) -> Outcome:
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda text, *_: print(f"warning: {text}", file=sys.stderr)
            return _run(arguments.parse(words))
    except InputError as error:
        return _failure(BAD_INPUT, str(error))
    except KeyboardInterrupt:
        return _failure(INTERRUPTED, "interrupted")
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}, line {place.lineno}"
        return _failure(INTERNAL, f"internal error, so nothing is certified: {error!r} ({where})")


def main(words: Sequence[str] | None = None) -> int:
    gc.set_threshold(100_000)  # proofs are millions of objects, with hardly a cycle
    words = sys.argv[1:] if words is None else words
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    outcome = _outcome(words)
    text = json.dumps(outcome.data, indent=2) if "--json" in words else outcome.text
    try:
        if text:
            print(text, flush=True)
    except BrokenPipeError:
        # The reader has left. Python would complain again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if outcome.complaint:
        print(outcome.complaint, file=sys.stderr)
    return outcome.status
