"""From the facts to the statement, and its words."""

from dataclasses import dataclass
from importlib import import_module

from .. import reading
from ..errors import require
from ..formulas import tree
from ..formulas.text import show
from ..problem.problem import Problem
from ..reading import Json
from .facts import Facts
from .steps import STATEMENTS, in_scope

TRUSTING = "the workers of the cluster or executor, which were trusted to check parts of the proof"


@dataclass(frozen=True, repr=False)
class Checked:
    """A statement that the checker has proved. Its text comes from the checked fields alone."""

    statement: dict[str, Json]
    conclusion: str
    loss: str
    scores: str
    rules: tuple[str, ...]
    read_as: str | None = None  # how the loss is read, if not just as it is written
    tiers: tuple[str, ...] = ()  # the parts of the checker that it rests on
    trusted_workers: bool = False  # whether a cluster or an executor checked some of it

    @property
    def verdict(self) -> str:
        """Of a claim: "proved", "refuted" or "undecided". Any other statement is proved."""
        return self.statement.get("verdict", "proved")

    def __repr__(self) -> str:
        classes = self.statement["classes"]
        rows = {
            "loss": f"L(s,y) = {self.loss}",
            "scores": self.scores,
            "classes": "every K >= 2" if classes == "all" else f"K = {classes}",
            **problem_of(self.statement).setting,
            "rules": ", ".join(self.rules),
            "read as": self.read_as,
            "trusts": self.trusted_workers and TRUSTING,
        }
        return "\n".join([self.conclusion, *(f"  {key:8} {x}" for key, x in rows.items() if x)])


def problem_of(statement: Json) -> Problem:
    require(type(statement) is dict, "the statement is not an object")
    for key in ("kind", "loss", "scores", "classes"):
        require(key in statement, f"the statement has no '{key}'")
    return Problem.from_json(statement)


def kind_of(statement: dict[str, Json]) -> str:
    """The file that concludes it. Some variants need other tiers, so they have their own files."""
    kind = reading.choice(
        statement["kind"], [x for x in STATEMENTS if x not in ("at", "condition", "family")]
    )
    if "parameters" in statement:
        return "family"
    if kind == "claim" and statement.get("claim") in ("condition7", "condition8"):
        return "condition"
    return "at" if kind == "delta_max" and "at" in statement else kind


def conclude(statement: Json, known: Facts, rules: tuple[str, ...]) -> Checked:
    problem = problem_of(statement)
    require(problem == known.problem.as_stated, "the proof is about another problem")
    require(problem.has_room, "the sum leaves the scores no room")
    kind = in_scope(STATEMENTS, kind_of(statement), problem)
    plain = {
        key: value for key, value in statement.items() if key not in ("read_as", *problem.setting)
    }
    words = kind.conclude(plain, known)
    readings = kind.readings(plain, known) if hasattr(kind, "readings") else []
    if tree.mentions(problem.loss, "entry"):
        readings += import_module("..expansion.entries", __package__).readings(problem.loss)
    read_as = "; ".join(readings) or None
    if "read_as" in statement:
        fits = read_as is not None and statement["read_as"] == read_as
        require(fits, f"'read_as' is not the reading of this proof: {read_as or 'it has none'}")
    return Checked(statement, words, show(problem.loss), str(problem.scores), rules, read_as)
