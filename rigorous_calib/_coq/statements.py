"""Claims as Coq theorems, and the theorem for each kind of statement."""

from collections.abc import Callable
from contextlib import suppress
from math import prod

from gmpy2 import mpq

from .._trusted import reading
from .._trusted.claims.bound import read_bound
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ONE, ZERO
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from . import rates, zeros
from .binary import Binary
from .ceilings import upper
from .comparison import Comparison
from .covers import covers
from .enclosures import at, delta_binary, enclosure
from .errors import Shortfall, Unexportable
from .floors import Line
from .lower_bounds import bounding_lemma, floor_at, floors, from_bounds, from_floors
from .moves.direction import Direction
from .parts import Part, admissible_for, one_count
from .script import real
from .steps import Proof

_RELATIONS = {"bound": "Rbar_le {1} {0}", "upper_bound": "Rbar_le {0} {1}", "equality": "{0} = {1}"}


def delta_max(proof: Proof, statement: Json) -> list[Part]:
    """An enclosure that says `positive` rests on a proof of calibration."""
    return enclosure(proof, statement) + (_calibrated(proof) if "positive" in statement else [])


def _counts(size: int, bound: Formula) -> list[int]:
    return [size] + [2] * tree.mentions(bound, "delta_binary")


def _range(lo: mpq, hi: mpq) -> str:
    return f"{lo} {'<=' if lo else '<'} eps <= {hi}"


def _bound_by_theorem(proof: Proof, claim: Json) -> list[Part]:
    bound, theorems = read_bound(claim["bound"], proof.problem.leaves), proof.theorems
    size, (lo, hi) = theorems.context.size, reading.rationals(claim["eps"])
    holds = f"forall eps, {_range(lo, hi)} -> Rbar_le (bound {size} eps) (delta_max {size} eps)"
    steps = [f"intros eps E. apply {bounding_lemma(proof, bound)}. lra."]
    two = admissible_for(proof, 2) if tree.mentions(bound, "delta_binary") and size != "2" else []
    return [Part(*theorems.stated(holds, steps)), *two]


def _bound_by_direction(proof: Proof, claim: Json) -> list[Part] | None:
    """For a bound that is written as a number times eps^2."""
    bound, size = read_bound(claim["bound"]), one_count(proof)
    factors = tree.operands(bound) if tree.unpacked(bound)[0] == "*" else (bound,)
    weights = [x for x in factors if isinstance(x, mpq)]
    if [x for x in factors if not isinstance(x, mpq)] != [("^", "eps", 2)]:
        return None
    for step in proof.each("direction"):
        if 0 < prod(weights, start=ONE) <= (direction := Direction(proof, step)).constant:
            within = _range(*reading.rationals(claim["eps"]))
            holds = f"(forall eps, {within} -> Rbar_le (bound {size} eps) (delta_max {size} eps))"
            steps = [
                "intros eps E.",
                f"refine (Rbar_le_trans _ _ _ _ ({direction.parabola()} eps ltac:(lra))).",
                "pose proof (pow2_ge_0 eps). cbv [bound Rbar_le]. lra.",
            ]
            return [*admissible_for(proof, size), Part(holds, steps)]
    return None


def _proved_bound(proof: Proof, claim: Json) -> list[Part]:
    if any(proof.each("direction")) and (parts := _bound_by_direction(proof, claim)):
        return parts
    if proof.problem.classes == "all" or not floors(proof):
        return _bound_by_theorem(proof, claim)
    try:
        return _bound_by_floors(proof, claim)
    except Shortfall:
        with suppress(Unexportable):
            return _bound_by_theorem(proof, claim)
        raise


def _bound_by_floors(proof: Proof, claim: Json) -> list[Part]:
    bound, (lo, hi), size = (
        read_bound(claim["bound"]),
        reading.rationals(claim["eps"]),
        one_count(proof),
    )
    used = floors(proof)
    lines = [line for cover in used for line in cover.lines] + [Line(ZERO, hi, ZERO, ZERO)]
    cuts = sorted(
        {x for step in proof.each("compare") for x in reading.rationals(step.entries["cuts"])}
    )
    pieces = Comparison(proof.script, bound, size, Binary(proof)).under(lines, lo, hi, cuts)
    holds = f"(forall eps, {_range(lo, hi)} -> Rbar_le (bound {size} eps) (delta_max {size} eps))"
    steps = ["intros eps E.", *from_floors(proof, used, "eps"), *pieces]
    return [*admissible_for(proof, *_counts(size, bound)), Part(holds, steps)]


