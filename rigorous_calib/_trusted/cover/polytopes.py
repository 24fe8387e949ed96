"""Polytopes of distributions, whose vertices are derived exactly from the cuts that define them."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from .. import limits
from ..errors import require
from ..intervals.ends import ZERO, bits
from ..problem.problem import Problem
from ..problem.target import Case, Point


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
        require(
            self.constraints < limits.TREE_DEPTH, f"a tree is over {limits.TREE_DEPTH} cuts deep"
        )
        used = [(k, a) for k, a in enumerate(cut.normal) if a]
        heights = [sum([a * v[k] for k, a in used], ZERO) - cut.level for v in self.vertices]
        below = [i for i, height in enumerate(heights) if height < 0]
        above = [i for i, height in enumerate(heights) if height > 0]
        on = [(v, f) for v, f, h in zip(self.vertices, self.faces, heights, strict=True) if h == 0]
        for i, j in self._edges(below, above):
            share = heights[i] / (heights[i] - heights[j])
            require(bits(share) <= limits.BITS // 8, "the coordinates of a vertex are too long")
            pairs = zip(self.vertices[i], self.vertices[j], strict=True)
            crossing = tuple([a if a == b else a + share * (b - a) for a, b in pairs])
            on.append((crossing, self.faces[i] & self.faces[j]))
            require(len(on) + len(heights) <= limits.CELL_VERTICES, "a cell has too many vertices")
        shared, faces = [v for v, _ in on], [f | 1 << self.constraints for _, f in on]
        lower, upper = (
            Polytope(
                (*[self.vertices[i] for i in side], *shared),
                (*[self.faces[i] for i in side], *faces),
                self.constraints + 1,
            )
            for side in (below, above)
        )
        return lower, upper

    def _edges(self, below: list[int], above: list[int]) -> list[tuple[int, int]]:
        """Two vertices span an edge exactly if no third lies on all the faces that they share."""
        faces, edges = self.faces, []
        fewest = len(self.vertices[0]) - 2 if below else 0  # a line needs that many equations
        for i in below:
            near = [j for j, f in enumerate(faces) if (faces[i] & f).bit_count() >= fewest]
            for j in set(near).intersection(above):
                common = faces[i] & faces[j]
                if not any(faces[k] & common == common for k in near if k != i and k != j):
                    edges.append((i, j))
        return sorted(edges)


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
