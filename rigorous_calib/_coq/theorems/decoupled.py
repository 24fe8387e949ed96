"""Losses in which each class has a best coordinate of its own, as in the rule `decoupled`."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import HALF, INF, ONE, ZERO, finite, is_finite
from ..calculus import shapes
from ..calculus.context import function, text
from ..calculus.ratios import terms_of
from ..calculus.shapes import PROPER, REALS, Span, at, minus, negative, over, plus, raised, times
from ..errors import Unexportable
from ..script import real
from .form import Form

_NO_CORE = "the best score of a class has no Coq proof"


class Inverse(NamedTuple):
    """The probability at which t is best, the best coordinate at the probability t, and a tactic
    that shows the two to be inverse."""

    probability: Formula
    best: str
    proof: str


def _inverse(form: Form, probability: Formula, core: Span) -> Inverse:
    """For (a G + b) / (c G + d), where G is t, exp(r t) or a power of t."""
    field = form.calculus.quotients(core, probability)
    found = field.ratio(probability)
    above, below = terms_of(found.n), terms_of(found.d)
    varying = {powers for powers in (*above, *below) if any(powers)}
    if len(varying) != 1 or sum(map(bool, powers := varying.pop())) != 1:
        raise Unexportable(_NO_CORE)
    k = max(powers)
    flat = (0,) * len(powers)
    generator = field.generators[powers.index(k)].formula
    a, b, c, d = (x.get(y, ZERO) for x in (above, below) for y in (powers, flat))
    if a - c / 2 < 0:
        a = -a
        b = -b
        c = -c
        d = -d
    z = text(over(minus(times(d, "t"), b), minus(a, times(c, "t")) if c else a))
    start = f"assert (Z : 0 < {z}) by (apply Rdiv_lt_0_compat; lra). split;"
    is_positive = min(a, a - c, -b, d - b) >= 0
    r = mpq(k, field.root)
    g: Formula
    if generator == "t" and k == 1 and c == 0 and a and core.lo <= -b / a < (d - b) / a <= core.hi:
        g = generator
        best = z
        proof = "split; [ranges|]."
    elif is_positive and core == REALS and generator == ("exp", times(field.unit, "t")):
        g = "exp", times(k * field.unit, "t")
        best = f"ln {z} / {real(k * field.unit)}"
        proof = f"{start} [ranges|]. rewrite exp_of_log by lra."
    elif is_positive and core == Span(ZERO, INF) and generator in ("t", raised("t", r / k)):
        g = raised("t", r)
        best = f"power {z} {real(1 / r)}"
        whole = f"rewrite <- (power_whole _ {r}) by now apply power_positive. " * (
            r.denominator == 1
        )
        proof = f"{start} [split; [now apply power_positive | exact I]|]. {whole}"
        proof += "rewrite power_of_root by (numbers; lra)."
    else:
        raise Unexportable(_NO_CORE)
    return Inverse(
        over(plus(times(a, g), b), plus(times(c, g), d) if c else d),
        f"(fun t : R => {best})",
        proof,
    )


def _untied(form: Form) -> Form:
    """A proper loss, with phi such that the best coordinates need not be told their sum."""
    if form.total is None:
        return form
    if not form.is_on_simplex:
        raise Unexportable(_NO_CORE)
    psi, phi = (form.calculus.derivative(x, PROPER).d for x in (form.psi, form.phi))
    drift = form.calculus.simplified(plus(times("t", psi), phi), PROPER)
    if tree.mentions(drift, "t"):
        raise Unexportable(_NO_CORE)
    return form.tilted(negative(drift))


class Decoupled:
    """The weight w is minus the bend of the least term, where t is best."""

    def __init__(self, form: Form) -> None:
        self.form = form = _untied(form)
        self.calculus = form.calculus
        self.context = form.context
        self.core, inverse = self._find_core()
        self.probability = inverse.probability
        self.best = inverse.best
        self._psi = self.calculus.derivative(form.psi, self.core)
        self._q = self.calculus.derivative(self.probability, self.core)
        self.weight = times(negative(self._psi.d), raised(self._q.d, -1))
        claim = (
            f"{self.core.text} ({self.best} t) /\\ {function(self.probability)} ({self.best} t) = t"
        )
        proof = f"intros t T. cbv beta. open_ranges. {inverse.proof} field; lra."
        self._inverse = self.context.lemma("best", f": forall t, proper t -> {claim}", proof)
        self._rising = self.calculus.positive(self._q.d, self.core)
        self._envelope = self._prove_envelope()

    def _find_core(self) -> tuple[Span, Inverse]:
        form = self.form
        for piece in shapes.pieces(plus(form.psi, form.phi), form.domain):
            with suppress(Unexportable):
                psi, phi = (self.calculus.derivative(x, piece).d for x in (form.psi, form.phi))
                return piece, _inverse(form, negative(over(phi, psi)), piece)
        raise Unexportable(_NO_CORE)

    def _outside(self) -> list[str]:
        """Both terms rise away from the core."""
        form = self.form
        domain = self.form.domain
        core = self.core
        proof = ["intros t T."]
        for side, part in ((-1, Span(domain.lo, core.lo)), (1, Span(core.hi, domain.hi))):
            if not part.lo < part.hi:
                continue
            end = real(finite(core.hi if side > 0 else core.lo))
            order = f"{end} t" if side > 0 else f"t {end}"
            cited = [
                f"({self.calculus.rises_on(x if side > 0 else negative(x), domain, part)} {order} "
                "ltac:(ranges) ltac:(ranges) ltac:(lra))"
                for x in (form.phi, plus(form.psi, form.phi))
            ]
            proof += [
                f"destruct (Rlt_le_dec {order}).",
                f"{{ right. exists {end}. split; [ranges|]. split; [ranges|]. "
                f"generalize {' '.join(cited)}. clear. cbv beta. lra. }}",
            ]
        return [*proof, "left. ranges."]

    def _prove_envelope(self) -> str:
        form = self.form
        calculus = self.calculus
        core = self.core
        domain = self.form.domain
        slope = negative(times(self.probability, self._psi.d))
        premises = [
            calculus.unbroken(form.psi, domain),
            calculus.unbroken(form.phi, domain),
            f"(ltac:(intros; ranges) : forall t, {core.text} t -> {domain.text} t)",
            self._psi.proof,
            calculus.smooth(form.phi, slope, core),
            self._q.proof,
            calculus.negative(self._psi.d, core),
            self._rising,
            self._inverse,
        ]
        total = "None" if form.total is None else "(Some 1)"
        weight = f"(fun q => {function(self.weight)} ({self.best} q))"
        claim = (
            f"envelope {domain.text} {total} {function(form.psi)} {function(form.phi)} h Y {weight}"
        )
        proof = [
            f"apply (@envelope_by_core {domain.text} {core.ends} _ _ _ "
            f"{function(self.probability)} _ {total} {self.best} {' '.join(premises)}).",
            "{",
            *self._outside(),
            "}",
            "now left." if form.total is None else "right. split; trivial. intros. lra.",
        ]
        return self.context.lemma("envelope", f": exists h Y, {claim}", proof)

    def _gains(self, bound: str, allowed: str, proof: list[str]) -> str:
        form = self.form
        falls = self.calculus.falls(form.psi, form.domain)
        start = [
            f"destruct {self._envelope} as (h & Y & Envelope).",
            f"apply (gains_by_gap _ {form.proof} {allowed} {falls} Envelope).",
        ]
        return self.context.lemma("gains", f": gains {self.context.size} {bound}", start + proof)

    def _centre(self) -> float:
        """The coordinate that is best for the probability 1/2."""
        lo, hi = (
            float(finite(x)) if is_finite(x) else side * 64.0
            for side, x in zip((-1, 1), self.core[:2], strict=True)
        )
        for _ in range(60):
            middle = (lo + hi) / 2
            lo, hi = (middle, hi) if shapes.value(self.probability, middle) < 0.5 else (lo, middle)
        return lo

    def parabola(self, c: Formula, allowed: str) -> str:
        """w lies over a level line, or over its tangent at the centre."""
        near = np.array([-1e-5, 1e-5]) + self._centre()
        rises = [np.ptp(shapes.value(x, near) + 0 * near) for x in (self.weight, self.probability)]
        tangent = Fraction(rises[0] / rises[1]).limit_denominator(10**4) if rises[1] > 0 else 0
        for slope in (ZERO, mpq(tangent)):
            line = plus(times(mpq(4), c), times(slope, minus(HALF, self.probability)))
            with suppress(Unexportable):
                sign = self.calculus.nonnegative(minus(self.weight, line), self.core)
                proof = [
                    f"apply (gap_over_parabola _ {real(slope)} Envelope); [lra|]. intros t T.",
                    f"destruct ({self._inverse} t T) as [Best E]. generalize ({sign} _ Best). "
                    "cbv beta in *. rewrite E. clear. lra.",
                ]
                return self._gains(f"(fun g => {text(c)} * g ^ 2)", allowed, proof)
        raise Unexportable("the bend of the least risk was not shown to reach this constant")

    def _sinks(self) -> str:
        calculus = self.calculus
        core = self.core
        weight = self.weight
        given = f"{self._q.proof} {self._rising} {self._inverse}"
        with suppress(Unexportable):
            falls = calculus.falls(weight, core)
            return f"(sinks_if_falling {function(weight)} {self.best} {given} {falls})"
        centre = mpq(Fraction(self._centre()).limit_denominator(1000))
        if not (core == REALS or (is_finite(core.lo) and core.lo + core.hi == 2 * centre)):
            raise Unexportable(
                "the bend of the least risk was not shown to fall towards the centre"
            )
        mirror = minus(times(mpq(2), centre), "t")
        same = [
            calculus.equal(at(self.probability, mirror), minus(ONE, self.probability), core),
            calculus.equal(at(weight, mirror), weight, core),
        ]
        inside = f"(ltac:(ranges) : {core.text} {text(mirror)})"
        falls = calculus.rises_on(negative(weight), core, Span(core.lo, centre))
        return (
            f"(sinks_if_valley {function(weight)} {self.best} {real(centre)} {given} ltac:(ranges) "
            f"(fun t T => conj {inside} (conj ({same[0]} t T) ({same[1]} t T))) {falls})"
        )

    def binary(self, allowed: str, two: Form, allowed_two: str) -> str:
        """`two` is the form at K = 2."""
        two = _untied(two)
        if (two.psi, two.phi) != (self.form.psi, self.form.phi):
            raise Unexportable("the loss has other terms at K = 2")
        proof = [
            "intros m e E M.",
            f"rewrite (binary_by_envelope e {two.proof} {allowed_two} Envelope) by lra.",
            f"exact (gap_least_at_centre Envelope {self._sinks()} m e E M).",
        ]
        return self._gains("delta_binary", allowed, proof)
