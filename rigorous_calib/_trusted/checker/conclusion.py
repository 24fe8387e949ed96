"""From the facts to the statement."""

from importlib import import_module
from typing import NamedTuple

from .. import reading
from ..errors import require
from ..formulas import tree
from ..problem.problem import Problem
from ..reading import Json
from .facts import Facts
from .steps import STATEMENTS, in_scope


class Concluded(NamedTuple):
    """A statement that the checker has proved."""

    statement: dict[str, Json]
    conclusion: str
    rules: tuple[str, ...]
    read_as: str | None  # how the loss is read, if not just as it is written


def problem_of(statement: Json) -> Problem:
    require(type(statement) is dict, "the statement is not an object")
    for key in ("kind", "loss", "scores", "classes"):
        require(key in statement, f"the statement has no '{key}'")
    return Problem.from_json(statement)


def kind_of(statement: dict[str, Json]) -> str:
    """The file that concludes it. Some variants need other tiers, so they have their own files."""
    kinds = [x for x in STATEMENTS if x not in ("at", "condition", "family")]
    kind = reading.choice(statement["kind"], kinds)
    if "parameters" in statement:
        return "family"
    if kind == "claim" and statement.get("claim") in ("condition7", "condition8"):
        return "condition"
    return "at" if kind == "delta_max" and "at" in statement else kind


def conclude(statement: Json, known: Facts, rules: tuple[str, ...]) -> Concluded:
    problem = problem_of(statement)
    require(problem == known.problem.as_stated, "the proof is about another problem")
    require(problem.has_room, "the sum leaves the scores no room")
    kind = in_scope(STATEMENTS, kind_of(statement), problem)
    common = "read_as", *problem.setting
    plain = {key: value for key, value in statement.items() if key not in common}
    words = kind.conclude(plain, known)
    readings = kind.readings(plain, known) if hasattr(kind, "readings") else []
    if tree.mentions(problem.loss, "entry"):
        readings += import_module("..expansion.entries", __package__).readings(problem.loss)
    read_as = "; ".join(readings) or None
    if "read_as" in statement:
        fits = read_as is not None and statement["read_as"] == read_as
        require(fits, f"'read_as' is not the reading of this proof: {read_as or 'it has none'}")
    return Concluded(statement, words, rules, read_as)
