"""That a loss psi(q_y) + the sum of phi(q_k) is calibrated, by the two-class move.

Nothing is taken from the certificate's steps. The signs in one variable are derived afresh.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from gmpy2 import mpq

from .._trusted.formulas import tree
from .._trusted.formulas.graph import Node, scale
from .._trusted.formulas.ranges import Ranges
from .._trusted.formulas.tree import Formula, operands, unpacked
from .._trusted.intervals.ends import INF, ONE, ZERO, finite, is_finite
from .._trusted.intervals.interval import Interval
from .._trusted.problem.problem import Problem
from . import formulas
from .chords import Chords
from .derivatives import Derivatives
from .errors import Unexportable
from .formulas import SIGNS, Printer
from .linking import Linker
from .nodes import Nodes
from .script import Fact, Script, lines, real

_NOT_SEPARABLE = "the loss is not psi(q[y]) + sum(phi(q[k]) for k) on unrestricted scores"
_NARROWEST = mpq(1, 2**7)


class Split(NamedTuple):
    """The proof is of `splits K f psi phi`."""

    psi: Formula
    phi: Formula
    proof: str


def _replaced(formula: Formula, by: dict[Formula, Formula]) -> Formula:
    return by[formula] if formula in by else tree.map_operands(formula, lambda x: _replaced(x, by))


def _sees_classes(formula: Formula) -> bool:
    return any(map(tree.indices, tree.subformulas(formula)))


def _function(names: str, body: Formula) -> str:
    return f"(fun {names} => {Printer('K').text(body)})"


def _over_classes(formula: Formula) -> Split:
    _, k, skip, body = unpacked(formula)

    def seen(same: Formula, mirrored: Formula) -> Formula:
        return _replaced(body, {("q", k): "t", ("same", k, "y"): same, ("same", "y", k): mirrored})

    own, other = seen(ONE, ONE), seen(ZERO, ZERO)
    if _sees_classes(own) or (skip is not None and (skip != "y" or own != other)):
        raise Unexportable(_NOT_SEPARABLE)
    if skip:
        return Split(("*", -ONE, other), other, f"(splits_others K {_function('t', other)})")
    proof = f"(splits_sum K {_function('t u v : R', seen('u', 'v'))})"
    return Split(("+", own, ("*", -ONE, other)), other, proof)


def _plus(a: Split, b: Split) -> Split:
    return Split(("+", a.psi, b.psi), ("+", a.phi, b.phi), f"(splits_plus {a.proof} {b.proof})")


def split(formula: Formula) -> Split:
    own, (op, *rest) = _replaced(formula, {("q", "y"): "t"}), unpacked(formula)
    if not _sees_classes(own):
        return Split(own, ZERO, f"(splits_own K {_function('t : R', own)})")
    if op == "sum":
        return _over_classes(formula)
    if op == "+":
        return reduce(_plus, map(split, rest))
    varying = [x for x in rest if _sees_classes(x)] if op == "*" else []
    if len(varying) != 1:
        raise Unexportable(_NOT_SEPARABLE)
    inner = split(varying[0])

    def times(x: Formula) -> Formula:
        return ("*", *(x if factor == varying[0] else factor for factor in rest))

    linear = "ltac:(intro; unfold Rdiv; ring)"
    proof = f"(splits_scaled {_function('v', times('v'))} {linear} {inner.proof})"
    return Split(times(inner.psi), times(inner.phi), proof)


class Signs:
    """Lemmas about a formula in t on (0, 1), for one K or for each."""

    def __init__(self, script: Script, problem: Problem) -> None:
        self.script, self.classes = script, problem.classes
        self.nodes = Nodes(script, "x")

    def _terms(self, lo: mpq, hi: mpq) -> Chords:
        return Chords(self.nodes, Ranges([Interval(lo, hi), Interval(ONE, INF)]), is_open=True)

    def _lemma(self, formula: Formula, claim: str, prove: Callable[[Node], list[str]]) -> str:
        """A proof of: forall t, proper t -> the claim about the formula."""
        count = None if self.classes == "all" else self.classes
        linked = Linker(self._terms(ZERO, ONE), count, 1).formula(formula, {})
        premise = "0 < x 0%nat < 1 -> 1 < x 1%nat"
        shown = f"refine (eq_ind_r (fun t => {claim.format('t')}) _ {linked.proof})."
        proof = ["intros T N.", *lines(linked.facts), shown, "clear - T N.", *prove(linked.node)]
        statement = f"(x : nat -> R) : {premise} -> {claim.format(linked.source)}"
        lemma = self.script.lemma("sign", statement, proof)
        return f"(fun t (T : proper t) => {lemma} (at_count K t) T (count_above K N))"

    def _positive(self, node: Node, lo: mpq = ZERO, hi: mpq = ONE) -> list[str]:
        terms = self._terms(lo, hi)
        facts: tuple[Fact, ...] | None = terms.positive(node)
        if facts is None and (known := terms.tight(node)).value > 0:
            facts = known.facts
        if facts is not None:
            return [*lines(facts), "lra."]
        if hi - lo < _NARROWEST:
            raise Unexportable("a sign that the two-class move needs was not found")
        # The pieces are open, so they overlap.
        middle = (lo + hi) / 2
        below, above = (
            self._positive(node, lo, middle),
            self._positive(node, middle - (hi - lo) / 16, hi),
        )
        return [
            f"destruct (Rlt_le_dec (x 0%nat) {real(middle)}).",
            "{",
            *below,
            "}",
            "{",
            *above,
            "}",
        ]

    def sign(self, formula: Formula, need: str) -> str:
        def prove(node: Node) -> list[str]:
            terms = self._terms(ZERO, ONE)
            if need == "non-negative" and (known := terms.least(node)).value >= 0:
                return [*lines(known.facts), "lra."]
            is_negative = need == "non-zero" and terms.range(node).hi <= 0
            return self._positive(scale(-1, node) if is_negative else node)

        return self._lemma(formula, SIGNS[need], prove)

    def negative(self, formula: Formula) -> str:
        return self._lemma(formula, "{} < 0", lambda node: self._positive(scale(-1, node)))

    def least(self, formula: Formula) -> tuple[mpq, str]:
        terms = self._terms(ZERO, ONE)
        count = None if self.classes == "all" else self.classes
        known = terms.least(Linker(terms, count, 1).formula(formula, {}).node)
        if not is_finite(known.value):
            raise Unexportable("the terms of the loss were not shown to be bounded below")
        proof = [*lines(known.facts), "lra."]
        return finite(known.value), self._lemma(formula, f"{known.value} <= {{}}", lambda _: proof)

    def defined(self, formula: Formula) -> str:
        """A tactic for what Printer.needs writes, when each index is known to be below K."""
        if not formulas.may_be_undefined(formula):
            return "exact I"
        op, inner = unpacked(formula)[0], operands(formula)
        if op in tree.REDUCTIONS:
            _, k, skip, body = unpacked(formula)
            below = "in_classes" if skip is None else "in_others"
            return f"apply each_iff; intros {k}_ I{k}; apply {below} in I{k}; {self.defined(body)}"
        parts = [self.defined(x) for x in inner if formulas.may_be_undefined(x)]
        if need := formulas.need(formula):
            shares = {x for x in tree.subformulas(inner[0]) if unpacked(x)[0] == "q"}
            argument = _replaced(inner[0], dict.fromkeys(shares, "t"))
            if len(shares) > 1 or _sees_classes(argument):
                raise Unexportable(_NOT_SEPARABLE)
            k = unpacked(shares.pop())[1] if shares else "y"
            parts.append(f"exact ({self.sign(argument, need)} _ (q_proper K s _ N I{k}))")
        return reduce(lambda rest, x: f"split; [{x} | {rest}]", reversed(parts))


def calibrated(script: Script, problem: Problem) -> tuple[str, list[str]]:
    """The theorem and its proof."""
    if problem.scores.to_json() or not problem.is_zero_one:
        raise Unexportable(_NOT_SEPARABLE)
    form, signs = split(formulas.in_probabilities(problem.loss)), Signs(script, problem)
    psi, phi = map(Derivatives("proper", signs.sign).of, form[:2])
    (own, own_proof), (each, each_proof) = map(signs.least, form[:2])
    size = "K" if problem.classes == "all" else problem.classes
    claim = f"admissible {size} /\\ forall eps, 0 < eps <= 1 -> Rbar_lt 0 (delta_max {size} eps)"
    start = (
        "intros K N."
        if size == "K"
        else (
            f"pose (K := {size}%nat). change {size}%nat with K. assert (N : (2 <= K)%nat) "
            "by (apply Nat.leb_le; reflexivity)."
        )
    )
    written = Printer("K").text(formulas.in_probabilities(problem.loss))
    return (f"forall K, (2 <= K)%nat ->\n  {claim}" if size == "K" else claim), [
        start,
        f"pose proof {form.proof} as Split.",
        f"assert (Loss : forall s y, loss K s y = {written}) by (intros; unfold loss; "
        "now rewrite ?(cross_entropy K _ _ N)).",
        "assert (Free : forall s, scores K s) by (intro; exact I).",
        "assert (A : admissible K).",
        f"{{ apply (admissible_by_terms {real(own)} {real(each)} N Split Loss Free).",
        f"  - intros s y Iy. unfold defined. {signs.defined(problem.loss)}.",
        f"  - intros t T. exact (conj ({own_proof} t T) ({each_proof} t T)). }}",
        "split; [exact A|]. intros eps [E _].",
        f"exact (two_class_move N Split Loss Free A {psi.proof} {phi.proof} "
        f"{signs.negative(psi.d)} eps E).",
    ]
