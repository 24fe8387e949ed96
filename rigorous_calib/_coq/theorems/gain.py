"""What parting a tie gains, for convex terms on the simplex, as in the rule `gain`."""

from contextlib import suppress
from functools import reduce

from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import HALF, ONE, ZERO
from ..calculus import shapes
from ..calculus.context import Context, function, text
from ..calculus.shapes import PROPER, Span, minus, negative, over, plus, raised, times
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from ..formulas import parameter, rational_exponent
from ..script import real
from .form import Form
from .strips import Search, Strip, Tail

_THIN = mpq(1, 2**20)  # a strip that is not worth cutting
_MOST_STRIPS, _MOST_CUTS = 40, 7
_NO_STEPS = "no steps were found that gain this constant from each tie"


def _gains(context: Context, bound: str, proof: list[str]) -> str:
    return context.lemma("gains", f": gains {context.size} {bound}", proof)


def _parabola(c: Formula) -> str:
    return f"(fun g => {text(c)} * g ^ 2)"


class Gain:
    def __init__(self, form: Form, allowed: str) -> None:
        if not form.is_on_simplex:
            raise Unexportable("the coordinates of the loss do not fill the simplex")
        self.form = form
        self.calculus = form.calculus
        self.context = form.context
        self.allowed = allowed
        calculus = form.calculus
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
        return _gains(self.context, f"(fun g => {text(c)} * g)", proof)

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
        with suppress(Unexportable):
            steps = _Steps(self, self.context, c, None)
            return steps.gains(steps.at_once())
        levers: list[str | None] = [None]
        with suppress(Unexportable):
            levers.insert(0, self._levered())
        return self._by_strips(self.context, c, levers, 0)

    def _by_strips(self, context: Context, c: Formula, levers: list[str | None], cuts: int) -> str:
        for levered in levers:
            with suppress(Unexportable):
                steps = _Steps(self, context, c, levered)
                return steps.gains(steps.by_strips())
        if not context.box or cuts == _MOST_CUTS:
            raise Unexportable(_NO_STEPS)
        cut, *parts = context.halves()
        proofs = [x.entered(self._by_strips(x, c, levers, cuts + 1)) for x in parts]
        return _gains(context, _parabola(c), [cut, *(f"- exact {x}." for x in proofs)])


