"""From the bytes of a certificate to the statement that it proves."""

from collections.abc import Callable, Iterable, Mapping

from .. import limits, reading
from ..errors import require
from ..intervals.arithmetic import using
from ..problem.problem import Problem
from ..reading import Json
from .checker import FORMAT, Checker, compact, rejecting
from .conclusion import Concluded, problem_of

# Turns the steps of an earlier format into today's. It needs no trust, as each one is checked.
Upgrader = Callable[[Problem, list[Json]], Iterable[Json]]


def parse(data: bytes, formats: list[str]) -> dict[str, Json]:
    """The JSON object of a certificate, of which nothing is proved yet."""
    require(len(data) <= limits.FILE_BYTES, f"the file has over {limits.FILE_BYTES} bytes")
    document = reading.parse(data)
    require(type(document) is dict, "the file is not a JSON object")
    level = [document]
    for _ in range(limits.JSON_DEPTH):
        entries = (x for outer in level for x in (outer.values() if type(outer) is dict else outer))
        level = [x for x in entries if type(x) in (dict, list)]
    require(not level, f"the file nests over {limits.JSON_DEPTH} deep")
    require(document.get("format") in formats, f"the format is not {' or '.join(formats)}")
    reading.record(document, "format statement proof")
    require(len(reading.array(document["proof"])) > 0, "the proof is empty")
    return document


def examine(
    data: bytes, arithmetic: str, upgraders: Mapping[str, Upgrader], spare: int = 0
) -> tuple[Concluded, Checker]:
    """What the certificate proves, and the checker that has taken its steps."""
    with rejecting(), using(arithmetic):
        document = parse(data, [FORMAT, *upgraders])
        problem, steps = problem_of(document["statement"]), document["proof"]
        if document["format"] != FORMAT:
            steps = upgraders[document["format"]](problem, steps)
        checker = Checker(problem, spare)
        for step in steps:
            checker = checker.after(compact(step))
        return checker.conclude(document["statement"]), checker
