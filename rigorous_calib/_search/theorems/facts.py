"""The exact facts about a loss: calibration, and bounds in terms of delta_binary."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted.calculus.univariate import derivative, smooth_pieces
from ..._trusted.claims.facts import properties
from ..._trusted.errors import Rejected
from ..._trusted.formulas.graph import Node, add
from ..._trusted.formulas.ranges import span
from ..._trusted.inequalities.signs.conversion import functions
from ..._trusted.inequalities.signs.pieces import derivatives
from ..._trusted.intervals.ends import HALF, INF, NEG_INF, ONE, ZERO, End, finite, is_finite
from ..._trusted.intervals.interval import REALS
from ..._trusted.reading import Json
from ..._trusted.separable.form import Separable
from ..._trusted.theorems.forms import DELTA_BINARY, margin
from ..._trusted.theorems.simplex import own_term
from ..budget import Budget
from ..draft import Draft
from ..pointwise.admissible import admits
from .points import crossing, samples, stated
from .reductions import reduction_steps


def cores(form: Separable) -> Iterator[tuple[End, End]]:
    """Each stretch between kinks, and then its part on which q runs from 0 to 1."""
    cuts = {x for f in (form.psi, form.phi) for p in smooth_pieces(f, form.interval) for x in p[:2]}
    for lo, hi in pairwise(sorted(cuts)):
        yield lo, hi
        psi, phi = (f.derivative() for f in functions([form.psi, form.phi], lo, hi))
        certain = psi + phi  # the slope of the term of q = 1
        for t in () if phi.is_zero or certain.is_zero else samples(lo, hi, 7):
            if phi.limit(t).lo > 0 > certain.limit(t).hi:
                a = lo if phi.limit(lo).lo >= 0 else crossing(phi, t, lo)
                b = hi if certain.limit(hi).hi <= 0 else crossing(certain, t, hi)
                if (a, b) != (lo, hi):
                    yield a, b
                break


def _centres(form: Separable, lo: End, hi: End) -> list[End]:
    """Where q = 1/2, if the core may be symmetric about that point."""
    if is_finite(lo) or is_finite(hi):
        return [(lo + hi) / 2] if is_finite(lo) and is_finite(hi) else []
    with suppress(Rejected):  # the usual centre is quicker to confirm than to find
        piece, *_ = smooth_pieces(form.term(HALF), REALS)
        slope = span(derivative(piece.formula), ZERO)
        if piece.hi is INF and slope.is_exact and slope.lo == 0:
            return [ZERO]
    even = functions([form.term(HALF)], lo, hi)[0].derivative()
    return list(filter(is_finite, [crossing(even, ZERO, lo if even.limit(ZERO).lo > 0 else hi)]))


def _shaped_steps(form: Separable) -> Iterator[Json]:
    for lo, hi in cores(form):
        step = {"rule": "decoupled", "core": [stated(lo), stated(hi)]}
        centres = _centres(form, lo, hi)
        shapes = [{"shape": "falling"}, *({"shape": "valley", "centre": str(c)} for c in centres)]
        # One-vs-all has a valley at 0.
        yield from (step | shape for shape in (shapes[::-1] if centres == [0] else shapes))


def _with_cores(step: Json, form: Callable[[], Separable]) -> Iterator[Json]:
    yield from (step | {"core": list(map(stated, core))} for core in cores(form()))


def _harmonic_steps(phi: Node) -> Iterator[Json]:
    """From the last point at which phi is least, or from just before it."""
    for slope in derivatives(phi, 1, NEG_INF, ZERO):
        lo, hi = slope.field.lo, slope.field.hi
        if slope.limit(hi).lo > 0:
            start = lo if slope.limit(lo).lo >= 0 else crossing(slope, finite(hi), lo)
            yield {"rule": "harmonic", "from": stated(start)}
            return
    yield {"rule": "harmonic", "from": None}


def _reciprocal_steps(draft: Draft) -> Iterator[Json]:
    """None if t |psi'| is seen to rise somewhere, since the sign prover is slow to give up."""
    slope = derivatives(own_term(draft.known), 1, ZERO, ONE)[0]
    fall = slope.derivative() * slope.field.t + slope
    if all(fall.limit(slope.field.hi * mpq(1, n)).hi >= 0 for n in (64, 4)):
        yield {"rule": "reciprocal"}


def is_llw(form: Separable) -> bool:
    is_free = form.interval.lo is NEG_INF and form.interval.hi is INF
    return is_free and form.total == 0 and not add(form.psi, form.phi).variables


def add_facts(draft: Draft, budget: Budget) -> None:
    classes, form = draft.problem.classes, draft.form
    for step in reduction_steps(draft.problem) if form is None else ():
        if admits(draft, classes) and admits(draft, 2) and draft.first([step], budget):
            return
    on_simplex = form is not None and form.total == 1 and not form.phi.variables
    applies = form is not None and (form.total is None or is_llw(form) or on_simplex)
    if not ((applies or classes == 2) and admits(draft, classes) and admits(draft, 2)):
        return
    if form is not None and form.total is None:
        if not draft.first(_shaped_steps(form), budget):
            draft.first(_with_cores({"rule": "decoupled", "shape": "any"}, lambda: form), budget)
    elif on_simplex:
        draft.first(_reciprocal_steps(draft), budget)
    elif form is not None and applies and not draft.first(_harmonic_steps(form.phi), budget):
        obstacle = draft.obstacle
        draft.accepts({"rule": "lemma", "form": "rising llw"})
        draft.obstacle = obstacle
    if classes == 2 and all(bound != DELTA_BINARY for bound, _ in draft.known.bounds):
        step = {"rule": "margin"}
        if not draft.first(_with_cores(step, lambda: margin(draft.known)), budget):
            draft.accepts(step)


def is_useful(draft: Draft) -> bool:
    return bool(draft.known.bounds or properties(draft.known).get("calibrated"))


def add_useful_facts(draft: Draft, budget: Budget) -> None:
    """Whichever exact bounds hold, and calibration. Without any, admissibility is not added."""
    trial = draft.fork()
    add_facts(trial, budget)
    if is_useful(trial):
        draft.checker = trial.checker
