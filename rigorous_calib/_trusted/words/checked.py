"""A proved statement, with its problem in words."""

from dataclasses import dataclass

from ..checker.conclusion import Concluded, problem_of
from ..reading import Json
from .formulas import show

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


def described(concluded: Concluded) -> Checked:
    statement, conclusion, rules, read_as = concluded
    problem = problem_of(statement)
    return Checked(statement, conclusion, show(problem.loss), str(problem.scores), rules, read_as)
