"""The theorem for each kind of statement."""

from collections.abc import Callable

from ..._trusted import reading
from ..._trusted.claims.bound import read_bound
from ..._trusted.formulas.tree import Formula
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..errors import Unexportable
from ..steps import Proof
from . import rates
from .calibration import calibrated, refuted_calibration
from .enclosures import at, delta_binary, enclosure
from .inequalities import RELATIONS, proved_bound, refuted_bound
from .parts import Part


def delta_max(proof: Proof, statement: Json) -> list[Part]:
    """An enclosure that says `positive` rests on a proof of calibration."""
    return enclosure(proof, statement) + (calibrated(proof) if "positive" in statement else [])


def claim(proof: Proof, statement: Json) -> list[Part]:
    name, verdict = statement["claim"], statement["verdict"]
    if verdict == "undecided":
        return proved_bound(proof, statement["instead"])
    if name in RELATIONS:
        return (proved_bound if verdict == "proved" else refuted_bound)(proof, statement)
    if verdict == "proved":
        return calibrated(proof)
    return refuted_calibration(proof, statement["failure"])


def _lower_claim(statement: Json) -> Json:
    """The claim with the bound that the theorem is about, if there is one."""
    if statement["kind"] != "rate" or reading.rational(statement["lower"]) == 0:
        return statement.get("instead", statement)
    if "instead" in statement:
        raise Unexportable("a rate with two bounds has no Coq proof")
    return {"bound": ["*", statement["lower"], statement["shape"]]}


def rate(proof: Proof, statement: Json) -> list[Part]:
    lower = {"eps": ["0", str(proof.problem.target.largest_regret)]} | _lower_claim(statement)
    parts = proved_bound(proof, lower) if "bound" in lower else []
    return parts + ([rates.upper_end(proof, statement)] if statement["upper"] else [])


def family(proof: Proof, statement: Json) -> list[Part]:
    if statement["kind"] == "rate":
        return rate(proof, statement)
    if statement["verdict"] != "proved":
        raise Unexportable(
            "a claim that is not proved for all values of its parameters has no Coq proof"
        )
    return claim(proof, statement)


def bound_of(statement: Json, problem: Problem) -> Formula | None:
    """The bound that the theorem is about."""
    stated = _lower_claim(statement).get("bound")
    return stated and read_bound(stated, problem.leaves)


KINDS: dict[str, Callable[[Proof, Json], list[Part]]] = {
    "delta_max": delta_max,
    "at": at,
    "delta_binary": delta_binary,
    "claim": claim,
    "rate": rate,
    "family": family,
}
