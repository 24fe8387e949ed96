"""Standard output and standard error, either of which may be closed, full or without a reader."""

import io
import os
import sys
from contextlib import suppress
from typing import TextIO


def prepare() -> None:
    """A closed stream gets a stand-in, or else the next file opened would take its number."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _write(text: str, stream: TextIO | None) -> None:
    if not text or stream is None or stream.closed:
        return
    try:
        print(text, file=stream, flush=True)
    except OSError:
        # Python would try again on its way out, and change the exit status.
        with suppress(OSError), open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise


def say(text: str) -> None:
    """Raises OSError if the text is lost, unless that is because its reader has left."""
    with suppress(BrokenPipeError):
        _write(text, sys.stdout)


def complain(text: str) -> None:
    with suppress(OSError):
        _write(text, sys.stderr)
