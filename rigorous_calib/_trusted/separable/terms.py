"""The term q psi + phi that a class of probability q adds to the risk: its shape and infimum."""

from collections.abc import Sequence
from itertools import pairwise

from gmpy2 import mpq

from .. import reading
from ..calculus.curves import Curve, curve_of, floor_of
from ..calculus.prices import on_credit, priced
from ..calculus.univariate import derivative, jump, sign_pieces, smooth_pieces
from ..checker.facts import Facts
from ..errors import Rejected, require
from ..formulas.graph import Node, scale
from ..formulas.ranges import Limits, span
from ..inequalities.signs.pieces import is_convex
from ..intervals.ends import ONE, ZERO, finite
from ..intervals.interval import Interval
from ..problem.problem import Classes, Problem
from ..reading import Json
from ..work import cached
from .form import Separable, separable


def _is_convex(curve: Curve) -> bool:
    if not all(arc.bend == 1 for arc in curve.arcs):
        return False
    kinks = pairwise(stretch.whole for stretch in curve.stretches)
    try:
        return all(jump(a.slope, b.slope, finite(a.hi)).lo >= 0 for a, b in kinks)
    except Rejected:
        return is_convex(curve.node, curve.domain.lo, curve.domain.hi)


class Terms:
    def __init__(self, form: Separable) -> None:
        self.form = form
        self._key = form.psi, form.phi, form.interval.lo, form.interval.hi

    def __eq__(self, other: object) -> bool:
        """Equal terms have the same curves, and a proof pays for those once."""
        return isinstance(other, Terms) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @cached
    def _term(self, q: mpq) -> Node:
        return self.form.term(q)

    def curve(self, q: mpq) -> Curve:
        return curve_of(self._term(q), self.form.interval.lo, self.form.interval.hi, False)

    @property
    @priced
    def psi_falls(self) -> bool:
        """Whether psi was shown to be non-increasing."""
        return all(
            sign == 1
            for lo, hi, formula in smooth_pieces(self.form.psi, self.form.interval)
            for _, _, sign in sign_pieces(scale(-1, derivative(formula)), lo, hi)
        )

    @property
    @priced
    def convex(self) -> bool:
        """Whether the terms were shown to be convex. Those of q = 0 and 1 span the others."""
        return _is_convex(self.curve(ZERO)) and _is_convex(self.curve(ONE))

    def inside(self, t: mpq) -> mpq:
        interval = self.form.interval
        require(interval.lo < t < interval.hi, "a score is not inside its interval")
        return t

    def values(self, t: mpq) -> tuple[Interval, Interval]:
        """psi(t) and phi(t)."""
        values = span(self.form.psi, self.inside(t)), span(self.form.phi, t)
        require(all(x.is_bounded for x in values), "the loss could not be enclosed at a score")
        return values

    def slopes(self, t: mpq) -> tuple[Interval, Interval]:
        """A one-sided derivative at t of the terms of q = 0 and 1."""
        at = Limits([self.inside(t)])
        arcs = (next(arc for arc in self.curve(q).arcs if t <= arc.hi) for q in (ZERO, ONE))
        return at[next(arcs).slope], at[next(arcs).slope]

    def least(self, q: mpq, multiplier: mpq, points: Sequence[mpq]) -> mpq:
        """At most h(q, multiplier), the infimum of q psi(t) + phi(t) + multiplier * t."""
        require(self.form.total is not None or multiplier == 0, "a multiplier needs a fixed sum")
        with on_credit():
            bound = floor_of(self._term(q), self.form.interval, -multiplier, points)
        return finite(bound, "a term of the risk was not shown to be bounded below")

    def least_each(self, probabilities: Sequence[mpq], proof: Json) -> tuple[mpq, list[mpq]]:
        """A multiplier, and with it a lower bound on h at each of the probabilities."""
        reading.record(proof, "multiplier points")
        multiplier = reading.rational(proof["multiplier"])
        points = map(reading.rationals, reading.array(proof["points"], len(probabilities)))
        return multiplier, [
            self.least(q, multiplier, near) for q, near in zip(probabilities, points, strict=True)
        ]


@priced
def _terms(problem: Problem) -> Terms | None:
    form = separable(problem)
    return None if form is None else Terms(form)


def recognised(known: Facts, classes: Classes) -> Terms:
    """The terms for these classes, as the hypothesis of a rule."""
    terms = _terms(known.problem.with_classes(classes))
    if terms is None:
        raise Rejected("the loss is not of the form psi(s_y) + sum_k phi(s_k)")
    return terms
