"""That a sum of phi(s[k] - s[y]) is calibrated, as in the rule `pairwise_move`."""

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, operands, unpacked
from ..._trusted.intervals.ends import ONE, ZERO, finite
from ..._trusted.problem.problem import Problem
from ..calculus import shapes
from ..calculus.context import Context, function, text
from ..calculus.shapes import REALS, Span, at, minus, raised, replaced, times
from ..calculus.tails import floored
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from ..formulas import Printer
from .domains import defined
from .splitting import sees_classes

_OTHER_FORM = "the loss is not a sum of phi(s[k] - s[y]) over k != y"


def _sees_only_gaps(formula: Formula, k: str) -> bool:
    if not sees_classes(formula):
        return True
    own, rival = (
        replaced(formula, {("s", a): "t", ("s", b): ZERO}) for a, b in (("y", k), (k, "y"))
    )
    lines = [shapes.line(x, ZERO) for x in (own, rival)]
    if lines[0] and lines[1] and len(shapes.pieces(own, REALS)) == 1:
        return lines[0][1] == -lines[1][1]
    return not tree.indices(formula) and all(_sees_only_gaps(x, k) for x in operands(formula))


def _read(loss: Formula) -> tuple[Formula, Formula]:
    """A weight, and the term of the sum as a function of the gap."""
    factors = operands(loss) if unpacked(loss)[0] == "*" else (loss,)
    sums = list(filter(sees_classes, factors))
    op, *rest = unpacked(sums[0]) if len(sums) == 1 else (None,)
    if op != "sum" or rest[1] != "y" or not _sees_only_gaps(rest[2], rest[0]):
        raise Unexportable(_OTHER_FORM)
    weight = times(ONE, *(x for x in factors if x != sums[0]))
    return weight, replaced(rest[2], {("s", rest[0]): "t", ("s", "y"): ZERO})


class Differences:
    def __init__(self, context: Context, problem: Problem) -> None:
        if problem.setting or not problem.scores.ignores_shifts or problem.scores.total:
            raise Unexportable(_OTHER_FORM)
        self.context = context
        self.calculus = Calculus(context)
        weight, term = map(context.narrowed, _read(problem.loss))
        self.phi = times(weight, term)
        size = context.size
        total = Printer(size).text(context.narrowed(_sum(problem.loss)))
        free = (
            "now unfold scores." if problem.scores.total is None else "unfold scores. congruence."
        )
        proof = [
            "split; [|split].",
            f"- intros s y Y. transitivity ({text(weight)} * {total}).",
            f"  + {context.script.unfolding}.",
            f"    change (number {size}) with {text(context.narrowed('K'))}.",
            # With the sum in sight, `ring` would write out its K terms.
            f"    generalize {total}. intros. unfold Rdiv. ring.",
            f"  + apply (rivals_others _ {function(self.phi)}); trivial. intros. congruent.",
            "- exists (fun _ => 0). unfold scores. rewrite ?sum_constant. trivial; lra.",
            f"- {free}",
        ]
        self._form = context.lemma(
            "differences", f": by_differences {size} {function(self.phi)}", proof
        )
        below = floored(self.calculus, self.phi, REALS)
        proof = [
            f"apply (differences_admissible {self._form} {below}). intros s y Iy.",
            f"assert (X : forall k, (k < {size})%nat -> {REALS.text} (s k)) by easy.",
            f"unfold defined. {defined(self.calculus, 's', REALS, problem.loss)}.",
        ]
        self.admissible = context.lemma("admissible", f": admissible {size}", proof)

    def _bend(self) -> mpq:
        """More than phi'' is anywhere."""
        most = 1.0
        for piece in shapes.pieces(self.phi, REALS):
            slope = self.calculus.derivative(self.phi, piece).d
            t = float(piece.middle) + np.linspace(-8, 8, 161)
            bends = shapes.value(self.calculus.derivative(slope, piece).d, t) + 0 * t
            inside = np.array([piece.lo < mpq(x) < piece.hi for x in t]) & np.isfinite(bends)
            most = max(most, *bends[inside])
        return shapes.short(4 * most, 2)

    def calibrated(self) -> str:
        """Of: 0 < delta_max K eps, given eps and E."""
        calculus = self.calculus
        phi = self.phi
        bend = self._bend()
        tie = next((x for x in shapes.pieces(phi, REALS) if x.lo < 0 < x.hi), None)
        if tie is None:
            raise Unexportable("phi has a kink at 0")
        slope = calculus.derivative(phi, tie)
        given = [
            f"{text(bend)} eps {self.context.two} {self._form} {self.admissible}",
            f"{calculus.rises(phi, REALS)} {slope.proof} ltac:(ranges)",
            calculus.constant(at(slope.d, ZERO), "positive"),
            "ltac:(lra)",
            _tangents(calculus, minus(times(bend, raised("t", 2)), phi)),
        ]
        return f"(differences_move {' '.join(given)} (proj1 E))"


def _sum(loss: Formula) -> Formula:
    return next(x for x in tree.subformulas(loss) if unpacked(x)[0] == "sum")


def _tangents(calculus: Calculus, formula: Formula) -> str:
    """That the formula is convex on the reals, across its kinks."""

    def on(piece: Span) -> tuple[Formula, str]:
        first = calculus.derivative(formula, piece)
        second = calculus.derivative(first.d, piece)
        given = [
            f"(fun t _ => {calculus.unbroken(x, REALS)} t (conj I I))" for x in (formula, first.d)
        ]
        given += [first.proof, second.proof, calculus.nonnegative(second.d, piece)]
        return first.d, f"(supports_on_piece {' '.join(given)})"

    start, *rest = shapes.pieces(formula, REALS)
    before, proof = on(start)
    proof = f"({'convex_first' if rest else 'tangents_whole'} {proof})"
    for piece in rest:
        slope, supports = on(piece)
        jump = calculus.constant(at(minus(slope, before), finite(piece.lo)), "non-negative")
        step = "convex_last {} {}" if piece is rest[-1] else "convex_next {} {} ltac:(lra)"
        before = slope
        proof = f"({step.format(proof, supports)} {jump})"
    return proof
