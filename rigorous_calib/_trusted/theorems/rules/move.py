"""A loss F(t_y, A_1, ..., A_n) is calibrated if a swap or a small step always gains."""

from collections.abc import Iterator

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.graph import Node, constant, scale, subtract
from ...inequalities.derivatives import LIPSCHITZ, SMOOTH, partial, switches
from ...inequalities.goals import Above
from ...inequalities.spans import Span
from ...intervals.ends import finite
from ...reading import Json
from ...rewrites.standard import replace
from ...separable.sums import COUNT, SHIFT, Y
from ..move.coupled import Coupled, coupled
from ..move.hypotheses import Hypothesis, bounded, non_zero, require_all
from ..move.regions import ANY, FINITE, Region, defined, vectors
from ..move.ties import ties_inside

SCOPE = Scope(every_count=True, parameters=True)


def _outside(form: Coupled, band: Span, step: Json) -> Iterator[Hypothesis]:
    """What lies outside the band takes nothing from the gain of a swap."""
    falls = [Above(scale(-1, partial(form.loss, Y)))]
    sides = []
    if form.simplex is not None:
        sides.append(("above", Span(band.hi, form.hi, hi_open=True), band.hi, -1))
    if "floor" not in step:
        sides.append(("below", Span(form.lo, band.lo, lo_open=True), band.lo, 1))
    for name, side, end, sign in sides:
        if side.lo < side.hi:
            rise = subtract(form.loss, replace(form.loss, {Y: constant(finite(end))}))
            goal = vectors(form).between(side, falls, [Above(scale(sign, rise))])
            yield Hypothesis(name, "a higher score never costs its own class more", goal)


def _switches(form: Coupled, moving: frozenset[int], grade: int) -> set[Node]:
    of_terms = (switches(term, T.variables | SHIFT.variables, grade) for term in form.sums.values())
    return switches(form.loss, moving, grade).union(*of_terms)


def hypotheses(form: Coupled, step: Json) -> Iterator[Hypothesis]:
    ends = zip(reading.array(step["band"], 2), (form.lo, form.hi), strict=True)
    band = Span.open(*(end if x is None else reading.rational(x) for x, end in ends))
    require(form.lo <= band.lo < band.hi <= form.hi, "the band does not lie among the scores")
    single = vectors(form)
    anywhere = Span(form.lo, form.hi)
    limits = Region(form, anywhere, anywhere, FINITE if form.has_shifted_terms else ANY)
    if form.simplex is None:
        limits = Region(form, Span(form.lo, form.hi, "floor" in step, True), single.each)
    slope = partial(form.loss, Y)
    is_coupled = not slope.variables <= Y.variables | COUNT.variables

    yield defined(form)
    moving = Y.variables.union(*(total.variables for total in form.sums))
    goal = single.between(single.each, non_zero(_switches(form, moving, LIPSCHITZ)))
    yield Hypothesis("lipschitz", "the loss has a finite slope", goal)
    kinks = _switches(form, Y.variables, SMOOTH)
    kinks |= switches(slope, Y.variables, LIPSCHITZ) if is_coupled else set()
    goal = single.between(band, non_zero(kinks))
    yield Hypothesis("smooth", "the loss has no kink where two top scores may tie", goal)
    goal = limits.between(band, [Above(scale(-1, slope), strict=True)])
    yield Hypothesis("falls", "the loss falls strictly as the score of its own class rises", goal)
    yield from _outside(form, band, step)
    goal = limits.between(band, bounded([partial(slope, Y)] if is_coupled else []))
    yield Hypothesis("bends", "the loss has a bounded curvature in the score of its class", goal)
    tied = limits.each._replace(hi=band.hi)
    goal = limits.at_classes(tied, bounded(partial(form.loss, x) for x in form.sums))
    yield Hypothesis("steady", "the loss has a bounded slope in each sum over the classes", goal)
    yield from ties_inside(form, band, step)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule band proofs", "sharpness origin floor low high")
    known.require_admissible(known.problem.classes)
    require_all(hypotheses(coupled(known.problem, step), step), step["proofs"])
    yield Property("calibrated")
