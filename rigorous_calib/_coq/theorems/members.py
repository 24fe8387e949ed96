"""An upper bound for one member of a family, from a tie between two classes on the simplex."""

import numpy as np
from gmpy2 import mpq

from ..._trusted.problem.problem import Parameter
from ..errors import Unexportable
from ..formulas import parameter
from ..script import real
from . import shapes
from .context import Context, ranges_text
from .form import admissible, separable
from .gain import Gain
from .lower import Theorems


def rewriting(values: dict[str, mpq]) -> str:
    """Tactics that put the values in."""
    return "".join(f"try replace {parameter(k)} with {real(x)} by lra. " for k, x in values.items())


def upper(
    theorems: Theorems, values: dict[str, mpq], size: int, eps: mpq, stated: mpq
) -> tuple[str, str, str]:
    """The premise that fixes the values, `admissible 2`, and delta_max 2 eps <= stated."""
    if size != 2:
        raise Unexportable("the upper end for a family has a Coq proof only at K = 2")
    problem = theorems.problem
    box = tuple(Parameter(name, x, x) for name, x in sorted(values.items()))
    # The lemmas hold on the whole ranges, and are used at the one point.
    whole = Context(theorems.script, 2, problem.parameters)
    form = separable(whole, problem, theorems.is_open)
    gain, point = Gain(form, admissible(form, problem.loss)), Context(theorems.script, 2, box)
    psi, phi = ([point.narrowed(x) for x in terms[:2]] for terms in (gain.psi, gain.phi))
    p = float(1 + eps) / 2, float(1 - eps) / 2

    def terms(order: int, u: float, sign: int) -> float:
        own = [
            w * shapes.value(psi[order], t) + shapes.value(phi[order], t)
            for w, t in zip(p, (1 - u, u), strict=True)
        ]
        return float(own[0] + sign * own[1])

    lo, hi = -2000.0, -1.0  # of the log to base 2 of the lesser coordinate
    for _ in range(80):
        middle = max(-1000, (lo + hi) / 2)
        lo, hi = (lo, middle) if terms(1, max(2**middle, 2**-50), -1) < 0 else (middle, hi)
    u = max(2**hi, 2**-50)
    slope = terms(1, u, -1)
    excess = terms(0, 0.5, 1) - terms(0, u, 1) + max(-slope * u, slope * (0.5 - u), slope * (1 - u))
    if not np.isfinite(excess) or excess > float(stated) - 1e-15:
        raise Unexportable("the Coq proof of the rule separable_witness misses this upper bound")
    inner = f"((fun B => {{}}) (ltac:(lra) : {ranges_text(problem.parameters)}))"
    given = f"{real(eps)} {real(mpq(u))} {real(stated)} {form.proof} {gain.allowed} {gain.curved}"
    proof = [
        f"apply {inner.format(f'two_class_ceiling {given}')}; [lra | |];",
        "cbv beta; unfold pair_risk;",
        rewriting(values).replace(". ", "; ") + "numeric 80%positive.",
    ]
    lemma = point.lemma("ceiling", f": Rbar_le (delta_max 2 {real(eps)}) {real(stated)}", proof)
    return f"{ranges_text(box)} -> ", inner.format(gain.allowed), lemma
