"""A claimed bound on delta_max, proved or refuted, as a Coq theorem."""

from contextlib import suppress
from math import prod

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.claims.bound import read_bound
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.reading import Json
from ..bounds.binary import Binary
from ..bounds.ceilings import upper
from ..bounds.comparison import Comparison
from ..bounds.floors import Line
from ..bounds.lower import bounding_lemma, floor_at, floors, from_bounds, from_floors
from ..errors import Shortfall, Unexportable
from ..moves.direction import Direction
from ..script import real
from ..steps import Proof
from .parts import Part, admissible_for, one_count

RELATIONS = {"bound": "Rbar_le {1} {0}", "upper_bound": "Rbar_le {0} {1}", "equality": "{0} = {1}"}


def _counts(size: int, bound: Formula) -> list[int]:
    return [size] + [2] * tree.mentions(bound, "delta_binary")


def _range(lo: mpq, hi: mpq) -> str:
    return f"{lo} {'<=' if lo else '<'} eps <= {hi}"


def _holds(size: int | str, lo: mpq, hi: mpq) -> str:
    return f"forall eps, {_range(lo, hi)} -> Rbar_le (bound {size} eps) (delta_max {size} eps)"


def _bound_by_theorem(proof: Proof, claim: Json) -> list[Part]:
    bound = read_bound(claim["bound"], proof.problem.leaves)
    theorems = proof.theorems
    size = theorems.context.size
    lo, hi = reading.rationals(claim["eps"])
    steps = [f"intros eps E. apply {bounding_lemma(proof, bound)}. lra."]
    two = admissible_for(proof, 2) if tree.mentions(bound, "delta_binary") and size != "2" else []
    return [Part(*theorems.stated(_holds(size, lo, hi), steps)), *two]


def _bound_by_direction(proof: Proof, claim: Json) -> list[Part] | None:
    """For a bound that is written as a number times eps^2."""
    bound = read_bound(claim["bound"])
    size = one_count(proof)
    factors = tree.operands(bound) if tree.unpacked(bound)[0] == "*" else (bound,)
    weights = [x for x in factors if isinstance(x, mpq)]
    if [x for x in factors if not isinstance(x, mpq)] != [("^", "eps", 2)]:
        return None
    for step in proof.each("direction"):
        if 0 < prod(weights, start=ONE) <= (direction := Direction(proof, step)).constant:
            holds = f"({_holds(size, *reading.rationals(claim['eps']))})"
            steps = [
                "intros eps E.",
                f"refine (Rbar_le_trans _ _ _ _ ({direction.parabola()} eps ltac:(lra))).",
                "pose proof (pow2_ge_0 eps). cbv [bound Rbar_le]. lra.",
            ]
            return [*admissible_for(proof, size), Part(holds, steps)]
    return None


def proved_bound(proof: Proof, claim: Json) -> list[Part]:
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
    bound = read_bound(claim["bound"])
    lo, hi = reading.rationals(claim["eps"])
    size = one_count(proof)
    used = floors(proof)
    lines = [line for cover in used for line in cover.lines] + [Line(ZERO, hi, ZERO, ZERO)]
    cuts = sorted(
        {x for step in proof.each("compare") for x in reading.rationals(step.entries["cuts"])}
    )
    pieces = Comparison(proof.script, bound, size, Binary(proof)).under(lines, lo, hi, cuts)
    holds = f"({_holds(size, lo, hi)})"
    steps = ["intros eps E.", *from_floors(proof, used, "eps"), *pieces]
    return [*admissible_for(proof, *_counts(size, bound)), Part(holds, steps)]


def refuted_bound(proof: Proof, statement: Json) -> list[Part]:
    """delta_max is under the claimed bound at some eps, or else over it."""
    failure = statement["failure"]
    bound = read_bound(statement["bound"])
    is_over = "lower" in failure
    size = failure["classes"]
    keys = "eps", "lower" if is_over else "upper", "claimed"
    eps, stated, claimed = (reading.rational(failure[key]) for key in keys)
    value = f"(delta_max {size} {real(eps)})"
    at = f"bound {size} {real(eps)}"
    if is_over:
        ends = f"{real(stated)} {value}"
        apart = f"{at} <= {claimed} < {stated}"
        side = proof.script.lemma(
            "lower", f": Rbar_le {ends}", _floor_for(proof, eps, stated, size)
        )
    else:
        ends = f"{value} {real(stated)}"
        apart = f"{stated} < {claimed} <= {at}"
        side = upper(proof, eps, stated, size).lemma
    comparison = Comparison(proof.script, bound, size, Binary(proof))
    piece = comparison.on_piece(Line(eps, eps, claimed, ZERO), 1 if is_over else -1)
    if piece is None:
        raise Shortfall("the value of the claimed bound has no Coq proof")
    cited = f"pose proof ({piece} {real(eps)} ltac:(lra))."
    relation = RELATIONS[statement["claim"]].format(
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
