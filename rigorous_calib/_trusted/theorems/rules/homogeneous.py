"""For the loss w t_y^r on the simplex, delta_max >= min(1, (2/K)^r) delta_binary, written out."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.definition import require_defined
from ...claims.facts import Property
from ...errors import require
from ...formulas.tree import Formula
from ...intervals.ends import HALF, ONE, ZERO
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ..simplex import own_term

SCOPE = Scope(every_count=True)


def _bounds(weight: mpq, r: mpq) -> list[Formula]:
    if r >= 1:
        return [("*", -weight, ("^", mpq(2), r - 1), ("^", "K", -r), "eps")]
    sides: list[Formula] = [("^", ("+", ONE, ("*", x, "eps")), 1 / (1 - r)) for x in (ONE, -ONE)]
    # The normal form does not see that these two spellings of the power mean are one.
    means: list[Formula] = [
        ("*", ("^", mpq(2), r - 1), ("^", ("+", *sides), 1 - r)),
        ("^", ("*", HALF, ("+", *sides)), 1 - r),
    ]
    if r > 0:
        return [("*", -weight, ("^", "K", -r), ("+", mean, -ONE)) for mean in means]
    return [("*", weight, ("^", mpq(2), -r), ("+", ONE, ("*", -ONE, mean))) for mean in means]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    r = reading.rational(reading.record(step, "rule exponent")["exponent"])
    terms = own_term(known).parts[1]
    require(len(terms) == 1 and terms[0][1] is algebra.power(T, r), "psi is not that power of t")
    weight = terms[0][0]
    require(weight * r < 0, "psi does not fall")
    yield Property("calibrated")
    for bound in _bounds(weight, r):
        require_defined(known, bound, known.problem.classes, ZERO, ONE)
        yield Bound(bound, ZERO, ONE)
