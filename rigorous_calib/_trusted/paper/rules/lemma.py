"""Properties that follow from the form of the loss, with nothing to choose."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.tree import is_symmetric
from ...inequalities.signs.pieces import corners, left_slope
from ...intervals.ends import INF, NEG_INF
from ...reading import Json
from ...separable.terms import recognised
from ...theorems.forms import convex_llw, decoupled, rising_llw

SCOPE = Scope(every_count=True)


def _symmetric(known: Facts) -> list[str]:
    require(is_symmetric(known.problem.loss), "the loss names a class")
    return ["condition5"]


def _convex(known: Facts) -> list[str]:
    terms = recognised(known, known.problem.classes)
    known.require_admissible(known.problem.classes)
    require(terms.convex, "the terms were not shown to be convex")
    require(terms.psi_falls, "psi was not shown to be non-increasing")
    return ["condition1"]


def _decoupled(known: Facts) -> list[str]:
    decoupled(known, known.problem.classes)
    return ["condition2", "condition3"]


def _convex_llw(known: Facts) -> list[str]:
    convex_llw(known)
    known.require_admissible(known.problem.classes)
    return ["condition3", "condition6"]


def _rising_llw(known: Facts) -> list[str]:
    phi = rising_llw(known)
    kinks = corners(phi, NEG_INF, INF)
    holds = {
        "condition1": True,
        "calibrated": all(t < 0 for t in kinks),
        "order_preserving": not kinks,
        # A point lies outside (t_inf, -t_inf) if phi has not begun to rise at minus its size.
        "conjecture_5_15_hypotheses": all(left_slope(phi, -abs(t)).hi <= 0 for t in kinks),
    }
    return [name for name in holds if holds[name]]


LEMMAS = {
    "symmetric": _symmetric,
    "convex": _convex,
    "decoupled": _decoupled,
    "convex llw": _convex_llw,
    "rising llw": _rising_llw,
}


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule form")
    yield from map(Property, LEMMAS[reading.choice(step["form"], LEMMAS)](known))
