"""Polytopes of distributions, whose vertices are derived exactly from the cuts that define them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from gmpy2 import mpq

from .. import limits
from ..errors import require
from ..intervals.ends import ZERO, bits
from ..problem.problem import Problem
from ..problem.target import Case, Point
from ..work import spend

T = TypeVar("T")


class HalfSpace(NamedTuple):
    """The p with normal . p >= level."""

    normal: Sequence[mpq | int]
    level: mpq


class Polytope(NamedTuple):
    """Bit i of faces[v] is set if vertex v lies on the boundary of constraint i."""

    vertices: tuple[Point, ...]
    faces: tuple[int, ...]
    constraints: int

    def split(self, cut: HalfSpace) -> tuple["Polytope", "Polytope"]:
        """The parts below and above the cut. Both keep what lies on it."""
        return self.divide(cut).parts

    def divide(self, cut: HalfSpace) -> "Division":
        depth = limits.TREE_DEPTH
        require(self.constraints < depth, f"a tree is over {depth} cuts deep")
        vertices, faces = list(self.vertices), list(self.faces)
        heights = [-cut.level] * len(vertices)
        for k, a in enumerate(cut.normal):
            if a:
                spend(len(heights) * (2 + bits(mpq(a)) // 128))
                heights = [h + a * v[k] for h, v in zip(heights, vertices, strict=True)]
        below = [i for i, height in enumerate(heights) if height < 0]
        above = [i for i, height in enumerate(heights) if height > 0]
        on = [i for i, height in enumerate(heights) if not height]
        crossings = []
        for i, j in self._edges(below, above):
            share = heights[i] / (heights[i] - heights[j])
            require(bits(share) <= limits.BITS // 8, "the coordinates of a vertex are too long")
            spend(6 + 2 * len(cut.normal), 4 * bits(share))
            on.append(len(vertices))
            require(len(on) + len(heights) <= limits.CELL_VERTICES, "a cell has too many vertices")
            pairs = zip(vertices[i], vertices[j], strict=True)
            vertices.append(tuple([a if a == b else a + share * (b - a) for a, b in pairs]))
            faces.append(faces[i] & faces[j])
            crossings.append((vertices[-1], i, j, share))
        for i in on:
            faces[i] |= 1 << self.constraints
        sides, count = (below + on, above + on), self.constraints + 1
        lower, upper = (Polytope(picked(vertices, x), picked(faces, x), count) for x in sides)
        return Division((lower, upper), sides, crossings)

    def _edges(self, below: list[int], above: list[int]) -> Iterator[tuple[int, int]]:
        """Two vertices span an edge exactly if no third lies on all the faces that they share."""
        faces = self.faces
        fewest = len(self.vertices[0]) - 2 if below else 0  # a line needs that many equations
        targets = set(above)
        for i in below:
            own = faces[i]
            near = {j: own & f for j, f in enumerate(faces) if (own & f).bit_count() >= fewest}
            spend((len(faces) + len(above) + len(near) ** 2 // 4) // 8)
            for j, common in near.items():
                if j in targets and [x & common for x in near.values()].count(common) == 2:
                    yield i, j


class Division(NamedTuple):
    """The old vertices keep their numbers, and the points where the cut crosses an edge follow."""

    parts: tuple[Polytope, Polytope]
    sides: tuple[list[int], list[int]]  # the numbers of each part's vertices
    crossings: list[tuple[Point, int, int, mpq]]  # each is that share of the way from i to j


def picked(items: Sequence[T], numbers: list[int]) -> tuple[T, ...]:
    return tuple([items[i] for i in numbers])


def root(problem: Problem, size: int, case: Case, gap: mpq) -> Polytope:
    """The distributions of a case at which the predicted action has a regret of `gap` or more."""
    corners = tuple(tuple(mpq(int(i == k)) for i in range(size)) for k in range(size))
    polytope = Polytope(corners, tuple(2**size - 1 - 2**k for k in range(size)), size)
    leads = [(a, b, ZERO) for a, b in case.order] + [(case.best, case.predicted, gap)]
    for better, taken, level in leads:
        normal = [problem.target.regret(corner, taken, better) for corner in corners]
        polytope = polytope.split(HalfSpace(normal, level))[1]
    return polytope


def roots(problem: Problem, size: int, gap: mpq) -> list[tuple[Case, Polytope]]:
    """Those that are not empty. An action may never be best, or never be so much worse."""
    found = ((case, root(problem, size, case, gap)) for case in problem.cases(size))
    return [(case, polytope) for case, polytope in found if polytope.vertices]
