"""A separable loss, with the proofs that it is one and that it is admissible."""

from dataclasses import dataclass, replace
from functools import reduce

from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, operands, unpacked
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.problem.problem import Problem
from .. import formulas
from ..errors import Unexportable
from ..formulas import Printer
from ..script import real
from .calculus import Calculus
from .context import Context, function, text
from .shapes import PROPER, Span, minus, plus, replaced, times
from .splitting import NOT_SEPARABLE, in_softmax, is_odds, sees_classes, split


@dataclass(frozen=True)
class Form:
    """The proof is of `separable K domain total psi phi`."""

    calculus: Calculus
    coordinate: str  # "s" or "q"
    domain: Span
    total: mpq | None
    psi: Formula
    phi: Formula
    proof: str

    @property
    def context(self) -> Context:
        return self.calculus.context

    @property
    def is_on_simplex(self) -> bool:
        return self.domain == PROPER and self.total == 1

    def tilted(self, slope: Formula) -> "Form":
        """With slope * t added to phi. The sum must be fixed."""
        psi, phi = (
            minus(self.psi, times(slope, self.total or ZERO)),
            plus(self.phi, times(slope, "t")),
        )
        return replace(
            self, psi=psi, phi=phi, proof=f"(separable_tilted {text(slope)} {self.proof})"
        )


def _total(total: mpq | None) -> str:
    return "None" if total is None else f"(Some {real(total)})"


def _separable(
    calculus: Calculus, x: str, written: Formula, domain: Span, total: mpq | None, proof: list[str]
) -> Form:
    """For every K. The proof may use `Split`, and `Loss`, which gives what is written."""
    context, found = calculus.context, split(written, x)
    claim = f"separable K {domain.text} {_total(total)} {function(found.psi)} {function(found.phi)}"
    start = [
        f"pose proof {found.proof} as Split.",
        f"assert (Loss : forall s y, (y < K)%nat -> loss K s y = {Printer('K').text(written)}).",
        f"{{ intros s y Y. {context.script.unfolding}. "
        + "rewrite ?(odds_against K s y N Y), ?(log_total K s y N). " * (x == "q")
        + "unfold Rdiv. ring. }",
    ]
    lemma = context.script.lemma("separable", f"K (N : (2 <= K)%nat) : {claim}", start + proof)
    psi, phi = context.narrowed(found.psi), context.narrowed(found.phi)
    claim = (
        f": separable {context.size} {domain.text} {_total(total)} {function(psi)} {function(phi)}"
    )
    named = context.lemma("separable", claim, f"exact ({lemma} {context.size} {context.two}).")
    return Form(calculus, x, domain, total, psi, phi, named)


def separable(context: Context, problem: Problem, is_open: bool) -> Form:
    """With `is_open`, the score set has no border."""
    scores, calculus = problem.scores, Calculus(context)
    if not problem.is_zero_one or problem.setting or "decreasing" in scores.to_json():
        raise Unexportable(NOT_SEPARABLE)
    written = in_softmax(problem.loss)
    if not tree.mentions(written, "q"):
        domain = Span(scores.lo, scores.hi, not is_open and not scores.ignores_shifts)
        proof = ["apply (separable_in_scores _ _ Split Loss). same_scores."]
        return _separable(calculus, "s", problem.loss, domain, scores.total, proof)
    if not scores.ignores_shifts:
        raise Unexportable(NOT_SEPARABLE)
    proof = [
        f"apply (separable_in_softmax {real(scores.total or ZERO)} N Split Loss).",
        "now unfold scores.",
    ]
    return _separable(calculus, "q", written, PROPER, ONE, proof)


def _argument_sign(form: Form, formula: Formula, need: str) -> str:
    """A tactic for the sign that the operation at the top needs."""
    context, argument = form.context, operands(formula)[0]
    start = ""
    if form.coordinate == "q" and any(map(is_odds, tree.subformulas(argument))):
        start, argument = f"rewrite (odds_against _ s y {context.two} Iy); ", in_softmax(argument)
    op, *rest = unpacked(argument)
    if op == "sum" and rest[1:] == [None, ("exp", ("s", rest[0]))] and need == "positive":
        return f"exact (total_positive _ s {context.two})"
    seen = {x for x in tree.subformulas(argument) if unpacked(x)[0] == form.coordinate}
    argument = context.narrowed(replaced(argument, dict.fromkeys(seen, "t")))
    if len(seen) > 1 or sees_classes(argument):
        raise Unexportable(NOT_SEPARABLE)
    k = unpacked(seen.pop())[1] if seen else "y"
    return f"{start}exact ({form.calculus.defined(argument, need, form.domain)} _ (X _ I{k}))"


def _defined(form: Form, formula: Formula) -> str:
    """A tactic for what Printer.needs writes. X says that each coordinate is in the domain."""
    if not formulas.may_be_undefined(formula):
        return "exact I"
    if unpacked(formula)[0] in tree.REDUCTIONS:
        _, k, skip, body = unpacked(formula)[:4]
        below = "in_classes" if skip is None else "in_others"
        return f"apply each_iff; intros {k}_ I{k}; apply {below} in I{k}; {_defined(form, body)}"
    parts = [_defined(form, x) for x in operands(formula) if formulas.may_be_undefined(x)]
    if need := formulas.need(formula):
        parts.append(_argument_sign(form, formula, need))
    return reduce(lambda rest, x: f"split; [{x} | {rest}]", reversed(parts))


def admissible(form: Form, loss: Formula) -> str:
    context, calculus, domain = form.context, form.calculus, form.domain
    size, two = context.size, context.two
    if form.total is None:
        inner, room = real(domain.middle), "[ranges | discriminate | | |]"
    elif form.is_on_simplex:
        inner, room = (
            f"(/ INR {size})",
            f"[exact (proj1 (uniform _ {two})) | exact (proj2 (uniform _ {two})) | | |]",
        )
    elif form.total == 0 and domain.lo < 0 < domain.hi:
        inner, room = "0", "[ranges | intros ? [= <-]; lra | | |]"
    else:
        raise Unexportable("this fixed sum has no Coq proof for a separable loss")
    inside = f"proj1 (softmax_fits {size} s {two})"
    if form.coordinate == "s":
        same = f"forall s, scores {size} s <-> fits {size} {domain.text} {_total(form.total)} s"
        inside = f"proj1 (proj1 ({context.lemma('scores', f': {same}', 'same_scores.')} s) S)"
    proof = [
        f"apply (separable_admissible {inner} {two} {form.proof}); {room}.",
        f"- intros s y S Iy. pose proof ({inside}) as X. unfold defined. {_defined(form, loss)}.",
        f"- exact {calculus.floored(form.phi, domain)}.",
        f"- exact {calculus.floored(plus(form.psi, form.phi), domain)}.",
    ]
    return context.lemma("admissible", f": admissible {size}", proof)
