"""That a loss is calibrated, or is not, as a Coq theorem."""

from contextlib import suppress

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.reading import Json
from ..bounds import zeros
from ..bounds.ceilings import upper
from ..bounds.covers import covers
from ..bounds.lower import from_floors
from ..errors import Shortfall, Unexportable
from ..moves.direction import Direction
from ..script import real
from ..steps import Proof
from .parts import Part, admissible_for, one_count


def _positive(size: int | str, largest: mpq) -> str:
    return f"forall eps, 0 < eps <= {largest} -> Rbar_lt 0 (delta_max {size} eps)"


def refuted_calibration(proof: Proof, failure: Json) -> list[Part]:
    eps = reading.rational(failure["eps"])
    size = failure["classes"]
    under = zeros.zero(proof, size, eps) or upper(proof, eps, ZERO, size).lemma
    allowed = proof.admissible(size)
    zero = f"apply (Rbar_le_antisym _ _ {under}), (delta_max_nonneg _ _ _ {allowed}), Rle_refl."
    clash = f"intros B. exact (Rbar_lt_not_le _ _ (B {real(eps)} ltac:(lra)) {under})."
    return [
        *admissible_for(proof, size),
        Part(f"delta_max {size} {real(eps)} = 0", [zero]),
        Part(f"~ ({_positive(size, proof.problem.target.largest_regret)})", [clash]),
    ]


def calibrated(proof: Proof) -> list[Part]:
    if any(proof.each("direction", "cover")):
        with suppress(Unexportable):
            return _calibrated_by_steps(proof)
    theorems = proof.theorems
    steps = [f"exact {theorems.calibrated()}."]
    claim = _positive(theorems.context.size, proof.problem.target.largest_regret)
    return [Part(*theorems.stated(claim, steps))]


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
