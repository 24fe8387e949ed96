"""For LLW, the best zeta and the delta(eps, p) of Theorem 3.10 are rescalings of delta_binary."""

from gmpy2 import mpq

from ... import reading
from ...checker.enclosure import distribution_of
from ...checker.facts import Knowledge
from ...errors import require
from ...intervals.ends import ZERO
from ...intervals.interval import Interval
from ...reading import Json
from ...theorems.forms import convex_llw, serves_two_classes


def rescaling(first: mpq, second: mpq) -> tuple[mpq, mpq]:
    """(w, x) such that a tie at 0 costs two classes of these probabilities w delta_binary(x)."""
    weight = 2 - first - second
    return weight, (first - second) / weight


def rivals(p: tuple[mpq, ...], eps: mpq) -> tuple[mpq, mpq]:
    """The largest probability, and the largest that is at least eps below it."""
    require(min(p) <= max(p) - eps, "no class is eps below the most probable one")
    return max(p), max(x for x in p if x <= max(p) - eps)


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule eps at")
    eps, p = reading.rational(step["eps"]), distribution_of(step, known.problem.classes)
    require(0 < eps <= 1, "eps is not in (0, 1]")
    convex_llw(known)
    known.require_admissible(2)
    require(serves_two_classes(known), "phi depends on K")
    rescalings = rescaling(eps, ZERO), rescaling(*rivals(p, eps))
    zeta, tie = (known.binary(x) * weight for weight, x in rescalings)
    known.values["zeta", eps] = zeta
    least = tie.lo if known.properties.get("condition7") else ZERO
    known.values["theorem_3_10", eps, p] = Interval(least, tie.hi)
    if zeta.hi < known.binary(eps).lo:
        known.properties["condition4"] = False
