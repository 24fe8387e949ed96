"""The core of psi and phi: an interval on which each q in (0, 1) has its one best score."""

from typing import NamedTuple

from .. import reading
from ..errors import require
from ..inequalities.signs.conversion import functions
from ..inequalities.signs.functions import Function
from ..inequalities.signs.pieces import is_monotone
from ..inequalities.signs.prover import is_positive
from ..intervals.ends import INF, NEG_INF, ONE, End
from ..reading import Json
from ..separable.form import Separable


class Core(NamedTuple):
    """For lo < t < hi, t minimises q(t) psi + phi wherever 0 < q(t) < 1, and there w = -h''."""

    lo: End
    hi: End
    q: Function
    w: Function


def read_core(value: Json, form: Separable) -> Core:
    first, last = reading.array(value, 2)
    lo = NEG_INF if first is None else reading.rational(first)
    hi = INF if last is None else reading.rational(last)
    start, end = form.interval.lo, form.interval.hi
    require(start <= lo < hi <= end, "the core is not a part of the interval of scores")

    psi, phi = functions([form.psi, form.phi], lo, hi)
    fall = psi.derivative() * -1
    require(is_positive(fall), "psi was not shown to fall strictly on the core")
    q = phi.derivative().over(fall)
    rise = q.derivative()
    require(is_positive(rise), "q was not shown to rise strictly on the core")
    reaches = q.limit(hi).lo >= 1 or (q - 1).limit(hi).lo >= 0  # irrational terms may cancel
    require(q.limit(lo).hi <= 0 and reaches, "q was not shown to run from 0 to 1")

    falls = is_monotone(form.psi, -1, start, lo) and is_monotone(form.psi, -1, hi, end)
    require(falls, "psi was not shown to be non-increasing")
    require(is_monotone(form.phi, -1, start, lo), "a score left of the core may be better")
    require(is_monotone(form.term(ONE), 1, hi, end), "a score right of the core may be better")
    return Core(lo, hi, q, fall.over(rise))
