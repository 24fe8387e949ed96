"""Upper bounds from a tie, where no witness of the certificate has a Coq proof."""

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import HALF, ONE
from ..._trusted.problem.problem import Parameter
from ..calculus import shapes
from ..calculus.context import Context, ranges_text
from ..calculus.shapes import at, minus, plus, times
from ..errors import Unexportable
from ..formulas import parameter
from ..script import real
from .choice import Theorems
from .form import admissible, as_power, separable
from .gain import Gain


def rewriting(values: dict[str, mpq]) -> str:
    """Tactics that put the values in."""
    return "".join(f"try replace {parameter(k)} with {real(x)} by lra. " for k, x in values.items())


def of_member(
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
    gain = Gain(form, admissible(form, problem.loss))
    point = Context(theorems.script, 2, box)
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


def of_entmax(theorems: Theorems, a: mpq, eps: mpq, stated: mpq) -> str:
    """The lemma delta_max 2 eps <= stated."""
    b = a / (a - 1)
    tie = shapes.short(2.0 ** float(1 - a), 50)
    masses = sum(float(p) ** float(a) for p in ((1 + eps) / 2, (1 - eps) / 2))
    excess = eps**2 / 4 if a == 2 else (masses - float(tie)) / float(a * (a - 1)) + 1e-14
    if excess > stated:
        raise Unexportable("the Coq proof of the rule separable_witness misses this upper bound")
    exact = "change (power ?t 2) with (power t (number 2)); rewrite <- !power_as_whole; kinks; lra"
    numeric = f"rewrite ?(power_zero ((1 - {real(eps)}) / 2)) by lra; numeric 80%positive"
    given = f"{' '.join(map(real, (a, b, eps, tie, stated)))} {theorems.form(2).proof}"
    proof = [
        f"apply (entmax_ceiling {given} {theorems.admissible(2)});",
        f"[lra | {as_power(b)} | {exact if a == 2 else numeric}].",
    ]
    claim = f": Rbar_le (delta_max 2 {real(eps)}) {real(stated)}"
    return theorems.script.lemma("ceiling", claim, proof)


def by_sign(theorems: Theorems, eps: mpq, stated: mpq) -> str:
    """The same on the simplex, by the sign of a function of one variable. It may be exact."""
    form = theorems.form(2)
    if not form.is_on_simplex:
        raise Unexportable("the coordinates of the loss do not fill the simplex")

    def term(p: mpq, t: Formula) -> Formula:
        return plus(times(p, at(form.psi, t)), at(form.phi, t))

    risk = plus(term((1 - eps) / 2, "t"), term((1 + eps) / 2, minus(ONE, "t")))
    spare = plus(minus(risk, times(mpq(2), term(HALF, HALF))), stated)
    given = f"{real(eps)} (1 / 2) {real(stated)} {form.proof} {theorems.admissible(2)}"
    proof = [
        f"apply (tie_ceiling {given});",
        "[lra | split; [intros; ranges | intros ? [= <-]; spell; lra] |].",
        "intros u v U _ T. replace v with (1 - u) by (specialize (T 1 eq_refl); lra).",
        f"generalize ({form.calculus.nonnegative(spare, shapes.PROPER)} u U). lra.",
    ]
    claim = f": Rbar_le (delta_max 2 {real(eps)}) {real(stated)}"
    return theorems.script.lemma("ceiling", claim, proof)


def of_line(theorems: Theorems, size: int, eps: mpq, stated: mpq) -> str:
    """The lemma delta_max K eps <= stated, if psi is a line on the simplex. It may be exact."""
    form = theorems.form(size)
    slope = shapes.line(form.psi, HALF)
    fits = form.is_on_simplex and shapes.is_number(form.phi) and eps * size <= 1 + eps
    is_straight = slope is not None and len(shapes.pieces(form.psi, shapes.REALS)) == 1
    if not (fits and is_straight and slope and 0 <= -slope[1] * eps <= stated * size):
        raise Unexportable("psi is not a line that reaches this upper bound")
    given = f"{' '.join(map(real, (-slope[1], eps, stated)))} {form.context.two} {form.proof}"
    proof = [
        f"apply (line_ceiling {given} {theorems.admissible(size)}).",
        "- intros t. split; field.",
        f"- change (number {size}) with {size}. lra.",
    ]
    claim = f": Rbar_le (delta_max {size} {real(eps)}) {real(stated)}"
    return theorems.script.lemma("ceiling", claim, proof)
