"""The conjuncts of a theorem, each with its proof."""

from typing import NamedTuple

from ..errors import Unexportable
from ..steps import Proof


class Part(NamedTuple):
    """One conjunct of a theorem."""

    claim: str
    proof: list[str]


def admissible_for(proof: Proof, *counts: int) -> list[Part]:
    return [
        Part(f"admissible {n}", [f"exact {proof.admissible(n)}."]) for n in dict.fromkeys(counts)
    ]


def one_count(proof: Proof) -> int:
    if proof.problem.classes == "all":
        raise Unexportable("a lower bound for every K has no Coq proof by these rules")
    return proof.problem.classes
