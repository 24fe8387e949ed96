"""The upper end of a best constant: no larger c has c * shape <= delta_max."""

from contextlib import suppress

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.claims.bound import read_bound
from ..._trusted.expansion.substitution import substitute
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ZERO
from ..._trusted.reading import Json
from ..bounds import zeros
from ..bounds.ceilings import upper
from ..calculus import shapes
from ..calculus.context import premises, text
from ..errors import Unexportable
from ..script import real
from ..steps import Proof
from ..theorems import ties
from ..theorems.form import entmax_order
from .parts import Part


def _value(shape: Formula, values: dict[str, mpq]) -> mpq:
    found = shapes.rational(shape, values)
    if found is None or found <= 0:
        raise Unexportable(
            "the upper end of a rate needs a shape that is rational at the worst eps"
        )
    return found


def _ceiling(proof: Proof, size: int, eps: mpq, stated: mpq) -> str:
    if size == 2 and (order := entmax_order(proof.problem.loss)):
        return ties.of_entmax(proof.theorems, order, eps, stated)
    zero = zeros.zero(proof, size, eps) if stated == ZERO else None
    try:
        return zero or upper(proof, eps, stated, size).lemma
    except Unexportable:
        with suppress(Unexportable):
            return ties.of_line(proof.theorems, size, eps, stated)
        if size == 2:
            with suppress(Unexportable):
                return ties.by_sign(proof.theorems, eps, stated)
        raise


def upper_end(proof: Proof, statement: Json) -> Part:
    """A family's claim is made at the values of the worst case, which is the stronger one."""
    problem = proof.problem
    worst = statement["worst"]
    shape = read_bound(statement["shape"], problem.leaves)
    top = reading.rational(statement["upper"])
    eps = reading.rational(worst["eps"])
    size = worst["classes"]
    if eps == 0 or tree.mentions(shape, "delta_binary"):
        raise Unexportable("an upper end from eps -> 0, or from delta_binary, has no Coq proof")
    values = {name: reading.rational(x) for name, x in worst.get("values", {}).items()}
    stated = top * _value(shape, values | {"eps": eps, "K": mpq(size)})
    if values:
        start, allowed, under = ties.of_member(proof.theorems, values, size, eps, stated)
    else:
        start = ""
        allowed = proof.admissible(size)
        under = _ceiling(proof, size, eps, stated)
    count = "K" if problem.classes == "all" else str(size)
    written = text(shape if count == "K" else substitute(shape, "K", mpq(size)))
    every = premises(problem.classes, ())
    holds = f"{every}forall eps, 0 < eps <= {problem.target.largest_regret} ->\n    "
    holds += f"Rbar_le (c * {written}) (delta_max {count} eps)"
    given = f"{size}%nat (two_or_more {size} eq_refl) " * bool(every)
    steps = [
        "intros B. " * bool(values) + f"split; [exact {allowed}|]. intros c C.",
        f"generalize (Rbar_le_trans _ _ _ (C {given}{real(eps)} ltac:(lra)) {under}).",
        f"change (number {size}) with {size}. " + ties.rewriting(values) + "cbv [Rbar_le]. lra.",
    ]
    return Part(f"({start}admissible {size} /\\ forall c, ({holds}) -> c <= {top})", steps)