def _refuted_bound(proof: Proof, statement: Json) -> list[Part]:
    """delta_max is under the claimed bound at some eps, or else over it."""
    failure, bound = statement["failure"], read_bound(statement["bound"])
    is_over, size = "lower" in failure, failure["classes"]
    keys = "eps", "lower" if is_over else "upper", "claimed"
    eps, stated, claimed = (reading.rational(failure[key]) for key in keys)
    value, at = f"(delta_max {size} {real(eps)})", f"bound {size} {real(eps)}"
    if is_over:
        ends, apart = f"{real(stated)} {value}", f"{at} <= {claimed} < {stated}"
        side = proof.script.lemma(
            "lower", f": Rbar_le {ends}", _floor_for(proof, eps, stated, size)
        )
    else:
        ends, apart = f"{value} {real(stated)}", f"{stated} < {claimed} <= {at}"
        side = upper(proof, eps, stated, size).lemma
    comparison = Comparison(proof.script, bound, size, Binary(proof))
    piece = comparison.on_piece(Line(eps, eps, claimed, ZERO), 1 if is_over else -1)
    if piece is None:
        raise Shortfall("the value of the claimed bound has no Coq proof")
    cited = f"pose proof ({piece} {real(eps)} ltac:(lra))."
    relation = _RELATIONS[statement["claim"]].format(
        f"(delta_max {size} eps)", f"(bound {size} eps)"
    )
    holds = f"forall eps, {_range(*reading.rationals(statement['eps']))} -> {relation}"
    clash = [
        f"intros B. specialize (B {real(eps)} ltac:(lra)). {cited} generalize B {side}.",
        f"destruct {value}; try easy; cbv [Rbar_le]; try (intros E; injection E); lra.",
    ]
    return [
        *admissible_for(proof, *_counts(size, bound)),
        Part(f"Rbar_le {ends}", [f"exact {side}."]),
        Part(apart, [cited, "lra."]),
        Part(f"~ ({holds})", clash),
    ]


def _floor_for(proof: Proof, eps: mpq, stated: mpq, size: int) -> list[str]:
    """At one class count of the problem."""
    if proof.problem.classes != "all":
        return floor_at(proof, eps, stated)
    start = f"pose (K := {size}%nat). pose proof (two_or_more K eq_refl) as N. fold K."
    return [start, *from_bounds(proof, eps, stated, None)]


def _positive(size: int | str, largest: mpq) -> str:
    return f"forall eps, 0 < eps <= {largest} -> Rbar_lt 0 (delta_max {size} eps)"


def _refuted_calibration(proof: Proof, failure: Json) -> list[Part]:
    eps, size = reading.rational(failure["eps"]), failure["classes"]
    under = zeros.zero(proof, size, eps) or upper(proof, eps, ZERO, size).lemma
    allowed = proof.admissible(size)
    zero = f"apply (Rbar_le_antisym _ _ {under}), (delta_max_nonneg _ _ _ {allowed}), Rle_refl."
    clash = f"intros B. exact (Rbar_lt_not_le _ _ (B {real(eps)} ltac:(lra)) {under})."
    return [
        *admissible_for(proof, size),
        Part(f"delta_max {size} {real(eps)} = 0", [zero]),
        Part(f"~ ({_positive(size, proof.problem.target.largest_regret)})", [clash]),
    ]


def _calibrated(proof: Proof) -> list[Part]:
    if any(proof.each("direction", "cover")):
        with suppress(Unexportable):
            return _calibrated_by_steps(proof)
    theorems = proof.theorems
    steps = [f"exact {theorems.calibrated()}."]
    return [Part(*theorems.stated(_positive(theorems.context.size, ONE), steps))]


def _calibrated_by_steps(proof: Proof) -> list[Part]:
    """A floor that rises from 0 is over a line through 0, up to where that is cut off."""
    size = one_count(proof)
    claim = f"({_positive(size, proof.problem.target.largest_regret)})"
    for step in proof.each("direction"):
        lemma = Direction(proof, step).calibrated()
        return [*admissible_for(proof, size), Part(claim, [f"intros eps E. apply {lemma}, E."])]
    for cover in covers(proof):
        first = cover.lines[0]
        slope = first.slope if first.offset == 0 else first.offset / max(first.hi, ONE)
        if first.lo == 0 and first.offset >= 0 and slope > 0:
            low = f"{real(slope)} * Rmin eps {real(first.hi)}"
            steps = [
                f"intros eps E. apply Rbar_lt_le_trans with (Finite ({low})).",
                "{ cbv [Rbar_lt]. apply Rmin_case; lra. }",
                *from_floors(proof, [cover], "eps"),
                f"pose proof (Rmin_l eps {real(first.hi)}). "
                f"pose proof (Rmin_r eps {real(first.hi)}). lra.",
            ]
            return [*admissible_for(proof, size), Part(claim, steps)]
    raise Shortfall("the Coq proof of the rule cover does not stay over 0")


def claim(proof: Proof, statement: Json) -> list[Part]:
    name, verdict = statement["claim"], statement["verdict"]
    if verdict == "undecided":
        return _proved_bound(proof, statement["instead"])
    if name in _RELATIONS:
        return (_proved_bound if verdict == "proved" else _refuted_bound)(proof, statement)
    return (
        _calibrated(proof)
        if verdict == "proved"
        else _refuted_calibration(proof, statement["failure"])
    )


def _lower_claim(statement: Json) -> Json:
    """The claim with the bound that the theorem is about, if there is one."""
    if statement["kind"] != "rate" or reading.rational(statement["lower"]) == 0:
        return statement.get("instead", statement)
    if "instead" in statement:
        raise Unexportable("a rate with two bounds has no Coq proof")
    return {"bound": ["*", statement["lower"], statement["shape"]]}


def rate(proof: Proof, statement: Json) -> list[Part]:
    lower = {"eps": ["0", str(proof.problem.target.largest_regret)]} | _lower_claim(statement)
    parts = _proved_bound(proof, lower) if "bound" in lower else []
    return parts + ([Part(*rates.upper_end(proof, statement))] if statement["upper"] else [])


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
