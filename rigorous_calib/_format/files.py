"""Has the checker examine a file of any released format."""

from collections.abc import Iterator
from dataclasses import replace

from .._trusted.checker import certificate
from .._trusted.checker.checker import Checker
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.words.checked import Checked
from .allowance import reading_file, spare
from .tiers import with_tiers

FORMAT_1 = "rigorous-calib/1"


def examine(data: bytes, arithmetic: str = "arb") -> tuple[Checked, Checker]:
    """What the file proves, by the rules that it names, and the checker that took its steps."""
    named: list[Json] = []

    def upgraded(problem: Problem, steps: list[Json]) -> Iterator[Json]:
        from . import format1  # a newer file loads only the tiers that it uses

        yield from format1.upgraded(problem, steps)
        named.extend(dict.fromkeys(step["rule"] for step in steps))

    with reading_file(size := len(data)):
        checked, checker = certificate.examine(data, arithmetic, {FORMAT_1: upgraded}, spare(size))
    return replace(with_tiers(checked), rules=tuple(named) or checked.rules), checker
