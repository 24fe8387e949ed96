"""Has the checker take a certificate's steps, and keeps what each one added."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from .._format.files import examine
from .._trusted.checker.facts import Fact, Facts
from .._trusted.checker.steps import after
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.words.checked import Checked


@dataclass(frozen=True)
class Step:
    data: dict[str, Json]
    known: Facts  # before the step
    added: tuple[Fact, ...]
    statement: dict[str, Json]  # what the whole proof is for

    def __getitem__(self, key: str) -> Json:
        return self.data[key]

    def __contains__(self, key: str) -> bool:
        return key in self.data

    @property
    def rule(self) -> str:
        return self.data["rule"]

    @property
    def problem(self) -> Problem:
        return self.known.problem


class Proof(NamedTuple):
    statement: dict[str, Json]
    steps: list[Step]
    known: Facts  # after the last step


def replayed(problem: Problem, entries: Iterable[Json], statement: dict[str, Json]) -> Proof:
    known = Facts(problem)
    steps = list[Step]()
    for data in entries:
        later = after(known, data)
        old = set(map(id, known.facts))
        added = tuple(fact for fact in later.facts if id(fact) not in old)
        if data["rule"] == "refine":  # its cover takes the place of the last one
            last = max(n for n, x in enumerate(steps) if x.rule in ("cover", "refine"))
            del steps[last]
        steps.append(Step(data, known, added, statement))
        known = later
    return Proof(statement, steps, known)


def checked_proof(data: bytes) -> tuple[Checked, Proof]:
    """Raises Rejected unless the file proves its statement. Format 1 is upgraded."""
    checked, checker = examine(data)
    entries = map(json.loads, checker.steps)
    return checked, replayed(checker.facts.problem.as_stated, entries, checked.statement)