class _Steps:
    """Lemmas about `answered`. With the lemma `levered`, the mean is the tie, and otherwise 1/2."""

    def __init__(self, gain: Gain, context: Context, c: Formula, levered: str | None) -> None:
        self.gain = gain
        self.c = c
        self.levered = levered
        self.calculus = Calculus(context)
        self.context = context
        self.psi, self.phi = (tuple(map(context.narrowed, x)) for x in (gain.psi, gain.phi))
        self.mean = "(fun x : R => x)" if levered else "(fun _ : R => 1 / 2)"

    def gains(self, answered: str) -> str:
        gain = self.gain
        given = f"{gain.form.proof} {gain.allowed} {gain.curved} _ {answered}"
        mean = f"right. exact (conj eq_refl {self.levered})." if self.levered else "now left."
        return _gains(self.context, _parabola(self.c), [f"refine (gains_by_steps {given}).", mean])

    def _answered(self, ties: tuple[mpq, mpq], gaps: tuple[mpq, mpq], proof: list[str]) -> str:
        terms = f"{function(self.psi[0])} {function(self.phi[0])}"
        claim = (
            f": answered {terms} {text(self.c)} {self.mean} {' '.join(map(real, (*ties, *gaps)))}"
        )
        return self.context.lemma("answered", claim, proof)

    def _numeric(self, name: str, is_thin: bool = False) -> str:
        """A tactic for an inequality in one variable and the parameters."""
        names = [name, *(parameter(x.name) for x in self.context.box)]
        names = (names[1:] or names) if is_thin else names
        options = ", ".join(f"i_bisect {x}" for x in names)
        return (
            "try clear B. "
            * bool(self.context.part)
            + "rewrite ?power_pos by lra. cbv [softplus sigmoid]. "
            f"interval with ({options}, i_autodiff {names[0]}, i_depth 30)."
        )

    def _stretch(self, ties: tuple[mpq, mpq], reach: mpq, pull: Formula, gap: mpq) -> str:
        lo, hi = ties
        gain = self.gain
        window = Span(lo * (1 - reach), hi * (1 + reach))
        top = hi if self.levered else HALF
        bend = over(raised(pull, 2), times(mpq(4), self.c))
        goals = [
            minus(negative(times("t", self.psi[1])), pull),
            minus(bend, times(raised("t", 2), plus(times(top, self.psi[2]), self.phi[2]))),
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
        pull = self.calculus.simplified(negative(times("t", self.psi[1])), PROPER)
        if tree.mentions(pull, "log"):
            raise Unexportable(_NO_STEPS)
        return self._stretch((ZERO, HALF), ONE, shapes.at(pull, ZERO), ONE)

    def _leap(self, ties: tuple[mpq, mpq], gaps: tuple[mpq, mpq], step: mpq) -> str:
        h = real(step)
        ends = f"replace (x - {h} * x) with ({real(1 - step)} * x) by lra. "
        ends += f"replace (x + {h} * x) with ({real(1 + step)} * x) by lra."
        numeric = self._numeric("x", ties[1] - ties[0] < _THIN)
        goal = f"- intros x X. unfold step_gain. {ends} {numeric}"
        return self._answered(
            ties, gaps, [f"apply (leap _ _ _ _ _ _ _ _ {h}); [lra | lra | |].", goal, goal]
        )

    def _strip(self, strip: Strip) -> str:
        ties = strip.lo, strip.hi
        gap = strip.stretch.gap
        proof = self._stretch(ties, *strip.stretch)
        for leap in strip.leaps:
            proof = f"(answered_gaps {proof} {self._leap(ties, (gap, leap.gap), leap.step)})"
            gap = leap.gap
        return proof

    def _low_ties(self, hi: mpq, tail: Tail) -> str:
        gain = self.gain
        window = Span(ZERO, tail.end)
        falls = "try clear B; " * bool(self.context.part) + "cbv beta; numeric 50%positive"
        drag = minus(negative(times(tail.bend, self.psi[1])), times("t", self.psi[2]))
        numbers = tail.end, tail.step, (1 + tail.step) / (1 - tail.step), tail.pull, tail.bend
        given = f"{' '.join(map(real, numbers))} {gain.curved} {self.levered}"
        signs = f"{falls} | exact {self.calculus.nonnegative(drag, window)}"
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

    def _power(self) -> tuple[Formula, Formula] | None:
        """w and r, if psi is a constant plus w t^r, and r < 1 is no integer."""
        powers = {x for x in tree.subformulas(self.psi[0]) if tree.unpacked(x)[:2] == ("^", "t")}
        if len(powers) != 1 or tree.mentions(
            shapes.replaced(self.psi[0], dict.fromkeys(powers, ONE)), "t"
        ):
            return None
        power = powers.pop()
        r = rational_exponent(power) or tree.operands(power)[1]
        w = self.calculus.simplified(over(times("t", self.psi[1]), times(r, power)), PROPER)
        is_root = all(0 < shapes.value(r, 0, share) < 1 for share in (0, 1))
        return (w, r) if is_root and not tree.mentions(w, "t") else None

    def _by_scale(self, last: Strip, w: Formula, r: Formula) -> str:
        proof = [
            f"apply (answered_by_scale {text(w)} {text(r)} {self._strip(last)}); [lra | | easy].",
            "intros t. rewrite (power_zero 0) by lra. field; lra.",
        ]
        return self._answered((ZERO, HALF), (ZERO, ONE), proof)

    def by_strips(self) -> str:
        if not shapes.is_number(self.c) or any(
            tree.mentions(x[0], "K") for x in (self.psi, self.phi)
        ):
            raise Unexportable(_NO_STEPS)
        search = Search(self.psi, self.phi, shapes.value(self.c, 0), bool(self.levered))
        if (last := search.last_strip()) is None:
            raise Unexportable(_NO_STEPS)
        if self.levered and (power := self._power()):
            return self._by_scale(last, *power)
        if self.context.box:  # Interval needs many minutes for strips in two variables
            raise Unexportable(_NO_STEPS)
        hi = HALF
        strips = list[Strip]()
        while (proof := self._tail(search, hi)) is None:
            if len(strips) == _MOST_STRIPS or (strip := search.next_strip(hi)) is None:
                raise Unexportable(_NO_STEPS)
            strips.append(strip)
            hi = strip.lo
        for strip in reversed(strips):
            proof = f"(answered_ties {proof} {self._strip(strip)})"
        return proof
