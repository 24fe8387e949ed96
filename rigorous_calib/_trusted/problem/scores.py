"""Score sets: each score in one interval, perhaps with a fixed sum."""

from collections.abc import Sequence
from dataclasses import dataclass

from gmpy2 import mpq

from .. import reading
from ..errors import require
from ..intervals.ends import INF, NEG_INF, ZERO, End, is_finite
from ..intervals.interval import Interval
from ..reading import Json


@dataclass(frozen=True)
class ScoreSet:
    lo: End = NEG_INF
    hi: End = INF
    total: mpq | None = None
    open: bool = False  # the finite ends are left out

    @property
    def interval(self) -> Interval:
        return Interval(self.lo, self.hi)

    @property
    def ignores_shifts(self) -> bool:
        """Whether every real vector is in the set after a common shift."""
        return self.lo is NEG_INF and self.hi is INF

    def centre(self, classes: int) -> mpq | None:
        """The common value of equal scores, if the sum fixes it."""
        return None if self.total is None else self.total / classes

    def has_interior(self, classes: int) -> bool:
        return self.total is None or bool(self.lo < self.total / classes < self.hi)

    def contains(self, scores: Sequence[mpq], counts: Sequence[int]) -> bool:
        inside = all(
            (self.lo < s and self.hi > s) or (not self.open and s in (self.lo, self.hi))
            for s in scores
        )
        return inside and self.total in (None, _sum(scores, counts))

    def recedes(self, direction: Sequence[mpq], counts: Sequence[int]) -> bool:
        """Whether a ray in this direction stays in the set."""
        inside = all(d == 0 or not is_finite(self.hi if d > 0 else self.lo) for d in direction)
        return inside and (self.total is None or _sum(direction, counts) == 0)

    def to_json(self) -> Json:
        ends = {"min": self.lo, "max": self.hi, "sum": self.total}
        stated = {key: str(x) for key, x in ends.items() if x is not None and is_finite(x)}
        return stated | ({"open": True} if self.open else {})

    @staticmethod
    def from_json(value: Json) -> "ScoreSet":
        value = reading.record(value, "", "min max sum open")
        ends: Json = {key: reading.rational(value[key]) for key in value if key != "open"}
        require(value.get("open", True) is True, "'open' is either true or left out")
        lo, hi = ends.get("min", NEG_INF), ends.get("max", INF)
        require(lo < hi, "the interval of scores is empty or a single point")
        return ScoreSet(lo, hi, ends.get("sum"), "open" in value)

    def __str__(self) -> str:
        left = "(" if self.open or self.lo is NEG_INF else "["
        right = ")" if self.open or self.hi is INF else "]"
        each = "real" if self.ignores_shifts else f"in {left}{self.lo}, {self.hi}{right}"
        return each if self.total is None else f"{each}, with sum {self.total}"


def _sum(values: Sequence[mpq], counts: Sequence[int]) -> mpq:
    return sum((n * x for n, x in zip(counts, values, strict=True)), ZERO)
