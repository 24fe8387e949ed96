"""For LLW, the best zeta and the delta(eps, p) of Theorem 3.10 are rescalings of delta_binary."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property, Value, binary_at, properties
from ...errors import require
from ...intervals.ends import ZERO
from ...reading import Json
from ...theorems.forms import convex_llw, serves_two_classes
from ..readings import distribution_of

SCOPE = Scope(every_count=True)


def rescaling(first: mpq, second: mpq) -> tuple[mpq, mpq]:
    """(w, x) such that a tie at 0 costs two classes of these probabilities w delta_binary(x)."""
    weight = 2 - first - second
    return weight, (first - second) / weight


def rivals(p: tuple[mpq, ...], eps: mpq) -> tuple[mpq, mpq]:
    """The largest probability, and the largest that is at least eps below it."""
    require(min(p) <= max(p) - eps, "no class is eps below the most probable one")
    return max(p), max(x for x in p if x <= max(p) - eps)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule eps at")
    eps, p = reading.rational(step["eps"]), distribution_of(step, known.problem.classes)
    require(0 < eps <= 1, "eps is not in (0, 1]")
    convex_llw(known)
    known.require_admissible(2)
    require(serves_two_classes(known), "phi depends on K")
    rescalings = rescaling(eps, ZERO), rescaling(*rivals(p, eps))
    zeta, tie = (binary_at(known, x) * weight for weight, x in rescalings)
    yield Value(("zeta", eps), zeta.lo, zeta.hi)
    least = tie.lo if properties(known).get("condition7") else ZERO
    yield Value(("theorem_3_10", eps, p), least, tie.hi)
    if zeta.hi < binary_at(known, eps).lo:
        yield Property("condition4", False)
