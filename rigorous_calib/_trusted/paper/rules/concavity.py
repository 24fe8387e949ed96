"""The largest constant c of Theorem 3.9 is the square root of an eighth of the infimum of w."""

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Knowledge
from ...errors import require
from ...formulas.primitives import Power
from ...inequalities.signs.prover import is_non_negative
from ...intervals.ends import HALF
from ...intervals.interval import Interval
from ...reading import Json
from ...theorems.core import read_core
from ...theorems.forms import decoupled


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule core least at")
    core = read_core(step["core"], decoupled(known, known.problem.classes))
    least, t = reading.rational(step["least"]), reading.rational(step["at"])
    require(is_non_negative(core.w - least), "w was not shown to stay above that value")
    require(core.lo <= t <= core.hi, "the score is outside the core")
    q = core.q.limit(t)
    require(q.lo >= 0 and q.hi <= 1, "the score is not the best one for any probability")
    infimum = Interval(least, core.w.limit(t).hi)
    known.values["theorem_3_9",] = Power(HALF, 0).over(infimum * mpq(1, 8))
