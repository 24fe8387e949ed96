"""From the bytes of a certificate to the statement that it proves."""

import json
import pkgutil
from dataclasses import dataclass
from importlib import import_module

from . import limits, reading
from .checker import statements
from .checker.facts import Knowledge
from .checker.steps import derive
from .errors import Rejected, require
from .formulas.text import show
from .intervals.arithmetic import using
from .paper.readings import reading_of
from .problem.problem import Problem
from .reading import Json

FORMAT = "rigorous-calib/1"
KINDS = sorted(module.name for module in pkgutil.iter_modules(statements.__path__))


@dataclass(frozen=True, repr=False)
class Checked:
    """A statement that the checker has proved. Its text comes from the checked fields alone."""

    statement: dict[str, Json]
    conclusion: str
    loss: str
    scores: str
    rules: tuple[str, ...]
    read_as: str | None = None  # how the loss is read, if not just as it is written

    @property
    def verdict(self) -> str:
        """Of a claim: "proved", "refuted" or "undecided". Any other statement is proved."""
        return self.statement.get("verdict", "proved")

    def __repr__(self) -> str:
        classes = self.statement["classes"]
        return (
            f"{self.conclusion}\n"
            f"  loss     L(s,y) = {self.loss}\n"
            f"  scores   {self.scores}\n"
            f"  classes  {'every K >= 2' if classes == 'all' else f'K = {classes}'}\n"
            f"  rules    {', '.join(self.rules)}"
        ) + (f"\n  read as  {self.read_as}" if self.read_as else "")


def _object(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    value = dict(pairs)
    require(len(value) == len(pairs), "an object repeats a key")
    return value


def _inexact(text: str) -> None:
    raise Rejected(f"{text[:40]} is not an integer; write other numbers as fractions in quotes")


def parse(data: bytes) -> dict[str, Json]:
    """The JSON object of a certificate, of which nothing is proved yet."""
    require(len(data) <= limits.FILE_BYTES, f"the file has over {limits.FILE_BYTES} bytes")
    too_deep = f"the file nests over {limits.JSON_DEPTH} deep"
    try:
        document = json.loads(
            data, object_pairs_hook=_object, parse_float=_inexact, parse_constant=_inexact
        )
    except RecursionError:
        raise Rejected(too_deep) from None
    except ValueError as error:
        raise Rejected(f"the file is not whole, valid JSON ({error})") from None
    require(type(document) is dict, "the file is not a JSON object")
    level = [document]
    for _ in range(limits.JSON_DEPTH):
        entries = (x for outer in level for x in (outer.values() if type(outer) is dict else outer))
        level = [x for x in entries if type(x) in (dict, list)]
    require(not level, too_deep)
    require(document.get("format") == FORMAT, f"the format is not {FORMAT}")
    reading.record(document, "format statement proof")
    require(len(reading.array(document["proof"])) > 0, "the proof is empty")
    return document


def problem_of(statement: Json) -> Problem:
    require(type(statement) is dict, "the statement is not an object")
    for key in ("kind", "loss", "scores", "classes"):
        require(key in statement, f"the statement has no '{key}'")
    reading.choice(statement["kind"], KINDS)
    return Problem.from_json(statement)


def conclude(statement: Json, known: Knowledge) -> Checked:
    problem = problem_of(statement)
    require(problem == known.problem, "the proof is about another problem")
    require(problem.has_room, "the sum leaves the scores no room")
    plain = {key: value for key, value in statement.items() if key != "read_as"}
    words = import_module(f"{statements.__name__}.{statement['kind']}").conclude(plain, known)
    read_as = reading_of(plain, known)
    if "read_as" in statement:
        fits = read_as is not None and statement["read_as"] == read_as
        require(fits, f"'read_as' is not the reading of this proof: {read_as or 'it has none'}")
    loss, scores = show(problem.loss), str(problem.scores)
    return Checked(statement, words, loss, scores, tuple(known.rules), read_as)


def examine(data: bytes, arithmetic: str = "arb") -> tuple[Checked, Knowledge]:
    """What the certificate proves, and all its facts. Whatever goes wrong is a rejection."""
    try:
        with using(arithmetic):
            document = parse(data)
            known = derive(problem_of(document["statement"]), document["proof"])
            return conclude(document["statement"], known), known
    except Rejected:
        raise
    except Exception as error:
        raise Rejected(f"checking stopped at {ascii(error)[:200]}") from error


def check(data: bytes, arithmetic: str = "arb") -> Checked:
    return examine(data, arithmetic)[0]
