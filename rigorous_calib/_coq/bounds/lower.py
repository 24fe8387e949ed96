"""Tactics that bound delta_max from below, by floors or by a theorem."""

from collections.abc import Sequence
from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ZERO
from ..errors import Shortfall, Unexportable
from ..formulas import Printer
from ..moves.shift import Shift
from ..script import real
from ..statements.parts import one_count
from ..steps import Proof
from . import pairwise
from .binary import Binary
from .comparison import Comparison
from .covers import covers
from .floors import Floor, Line


def floors(proof: Proof) -> list[Floor]:
    return [*(Shift(proof, step) for step in proof.each("shift")), *covers(proof)]


def from_floors(proof: Proof, used: Sequence[Floor], eps: str) -> list[str]:
    """Lines that leave a goal about one excess risk, with each floor as a hypothesis."""
    steps = ["apply le_delta_max. intros p s D S W."]
    steps.append(f"pose proof (least_risk_le _ _ _ {proof.admissible(one_count(proof))} D S).")
    for i, cover in enumerate(used):
        claim = (
            f"{cover.start} <= {eps} "
            f"-> {cover.floor} {eps} (risk {cover.size} s p - least_risk {cover.size} p)"
        )
        steps.append(f"assert (C{i} : {claim}) by (intro; apply {cover.covered()}; trivial; lra).")
        steps.append(f"unfold {cover.floor} in C{i}.")
    return steps


def bounding_lemma(proof: Proof, bound: Formula) -> str:
    """The lemma that the formula is under delta_max on (0, 1]."""
    with suppress(Unexportable):
        return pairwise.bounded(proof, bound)
    return proof.theorems.bounded(bound)


def from_bounds(proof: Proof, eps: mpq, stated: mpq, reason: Unexportable | None) -> list[str]:
    """By a theorem for one of the formulas that the steps put under delta_max."""
    classes = proof.problem.classes
    for bound, _ in proof.steps[-1].after.bounds:
        if isinstance(bound, mpq) or (classes == "all" and tree.mentions(bound, "K")):
            continue
        name = proof.script.define("lower", f"(K : nat) (eps : R) := {Printer('K').text(bound)}")
        comparison = Comparison(
            proof.script, bound, 2 if classes == "all" else classes, Binary(proof), name
        )
        try:
            lemma = bounding_lemma(proof, bound)
            if over := comparison.on_piece(Line(eps, eps, stated, ZERO), -1):
                return [
                    f"refine (Rbar_le_trans _ _ _ _ ({lemma} {real(eps)} ltac:(lra))).",
                    f"apply Rle_trans with (2 := {over} {real(eps)} ltac:(lra)). lra.",
                ]
            reason = Shortfall("the value of a lower bound has no Coq proof")
        except Unexportable as failure:
            reason = reason or failure
    raise reason or Unexportable("no step with a Coq proof gives the lower bound")


def floor_at(proof: Proof, eps: mpq, stated: mpq) -> list[str]:
    if stated <= 0:
        return [f"apply (delta_max_nonneg _ _ _ {proof.admissible(one_count(proof))}). lra."]
    for cover in (found := floors(proof)):
        if any(x.lo <= eps <= x.hi and x.offset + x.slope * eps >= stated for x in cover.lines):
            return [*from_floors(proof, [cover], real(eps)), "lra."]
    reason = Shortfall("the Coq proof of the rule cover misses this lower bound")
    return from_bounds(proof, eps, stated, reason if found else None)
