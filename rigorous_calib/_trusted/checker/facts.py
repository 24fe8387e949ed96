"""What the steps of a proof have established. Facts are values, and none is ever changed."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeVar

from gmpy2 import mpq

from ..errors import require
from ..formulas.tree import Formula
from ..intervals.ends import INF, ZERO, End
from ..intervals.interval import Interval
from ..problem.problem import Classes, Problem
from ..problem.target import Point
from ..work import spend
from .knots import Knots, interpolate


class Fact:
    """Unless it names a class count, a fact holds for every class count of the problem."""

    replaces_earlier: ClassVar[bool] = False  # only the last of its kind is kept

    @property
    def is_calibration(self) -> bool:
        """Whether it says that delta_max > 0 at every eps."""
        return False


@dataclass(frozen=True)
class Respelled(Fact):
    """The same problem, with another formula for the same loss. Later steps see only this one."""

    problem: Problem


@dataclass(frozen=True)
class Admissible(Fact):
    """Each L(., y) is defined and bounded below."""

    classes: Classes


@dataclass(frozen=True)
class Poolable(Fact):
    """The risk does not rise when unnamed classes of equal probability take their mean score."""

    classes: int


@dataclass(frozen=True)
class Floor(Fact):
    """delta_max(eps) >= interpolate(knots, eps), from the first knot on. The values never fall."""

    knots: Knots


@dataclass(frozen=True)
class Bound(Fact):
    """delta_max >= a formula in eps, K and delta_binary, for each eps > 0 from lo to hi."""

    formula: Formula
    lo: mpq
    hi: mpq


class Witness(NamedTuple):
    """Scores in the set, or the far end of a ray in it."""

    scores: tuple[mpq, ...]
    direction: tuple[mpq, ...] | None = None


@dataclass(frozen=True)
class Ceiling(Fact):
    """For K = sum(counts), delta_max(eps) <= interpolate(knots, eps) up to the last knot.

    The other fields say why: at each of the points, the witness costs at most that knot's value.
    """

    counts: tuple[int, ...]
    knots: Knots
    witness: Witness
    predicted: int
    points: tuple[Point, ...]

    @property
    def classes(self) -> int:
        return sum(self.counts)


Kind = TypeVar("Kind", bound=Fact)


@dataclass(frozen=True)
class Facts:
    problem: Problem
    facts: tuple[Fact, ...] = ()

    def adding(self, new: Iterable[Fact]) -> "Facts":
        added = tuple(new)
        stale = {type(fact) for fact in added if fact.replaces_earlier}
        problem = next((x.problem for x in added if isinstance(x, Respelled)), self.problem)
        kept = [x for x in self.facts if type(x) not in stale] if stale else self.facts
        return Facts(problem, (*kept, *added))

    def every(self, kind: type[Kind]) -> list[Kind]:
        spend(len(self.facts) // 8)
        return [fact for fact in self.facts if isinstance(fact, kind)]

    @property
    def floors(self) -> list[Knots]:
        return [floor.knots for floor in self.every(Floor)]

    @property
    def bounds(self) -> list[tuple[Formula, Interval]]:
        return [(bound.formula, Interval(bound.lo, bound.hi)) for bound in self.every(Bound)]

    def is_admissible(self, classes: Classes) -> bool:
        return any(fact.classes in (classes, "all") for fact in self.every(Admissible))

    def require_admissible(self, classes: Classes) -> None:
        reason = f"the loss was not shown to be defined and bounded below for K = {classes}"
        require(self.is_admissible(classes), reason)

    def lower(self, eps: mpq) -> End:
        """A lower bound on delta_max(eps). An excess risk is never negative."""
        floors = [interpolate(k, eps) for k in self.floors if k[0][0] <= eps]
        constants = [b for b, on in self.bounds if type(b) is mpq and on.lo <= eps <= on.hi]
        return max([ZERO, *floors, *constants])

    def upper(self, eps: mpq, classes: int | None = None) -> End:
        """An upper bound on delta_max(eps) for that class count, or for the best one."""
        usable = [c.knots for c in self.every(Ceiling) if classes in (None, c.classes)]
        return min([INF, *(interpolate(k, eps) for k in usable if eps <= k[-1][0])])
