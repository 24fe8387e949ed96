"""Lines that lie under the excess risk of wrong scores, each on its range of eps."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..script import conjunction, real
from ..steps import Proof


class Line(NamedTuple):
    """offset + slope * eps, from lo to hi."""

    lo: mpq
    hi: mpq
    offset: mpq
    slope: mpq

    def text(self, eps: str) -> str:
        return f"{self.offset} + {real(self.slope)} * {eps}"


class Floor(ABC):
    """It holds from `start` on."""

    def __init__(self, proof: Proof, start: mpq, lines: Sequence[Line]) -> None:
        self.script = proof.script
        self.size = int(proof.problem.classes)
        self.start = start
        self.lines = lines

    @property
    def floor(self) -> str:
        """The name of a predicate of eps and an excess risk."""
        claims = (f"({x.lo} <= eps <= {x.hi} -> {x.text('eps')} <= excess)" for x in self.lines)
        return self.script.define("floor", f"(eps excess : R) := {conjunction(claims)}")

    @abstractmethod
    def steps(self) -> list[str]:
        """The proof of `covered`, once its first premise is E."""

    def covered(self) -> str:
        """The lemma that the predicate holds for all wrong scores."""
        size = self.size
        premises = f"distribution {size} p -> scores {size} s -> wrong {size} eps p s"
        claim = f"{premises} -> {self.floor} eps (risk {size} s p - least_risk {size} p)"
        statement = f"eps : 0 < eps /\\ {self.start} <= eps -> forall p s, {claim}"
        return self.script.lemma("covered", statement, ["intros E.", *self.steps()])
