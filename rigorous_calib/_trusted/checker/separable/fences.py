"""Fences: bounds on the multiplier that is optimal for H(p), whatever the other classes hold."""

from collections.abc import Sequence
from itertools import pairwise

from gmpy2 import mpq

from ... import reading
from ...errors import require
from ...intervals.ends import ZERO
from ...problem.problem import Classes
from ...reading import Json
from .terms import Terms

Pair = tuple[mpq, mpq]  # the probabilities of the best class and of the predicted one


def others(classes: Classes, corners: Sequence[Pair]) -> tuple[list[mpq], mpq, mpq]:
    """Of the other classes: their mass at each corner, the most that one holds, their number.

    For all K, the number is a lower bound.
    """
    masses = [1 - first - second for first, second in corners]
    most = min(max(masses), max(first for first, _ in corners))
    if classes == "all":
        return masses, most, min(masses) / most if most else ZERO
    return masses, most, mpq(classes - 2)


def check_fence(
    terms: Terms, classes: Classes, corners: Sequence[Pair], side: int, multiplier: mpq, fence: Json
) -> None:
    """No multiplier beyond this one, above it (side 1) or below it (-1), gives a better bound.

    For side 1: each class has a score past which its term rises, and these sum to at most c.
    """
    reading.record(fence, "scores line cuts")
    interval = terms.form.interval

    def turns_by(t: mpq, probabilities: Sequence[mpq]) -> None:
        if not (t >= interval.hi if side > 0 else t <= interval.lo):
            at_zero, at_one = terms.slopes(t)
            slopes = (at_zero * (1 - q) + at_one * q + multiplier for q in probabilities)
            require(all(s.least(mpq(side)) >= 0 for s in slopes), "a fence misses a minimiser")

    scores = reading.rationals(fence["scores"], 2)
    for k, t in enumerate(scores):
        turns_by(t, [corner[k] for corner in corners])
    # Another class, of probability q, has its score at offset + slope * q or before.
    offset, slope = reading.rationals(fence["line"], 2)
    masses, most, number = others(classes, corners)
    for ends in pairwise([ZERO, *reading.rationals(fence["cuts"]), most]):
        turns_by(side * min(side * (offset + slope * q) for q in ends), ends)
    require(classes != "all" or side * offset <= 0, "a fence fails for large K")
    sums = (sum(scores) + number * offset + slope * mass for mass in masses)
    require(all(side * (x - terms.form.total) <= 0 for x in sums), "a fence passes the fixed sum")
