"""The largest constant c of Theorem 3.9 is the square root of an eighth of the infimum of w."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Value
from ...errors import require
from ...formulas.atoms.power import Power
from ...inequalities.signs.prover import is_non_negative
from ...intervals.ends import HALF, ONE, ZERO
from ...intervals.interval import Interval
from ...reading import Json
from ...theorems.core import read_core
from ...theorems.forms import decoupled

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule core least at")
    core = read_core(step["core"], decoupled(known, known.problem.classes))
    least, t = reading.rational(step["least"]), reading.rational(step["at"])
    require(is_non_negative(core.w - least), "w was not shown to stay above that value")
    require(core.lo <= t <= core.hi, "the score is outside the core")
    q = core.q.limit(t)
    require(q.lo >= 0 and q.hi <= 1, "the score is not the best one for any probability")
    infimum = Interval(least, core.w.limit(t).hi)
    best = Power(HALF, 0).over(infimum * mpq(1, 8))
    yield Value(("theorem_3_9",), best.lo, best.hi)
    yield Bound(("*", least / 4, ("^", "eps", mpq(2))), ZERO, ONE)
