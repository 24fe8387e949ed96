"""A separable loss, with the proofs that it is one and that it is admissible."""

from dataclasses import dataclass, replace

from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.problem.problem import Problem
from ..calculus.context import Context, function, text
from ..calculus.shapes import PROPER, REALS, Span, minus, negative, over, plus, raised, times
from ..calculus.tails import floored
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from ..formulas import Printer
from ..script import real
from .domains import defined
from .splitting import NOT_SEPARABLE, in_softmax, split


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
        psi = minus(self.psi, times(slope, self.total or ZERO))
        phi = plus(self.phi, times(slope, "t"))
        return replace(
            self, psi=psi, phi=phi, proof=f"(separable_tilted {text(slope)} {self.proof})"
        )


def _total(total: mpq | None) -> str:
    return "None" if total is None else f"(Some {real(total)})"


def _separable(
    calculus: Calculus, x: str, written: Formula, domain: Span, total: mpq | None, proof: list[str]
) -> Form:
    """For every K. The proof may use `Split`, and `Loss`, which gives what is written."""
    context = calculus.context
    found = split(written, x)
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


def entmax_order(loss: Formula) -> mpq | None:
    """a, if the loss is entmax(a, s) - s[y]."""
    op, *terms = unpacked(loss)
    if op != "+" or terms[1:] != [negative(("s", "y"))]:
        return None
    name, *rest = unpacked(terms[0])
    is_plain = name in ("sparsemax", "entmax") and rest[1:3] == [None, ("s", rest[0])]
    return (rest[3] if name == "entmax" else mpq(2)) if is_plain else None


def as_power(b: mpq) -> str:
    """A tactic that shows max(0, t)^b to be `power t b`."""
    return f"intros; now rewrite {'power_as_whole' if b.denominator == 1 else 'power_of_part'}"


def _entmax(calculus: Calculus, problem: Problem) -> Form:
    """The least, over a common shift, of a loss in the coordinates (a - 1) s."""
    context = calculus.context
    a = entmax_order(problem.loss)
    if a is None or problem.scores.to_json():
        raise Unexportable("only entmax(s) - s[y] on all real scores has a Coq proof")
    b = a / (a - 1)
    psi = minus(raised(times(a, minus(a, ONE)), -1), over("t", minus(a, ONE)))
    phi = over(raised(("max", ZERO, "t"), b), a)
    claim = f": separable {context.size} {REALS.text} None {function(psi)} {function(phi)}"
    proof = f"apply (separable_entmax {real(a)} {real(b)} _ {context.two}); "
    proof += f"[lra | {as_power(b)} | easy | easy]."
    return Form(calculus, "s", REALS, None, psi, phi, context.lemma("separable", claim, proof))


def separable(context: Context, problem: Problem, is_open: bool) -> Form:
    """With `is_open`, the score set has no border."""
    scores = problem.scores
    calculus = Calculus(context)
    if not problem.is_zero_one or problem.setting or "decreasing" in scores.to_json():
        raise Unexportable(NOT_SEPARABLE)
    if any(tree.mentions(problem.loss, name) for name in ("sparsemax", "entmax")):
        return _entmax(calculus, problem)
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


def admissible(form: Form, loss: Formula) -> str:
    context = form.context
    calculus = form.calculus
    domain = form.domain
    size, two = context.size, context.two
    if form.total is None:
        inner = real(domain.middle)
        room = "[ranges | discriminate | | |]"
    elif form.is_on_simplex:
        inner = f"(/ INR {size})"
        room = f"[exact (proj1 (uniform _ {two})) | exact (proj2 (uniform _ {two})) | | |]"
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
        f"- intros s y S Iy. pose proof ({inside}) as X. unfold defined.",
        f"  {defined(calculus, form.coordinate, domain, loss)}.",
        f"- exact {floored(calculus, form.phi, domain)}.",
        f"- exact {floored(calculus, plus(form.psi, form.phi), domain)}.",
    ]
    return context.lemma("admissible", f": admissible {size}", proof)
