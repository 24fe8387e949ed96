"""Chooses the theorem that gives a lower bound, or calibration."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Literal

from gmpy2 import mpq

from ..._trusted.expansion.substitution import substitute
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..calculus.context import Context, premises, text
from ..calculus.shapes import Span, minus, over, raised, times
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from ..formulas import may_be_undefined
from ..pointwise import termwise
from ..script import Script
from . import move
from .decoupled import Decoupled
from .differences import Differences
from .form import Form, admissible, separable
from .gain import Gain
from .harmonic import Harmonic

_BINARY: Formula = ("delta_binary", "eps")
_WIDTH = minus(mpq(2), "eps")
_CORRECTED: Formula = ("*", _WIDTH, ("delta_binary", ("*", "eps", raised(_WIDTH, -1))))


def _first(*ways: Callable[[], str]) -> str:
    reasons = []
    for way in ways:
        try:
            return way()
        except Unexportable as reason:
            reasons.append(str(reason))
    raise Unexportable("; ".join(dict.fromkeys(reasons)))


def monomial(
    calculus: Calculus, bound: Formula, allowed: str, ways: dict[int, Callable[[Formula], str]]
) -> str:
    """A tactic for the bound c eps^k. For each k, `ways` proves that c g^k is gained."""
    context = calculus.context
    span = Span(ZERO, mpq(2))
    shape = context.narrowed(substitute(bound, "eps", "t"))
    for k, way in ways.items():
        name, power = ("parabola", raised("t", 2)) if k == 2 else ("slope", "t")
        try:
            c = calculus.simplified(over(shape, power), span)
        except Unexportable:
            break
        if tree.mentions(c, "t"):
            continue
        same = f"({calculus.equal(shape, times(c, power), span)} eps ltac:(ranges))"
        if c == 0:
            return f"apply (bound_equal {same}), (delta_max_nonneg _ _ _ {allowed}). lra."
        sign = calculus.constant(c, "non-negative")
        given = f"{text(c)} eps {context.two} {allowed} {way(c)} {sign}"
        return f"exact (bound_equal {same} (gains_{name} {given} (proj1 E)))."
    raise Unexportable("only multiples of eps and eps^2, and delta_binary, have a Coq proof")


class Theorems:
    """Lemmas about one problem. With `is_open`, its score set has no border."""

    def __init__(self, script: Script, problem: Problem, is_open: bool) -> None:
        self.script = script
        self.problem = problem
        self.is_open = is_open
        self.context = Context(script, problem.classes, problem.parameters)
        self.form = cache(self._form)
        self.admissible = cache(self._admissible)

    def _form(self, classes: int | Literal["all"]) -> Form:
        context = Context(self.script, classes, self.problem.parameters)
        return separable(context, self.problem, self.is_open)

    def _admissible(self, classes: int | Literal["all"]) -> str:
        if classes != "all" and self.problem.classes == "all":
            with suppress(Unexportable):
                given = f"{classes}%nat (two_or_more {classes} eq_refl)"
                return f"((fun K N => {self.admissible('all')}) {given})"
        spellings = self.problem.loss, self.problem.as_stated.loss
        problem = self.problem.with_classes(classes)
        by_intervals = partial(termwise.admissible, self.script, problem, self.is_open)
        if self.script.spelling and any(map(may_be_undefined, spellings)):
            return by_intervals()
        return _first(
            lambda: admissible(self.form(classes), self.problem.loss),
            by_intervals,
            lambda: self._differences(classes).admissible,
        )

    def stated(self, claim: str, steps: list[str]) -> tuple[str, list[str]]:
        """A conjunct of the theorem: the loss is admissible, and the claim holds."""
        context = self.context
        box = self.problem.parameters
        names = ["B"] * bool(box) + ["K", "N"] * (context.classes == "all")
        start = premises(context.classes, box).strip() + "\n  " * bool(names)
        allowed = self.admissible(context.classes)
        proof = [f"intros {' '.join(names)}."] * bool(names) + [
            f"split; [exact {allowed}|].",
            *steps,
        ]
        return f"({start}admissible {context.size} /\\ {claim})", proof

    def _lemma(self, claim: str, proof: str) -> str:
        return self.context.lemma(
            "lower", f": forall eps, 0 < eps <= 1 -> {claim}", f"intros eps E. {proof}"
        )

    def _own(self) -> tuple[Form, str]:
        return self.form(self.problem.classes), self.admissible(self.problem.classes)

    def _differences(self, classes: int | Literal["all"]) -> Differences:
        return Differences(Context(self.script, classes, self.problem.parameters), self.problem)

    def _separable_move(self) -> str:
        form, allowed = self._own()
        if form.is_on_simplex:
            return move.on_simplex(form, allowed)
        if form.total is not None:
            return Harmonic(form, allowed).calibrated()
        return _first(
            lambda: self._gentle_parabola(form, allowed), lambda: move.on_line(form, allowed)
        )

    def _gentle_parabola(self, form: Form, allowed: str) -> str:
        """Any constant gives calibration."""
        c = over(mpq(1, 2**20), self.context.narrowed("K"))
        given = f"{text(c)} eps {self.context.two} {allowed} {Decoupled(form).parabola(c, allowed)}"
        return f"(parabola_calibrated {given} {form.calculus.constant(c, 'positive')} (proj1 E))"

    def calibrated(self) -> str:
        """Of: forall eps, 0 < eps <= 1 -> 0 < delta_max K eps."""
        proof = _first(
            lambda: self._differences(self.problem.classes).calibrated(), self._separable_move
        )
        return self._lemma(f"Rbar_lt 0 (delta_max {self.context.size} eps)", f"exact {proof}.")

    def _parabola(self, c: Formula) -> str:
        form, allowed = self._own()
        if form.total is None:
            return Decoupled(form).parabola(c, allowed)
        if not form.is_on_simplex:
            return Harmonic(form, allowed).parabola(c)
        return _first(
            lambda: Decoupled(form).parabola(c, allowed), lambda: Gain(form, allowed).parabola(c)
        )

    def _slope(self, c: Formula) -> str:
        form, allowed = self._own()
        return (Gain if form.is_on_simplex else Harmonic)(form, allowed).slope(c)

    def _monomial(self, bound: Formula) -> str:
        form, allowed = self._own()
        return monomial(form.calculus, bound, allowed, {2: self._parabola, 1: self._slope})

    def _binary(self, bound: Formula) -> str:
        """A tactic."""
        form, allowed = self._own()
        two = self.form(2), self.admissible(2)
        if form.total == 0 and (
            bound == _CORRECTED or (bound == _BINARY and self.problem.classes == 2)
        ):
            lemma = Harmonic(form, allowed).binary(bound == _BINARY, *two)
            if bound == _BINARY:
                return f"generalize {lemma}. now rewrite Rmult_0_l, Rminus_0_r, Rmult_1_l, Rdiv_1."
            return f"generalize {lemma}. now rewrite Rmult_1_l."
        if bound != _BINARY:
            raise Unexportable("this bound in delta_binary has no Coq proof")
        if form.total == 0:
            gains = Harmonic(form, allowed).linear_binary(*two)
        else:
            gains = Decoupled(form).binary(allowed, *two)
        return f"exact (gains_binary eps {self.context.two} {allowed} {two[1]} {gains} E)."

    def lower(self, bound: Formula, tactic: str) -> str:
        """Of: forall eps, 0 < eps <= 1 -> bound <= delta_max K eps."""
        claim = f"Rbar_le {text(self.context.narrowed(bound))} (delta_max {self.context.size} eps)"
        return self._lemma(claim, tactic)

    def bounded(self, bound: Formula) -> str:
        way = self._binary if tree.mentions(bound, "delta_binary") else self._monomial
        return self.lower(bound, way(bound))
