"""What a command hands back to be printed."""

from typing import Any, NamedTuple

OK, FAILED, BAD_INPUT, UNDECIDED, INTERNAL, INTERRUPTED = 0, 1, 2, 3, 70, 130


class Outcome(NamedTuple):
    status: int
    data: dict[str, Any]  # for --json
    text: str = ""  # for standard output otherwise
    complaint: str = ""  # for standard error
