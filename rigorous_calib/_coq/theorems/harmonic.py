"""Lee, Lin and Wahba's loss, where 1 / phi' is convex, as in the rule `harmonic`."""

from gmpy2 import mpq

from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import INF, NEG_INF, ZERO, End, finite, is_finite
from ..calculus import shapes
from ..calculus.context import Context, function, text
from ..calculus.shapes import REALS, Span, at, minus, negative, plus, raised, times
from ..calculus.tails import floored
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from ..script import Script, real
from .form import Form

_NOT_HARMONIC = "the loss is not LLW with a phi that is smooth from its least point on"
_NO_STEP = "no step was found that gains this constant"
_VALUES = "cbv [odd_part even_part]; kinks; first [lra | numeric 50%positive]"


def _start(calculus: Calculus, phi: Formula) -> End:
    """The last kink, or the root of a slope that is a line."""
    last = shapes.pieces(phi, REALS)[-1]
    slope = shapes.line(calculus.derivative(phi, last).d, last.middle)
    root: End = -slope[0] / slope[1] if slope and slope[1] else NEG_INF
    return root if root > last.lo else last.lo


def harmonic(calculus: Calculus, phi: Formula) -> tuple[End, str]:
    """The point from which phi rises, and the lemma `harmonic`."""
    start = _start(calculus, phi)
    if not start < 0:
        raise Unexportable(_NOT_HARMONIC)
    right = Span(start, INF)
    slope = calculus.derivative(phi, right)
    least = "easy."
    if is_finite(start):
        falls = calculus.rises_on(negative(phi), REALS, Span(NEG_INF, start))
        least = (
            f"intros f t [= <-] T. apply Ropp_le_cancel, ({falls} t {real(finite(start))}); ranges."
        )
    proof = [
        "unfold harmonic. parts.",
        "- ranges.",
        f"- intros t _. now apply {calculus.unbroken(phi, REALS)}.",
        f"- exact {slope.proof}.",
        f"- exact {calculus.positive(slope.d, right)}.",
        f"- exact {calculus.rises(slope.d, right)}.",
        f"- exact (supports_bowed {calculus.supports(raised(slope.d, -1), right)}).",
        f"- destruct {floored(calculus, phi, REALS)} as [c C]. exists c. intros. now apply C.",
        f"- {least}",
    ]
    claim = f": harmonic {right.ends.removesuffix(' p_infty')} {function(phi)} {function(slope.d)}"
    return start, calculus.context.lemma("harmonic", claim, proof)


def condition7(script: Script, phi: Formula) -> str:
    """A proof term of `condition7`."""
    return f"(harmonic_condition {harmonic(Calculus(Context(script, 2)), phi)[1]})"


def _plain(form: Form, phi: Formula) -> str:
    """The lemma `plain_llw`."""
    if form.domain != REALS or form.total != 0:
        raise Unexportable(_NOT_HARMONIC)
    total = plus(form.psi, form.phi)
    if any(form.calculus.derivative(total, x).d != ZERO for x in shapes.pieces(total, REALS)):
        raise Unexportable(_NOT_HARMONIC)
    proof = (
        f"exists {function(form.psi)}, ({function(total)} 0). split; [exact {form.proof}|]. "
        "intros t. unfold Rdiv. ring."
    )
    return form.context.lemma("llw", f": plain_llw {form.context.size} {function(phi)}", proof)


def _parts(phi: Formula) -> tuple[Formula, Formula]:
    mirrored = at(phi, negative("t"))
    even = minus(plus(phi, mirrored), times(mpq(2), at(phi, ZERO)))
    return shapes.over(minus(phi, mirrored), mpq(2)), even


