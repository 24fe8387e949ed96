"""What parting a tie gains, for convex terms on the simplex, as in the rule `gain`."""

from contextlib import suppress
from functools import reduce

from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import HALF, ONE, ZERO
from ..errors import Unexportable
from ..formulas import parameter
from ..script import real
from . import shapes
from .context import function, text
from .form import Form
from .shapes import PROPER, Span, minus, negative, over, plus, raised, times
from .strips import Search, Strip, Tail

_MOST_STRIPS = 60
_NO_STEPS = "no steps were found that gain this constant from each tie"


class Gain:
    def __init__(self, form: Form, allowed: str) -> None:
        if not form.is_on_simplex:
            raise Unexportable("the coordinates of the loss do not fill the simplex")
        self.form, self.calculus, self.context = form, form.calculus, form.context
        self.allowed, calculus = allowed, form.calculus
        first = [calculus.derivative(x, PROPER) for x in (form.psi, form.phi)]
        second = [calculus.derivative(x.d, PROPER) for x in first]
        self.psi, self.phi = ((x.f, x.d, y.d) for x, y in zip(first, second, strict=True))
        signs = [
            calculus.negative(self.psi[1], PROPER),
            *(calculus.nonnegative(x.d, PROPER) for x in second),
        ]
        proofs = [x.proof for pair in zip(first, second, strict=True) for x in pair]
        proofs.append(
            f"(fun t T => conj ({signs[0]} t T) (conj ({signs[1]} t T) ({signs[2]} t T)))"
        )
        claim = f": curved {' '.join(map(function, (*self.psi, *self.phi)))}"
        proof = reduce(lambda rest, x: f"(conj {x} {rest})", reversed(proofs))
        self.curved = self.context.lemma("curved", claim, f"exact {proof}.")

    def _gains(self, bound: str, proof: list[str]) -> str:
        return self.context.lemma("gains", f": gains {self.context.size} {bound}", proof)

    def slope(self, c: Formula) -> str:
        if self.psi[2] != ZERO or self.phi[1] != ZERO:
            raise Unexportable("psi is not a line")
        k = negative(self.psi[1])
        enough = self.calculus.constant(
            minus(k, times(c, self.context.narrowed("K"))), "non-negative"
        )
        given = f"{text(k)} {text(c)} {self.form.proof} {self.allowed} {self.curved}"
        signs = f"exact {self.calculus.constant(c, 'non-negative')} | exact {enough}"
        proof = [f"apply (gains_by_line {given}); [intros t; split; unfold Rdiv; field | {signs}]."]
        return self._gains(f"(fun g => {text(c)} * g)", proof)

    def _levered(self) -> str:
        if tree.mentions(self.form.phi, "t"):
            raise Unexportable(_NO_STEPS)
        rise = minus(negative(self.psi[1]), times("t", self.psi[2]))
        sign = self.calculus.nonnegative(rise, Span(ZERO, HALF))
        claim = f": levered {function(self.psi[1])} {function(self.phi[0])}"
        return self.context.lemma(
            "levered", claim, f"exact (levered_intro {self.curved} (fun _ _ => eq_refl) {sign})."
        )

    def parabola(self, c: Formula) -> str:
        """Every mean is tried first. Then low ties are raised to their mean."""
        ways = [
            lambda: ("now left", _Steps(self, c, None).at_once()),
            lambda: ("now left", _Steps(self, c, None).by_strips()),
            lambda: (
                f"right; split; [reflexivity | exact {self._levered()}]",
                _Steps(self, c, self._levered()).by_strips(),
            ),
        ]
        for way in ways:
            with suppress(Unexportable):
                mean, steps = way()
                given = f"{self.form.proof} {self.allowed} {self.curved}"
                start = f"refine (gains_by_steps {given} _ {steps})."
                return self._gains(f"(fun g => {text(c)} * g ^ 2)", [start, f"{mean}."])
        raise Unexportable(_NO_STEPS)


