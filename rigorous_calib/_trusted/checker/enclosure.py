"""What the statements of the form lower <= value <= upper share."""

from gmpy2 import mpq

from .. import reading
from ..errors import require
from ..intervals.ends import INF, NEG_INF, End, is_finite
from ..intervals.interval import Interval
from ..problem.problem import Problem
from ..reading import Json

KEYS = "kind loss scores classes eps lower upper"


def eps_of(statement: dict[str, Json], problem: Problem) -> mpq:
    eps, largest = reading.rational(statement["eps"]), problem.target.largest_regret
    require(0 < eps <= largest, f"eps is not in (0, {largest}]")
    return eps


def stated_around(statement: dict[str, Json], shown: Interval) -> Interval:
    """The stated bounds, which must hold all that the proof leaves possible. Null is no bound."""
    lower, upper = statement["lower"], statement["upper"]
    lo = NEG_INF if lower is None else INF if lower == "inf" else reading.rational(lower)
    hi = INF if upper is None else reading.rational(upper)
    require(shown.lo <= shown.hi, "the steps of the proof contradict each other")
    require(lo <= shown.lo, "the proof does not reach the stated lower bound")
    require(shown.hi <= hi, "the proof does not reach the stated upper bound")
    return Interval(lo, hi)


def numeral(x: End) -> str:
    """x exactly: as a decimal if that is the shorter spelling, else as a fraction."""
    if not is_finite(x) or x.denominator == 1:
        return str(x)
    for places in range(1, 60):
        if 10**places % x.denominator == 0:
            digits = str(abs(x) * 10**places).zfill(places + 1)
            decimal = f"{'-' if x < 0 else ''}{digits[:-places]}.{digits[-places:]}"
            return decimal if len(decimal) < len(str(x)) or x.denominator > 10**4 else str(x)
    return str(x)


def in_words(quantity: str, stated: Interval) -> str:
    if stated.lo == stated.hi:
        return f"{quantity} = {stated.lo}"
    return f"{numeral(stated.lo)} <= {quantity} <= {numeral(stated.hi)}"