def parted_parabola(
    calculus: Calculus, phi: Formula, c: Formula, parting: str, width: mpq, longest: End
) -> str:
    """The lemma that c g^2 is gained, from a proof of `parting` and steps up to `longest`."""
    odd, even = _parts(phi)
    least = 2 * shapes.value(c, 0)
    steps = (mpq(2) ** k for k in range(-4, 9))
    reach = min(
        next((u for u in steps if shapes.value(odd, float(u)) > 1.05 * least), INF), longest
    )
    if not (shapes.is_number(c) and is_finite(reach)):
        raise Unexportable(_NO_STEP)
    if shapes.value(odd, float(r := finite(reach))) < least * (1 - 1e-12):
        raise Unexportable(_NO_STEP)
    spare = minus(raised(odd, 2), times(mpq(2), c, width, even))
    proof = [
        f"apply (parting_parabola {text(c)} {real(r)} {real(-r)} {parting});",
        f"[| lra | {_VALUES} |].",
        f"- intros t _. now apply {calculus.unbroken(phi, REALS)}.",
        f"- exact (supports_bowed {calculus.supports(spare, Span(-r, r))}).",
    ]
    claim = f": gains {calculus.context.size} (fun g => {text(c)} * g ^ 2)"
    return calculus.context.lemma("gains", claim, proof)


class Harmonic:
    """The weights 1 - p of the two classes add up to at most `width` - `shrink` * gap."""

    def __init__(self, form: Form, allowed: str) -> None:
        self.form = form
        self.calculus = form.calculus
        self.context = form.context
        self.phi = form.phi
        self.allowed = allowed
        plain = _plain(form, self.phi)
        self.start, self._harmonic = harmonic(self.calculus, self.phi)
        self._premises = f"{self.context.two} {allowed} {plain} {self._harmonic}"
        self.is_binary = self.context.classes == 2

    def _parting(self, is_binary: bool) -> str:
        weights, which = ("1 0", "right") if is_binary else ("2 1", "left")
        return f"(llw_parting {weights} {self._premises} ltac:(now {which}))"

    def _gains(self, bound: str, proof: list[str]) -> str:
        return self.context.lemma("gains", f": gains {self.context.size} {bound}", proof)

    def parabola(self, c: Formula) -> str:
        parting = self._parting(self.is_binary)
        width = mpq(2 - self.is_binary)
        return parted_parabola(self.calculus, self.phi, c, parting, width, -self.start)

    def _linear_end(self) -> mpq:
        """The u for which phi is a line from its least point -u on."""
        slope = self.calculus.derivative(self.phi, Span(self.start, INF)).d
        if not (is_finite(self.start) and shapes.is_number(slope)):
            raise Unexportable("phi is not a line from its least point on")
        return -finite(self.start)

    def slope(self, c: Formula) -> str:
        u = self._linear_end()
        if not shapes.is_number(c) or shapes.value(_parts(self.phi)[0], float(u)) < shapes.value(
            c, 0
        ):
            raise Unexportable(_NO_STEP)
        proof = [f"apply (parting_slope _ {real(u)} {self._parting(False)}). split; {_VALUES}."]
        return self._gains(f"(fun g => {text(c)} * g)", proof)

    def _at_two(self, two: Form, allowed_two: str) -> str:
        if two.phi != self.phi:
            raise Unexportable("the loss has other terms at K = 2")
        return f"{allowed_two} {_plain(two, self.phi)}"

    def linear_binary(self, two: Form, allowed_two: str) -> str:
        self._linear_end()
        given = f"{self._at_two(two, allowed_two)} {self._harmonic} {self._parting(False)}"
        return self._gains("delta_binary", [f"apply (parting_linear {given}). {_VALUES}."])

    def binary(self, is_binary: bool, two: Form, allowed_two: str) -> str:
        """Of: (w - l eps) delta_binary (eps / (w - l eps)) <= delta_max K eps, given eps and E."""
        given = f"{self.context.two} {self.allowed} {self._at_two(two, allowed_two)}"
        return f"(parting_binary eps {given} {self._parting(is_binary)} ltac:(lra) E)"

    def calibrated(self) -> str:
        """Of: 0 < delta_max K eps, given eps and E."""
        given = f"{self.context.two} {self.allowed} {self._harmonic} {self._parting(False)}"
        return f"(parting_calibrated eps {given} ltac:(lra) (proj1 E))"