class _Steps:
    """Lemmas about `answered`. With the lemma `levered`, the mean is the tie, and otherwise 1/2."""

    def __init__(self, gain: Gain, c: Formula, levered: str | None) -> None:
        self.gain, self.c, self.levered = gain, c, levered
        self.calculus, self.context = gain.calculus, gain.context
        self.mean = "(fun x : R => x)" if levered else "(fun _ : R => 1 / 2)"

    def _answered(self, ties: tuple[mpq, mpq], gaps: tuple[mpq, mpq], proof: list[str]) -> str:
        terms = f"{function(self.gain.psi[0])} {function(self.gain.phi[0])}"
        claim = (
            f": answered {terms} {text(self.c)} {self.mean} {' '.join(map(real, (*ties, *gaps)))}"
        )
        return self.context.lemma("answered", claim, proof)

    def _numeric(self, name: str) -> str:
        """A tactic for an inequality in one variable and the parameters."""
        names = [name, *(parameter(x.name) for x in self.context.box)]
        options = ", ".join(f"i_bisect {x}" for x in names)
        return (
            "rewrite ?power_pos by lra. cbv [softplus sigmoid]. "
            f"interval with ({options}, i_autodiff {name}, i_depth 30)."
        )

    def _stretch(self, ties: tuple[mpq, mpq], reach: mpq, pull: Formula, gap: mpq) -> str:
        (lo, hi), gain = ties, self.gain
        window, top = Span(lo * (1 - reach), hi * (1 + reach)), hi if self.levered else HALF
        bend = over(raised(pull, 2), times(mpq(4), self.c))
        goals = [
            minus(negative(times("t", gain.psi[1])), pull),
            minus(bend, times(raised("t", 2), plus(times(top, gain.psi[2]), gain.phi[2]))),
        ]
        numbers = [(pull, "positive"), (bend, "positive")]
        spare = self.calculus.constant(
            minus(raised(pull, 2), times(mpq(4), self.c, bend)), "non-negative"
        )
        given = " ".join(map(text, (lo * (1 - reach), hi * (1 + reach), top, reach, pull, bend)))
        proof = [
            f"apply (stretch _ _ _ _ _ {given} {gain.curved}).",
            "- intros. lra.",
            "- lra.",
            *(f"- exact {self.calculus.constant(*x)}." for x in numbers),
            f"- exact (Rge_le _ _ (Rminus_ge _ _ (Rle_ge _ _ {spare}))).",
            "- now left." if reach == 1 else "- right. apply Rminus_gt_0_lt. interval.",
        ]
        for goal in goals:
            if lo:
                proof.append(f"- intros t [T U]. apply Rlt_le in T, U. {self._numeric('t')}")
            else:
                proof.append(f"- exact {self.calculus.nonnegative(goal, window)}.")
        return self._answered(ties, (ZERO, gap), proof)

    def at_once(self) -> str:
        """If the loss falls at least as a multiple of the cross-entropy does."""
        pull = self.calculus.simplified(negative(times("t", self.gain.psi[1])), PROPER)
        if tree.mentions(pull, "log"):
            raise Unexportable(_NO_STEPS)
        return self._stretch((ZERO, HALF), ONE, shapes.at(pull, ZERO), ONE)

    def _leap(self, ties: tuple[mpq, mpq], gaps: tuple[mpq, mpq], step: mpq) -> str:
        h = real(step)
        ends = f"replace (x - {h} * x) with ({real(1 - step)} * x) by lra. "
        ends += f"replace (x + {h} * x) with ({real(1 + step)} * x) by lra."
        goal = f"- intros x X. unfold step_gain. {ends} {self._numeric('x')}"
        return self._answered(
            ties, gaps, [f"apply (leap _ _ _ _ _ _ _ _ {h}); [lra | lra | |].", goal, goal]
        )

    def _strip(self, strip: Strip) -> str:
        ties, gap = (strip.lo, strip.hi), strip.stretch.gap
        proof = self._stretch(ties, *strip.stretch)
        for leap in strip.leaps:
            proof = f"(answered_gaps {proof} {self._leap(ties, (gap, leap.gap), leap.step)})"
            gap = leap.gap
        return proof

    def _low_ties(self, hi: mpq, tail: Tail) -> str:
        gain, window = self.gain, Span(ZERO, tail.end)
        falls = self.calculus.nonnegative(minus(negative(gain.psi[1]), tail.pull), window)
        drag = minus(negative(times(tail.bend, gain.psi[1])), times("t", gain.psi[2]))
        numbers = tail.end, tail.step, (1 + tail.step) / (1 - tail.step), tail.pull, tail.bend
        given = f"{' '.join(map(real, numbers))} {gain.curved} {self.levered}"
        signs = f"exact {falls} | exact {self.calculus.nonnegative(drag, window)}"
        return self._answered(
            (ZERO, hi), (ZERO, ONE), [f"apply (low_ties _ _ {given}); [lra | lra | {signs}]."]
        )

    def _tail(self, search: Search, hi: mpq) -> str | None:
        with suppress(Unexportable):
            if self.levered and (tail := search.tail(hi)):
                return self._low_ties(hi, tail)
            if not self.levered and (stretch := search.stretch(ZERO, hi)) and stretch.gap == 1:
                return self._stretch((ZERO, hi), *stretch)
        return None

    def by_strips(self) -> str:
        gain = self.gain
        if not shapes.is_number(self.c) or any(
            tree.mentions(x[0], "K") for x in (gain.psi, gain.phi)
        ):
            raise Unexportable(_NO_STEPS)
        search = Search(gain.psi, gain.phi, shapes.value(self.c, 0), bool(self.levered))
        hi, strips = HALF, list[Strip]()
        while (proof := self._tail(search, hi)) is None:
            if len(strips) == _MOST_STRIPS or (strip := search.next_strip(hi)) is None:
                raise Unexportable(_NO_STEPS)
            strips.append(strip)
            hi = strip.lo
        for strip in reversed(strips):
            proof = f"(answered_ties {proof} {self._strip(strip)})"
        return proof
