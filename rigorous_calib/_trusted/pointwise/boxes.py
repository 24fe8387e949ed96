"""Boxes of scores: bounds on each score and on each difference of two, and trees of cuts."""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from .. import limits, reading
from ..errors import require
from ..formulas.atoms.step import Step
from ..formulas.graph import Node
from ..formulas.ranges import Ranges
from ..intervals.ends import INF, ZERO, End, bits
from ..intervals.interval import Interval, point
from ..problem.scores import ScoreSet
from ..problem.target import Wall
from ..reading import Json
from ..work import spend

# (c, 0) stands for "<= c" and (c, -1) for "< c", so that the lesser tuple is the tighter bound.
Bound = tuple[End, int]


class Box(Ranges):
    """Scores x_0 .. x_(n-1), and x_n = 0. bounds[a][b] bounds x_a - x_b from above."""

    def __init__(
        self,
        bounds: list[list[Bound]],
        pairs: tuple[tuple[int, int], ...],
        counts: Sequence[int],
        total: mpq | None,
    ) -> None:
        self.bounds, self.counts, self.total = bounds, counts, total
        self.pairs = pairs  # the differences that were bounded directly; each has a multiplier
        self._tighten()
        if total is not None and not self.is_empty:
            self._use_total(total)
            self._tighten(is_again=True)
        n = len(counts)
        super().__init__([self.difference(k, n) for k in range(n)])

    @staticmethod
    def whole(scores: ScoreSet, counts: Sequence[int], walls: tuple[Wall, ...] = ()) -> "Box":
        """The closure of the score set, or its part behind some walls."""
        n = len(counts)
        bounds = [[(ZERO if a == b else INF, 0) for b in range(n + 1)] for a in range(n + 1)]
        for k in range(n):
            bounds[k][n], bounds[n][k] = (scores.hi, 0), (-scores.lo, 0)
        for a, b in walls:
            bounds[a][b] = (ZERO, 0)
        return Box(bounds, walls, counts, scores.total)

    def _tighten(self, is_again: bool = False) -> None:
        """Shortest paths. The second time, only the bounds to and from x_n have changed."""
        rows, n = self.bounds, len(self.counts)
        for m, middle in enumerate(rows):
            onward = [(b, c, strict) for b, (c, strict) in enumerate(middle) if c is not INF]
            few = onward[-1:] if is_again and m < n else onward
            starts = [(row, *row[m]) for row in rows if row[m][0] is not INF]
            spend(4 * n + len(starts) * len(few), 2 * sum([bits(c) for _, c, _ in onward]))
            for row, first, strict in starts:
                for b, second, also in onward if row is rows[n] else few:
                    row[b] = min((first + second, min(strict, also)), row[b])

    def _use_total(self, total: mpq) -> None:
        """total = the sum of count_l x_l gives x_k through the x_l, or through the x_k - x_l."""
        rows, n, size = self.bounds, len(self.counts), sum(self.counts)
        for k, count in enumerate(self.counts):
            for sign in (1, -1):
                # side(a, b) bounds sign * (x_a - x_b).
                side = rows if sign > 0 else [list(column) for column in zip(*rows, strict=True)]
                best = side[k][n]
                for anchor, share in ((n, count), (k, size)):
                    others = [(m, side[anchor][j]) for j, m in enumerate(self.counts) if j != k]
                    if all(c is not INF for _, (c, _) in others):
                        c = sum((c * m for m, (c, _) in others), sign * total) * mpq(1, share)
                        best = min((c, min([0, *(s for _, (_, s) in others)])), best)
                a, b = (k, n) if sign > 0 else (n, k)
                rows[a][b] = best

    @property
    def is_empty(self) -> bool:
        return any(row[a] < (ZERO, 0) for a, row in enumerate(self.bounds))

    def difference(self, a: int, b: int) -> Interval:
        return Interval(-self.bounds[b][a][0], self.bounds[a][b][0])

    def halves(self, a: int, b: int, c: mpq) -> list["Box"]:
        """The parts where x_a - x_b < c and x_a - x_b >= c, unless they are found empty."""
        is_new = len(self.counts) not in (a, b) and not {(a, b), (b, a)} & set(self.pairs)
        pairs = (*self.pairs, (a, b)) if is_new else self.pairs
        parts = []
        for i, j, bound in ((a, b, (c, -1)), (b, a, (-c, 0))):
            bounds = [list(row) for row in self.bounds]
            bounds[i][j] = min(bounds[i][j], bound)
            parts.append(Box(bounds, pairs, self.counts, self.total))
        return [part for part in parts if not part.is_empty]

    def as_difference(self, node: Node) -> tuple[mpq, mpq, int, int] | None:
        """(offset, weight, a, b) with node = offset + weight (x_a - x_b) and weight > 0."""
        offset, terms = node.parts
        if not node.is_affine or len(terms) not in (1, 2):
            return None
        (weight, x), other = terms[0], len(self.counts)
        if len(terms) == 2:
            if terms[1][0] != -weight:
                return None
            other = terms[1][1].number
        a, b = (x.number, other) if weight > 0 else (other, x.number)
        return offset, abs(weight), a, b

    def enclose(self, node: Node) -> Interval:
        if node.is_linear and (form := self.as_difference(node)):
            return self.difference(*form[2:]) * form[1] + form[0]
        if isinstance(node.atom, Step) and (form := self.as_difference(node.args[0])):
            offset, weight, a, b = form
            if self.bounds[a][b] < (-offset / weight, 0):
                return point(ZERO)
        return super().enclose(node)


def leaves(root: Box, entries: Json) -> Iterator[tuple[Box, Json]]:
    """The boxes of a tree listed depth first. An entry is a cut, or else a leaf."""
    pending, n = [(root, 0)], len(root.counts)
    for entry in reading.array(entries):
        require(bool(pending), "a tree of boxes goes on after its last box")
        box, depth = pending.pop()
        if type(entry) is dict and "cut" in entry:
            pair = reading.array(reading.record(entry, "cut at")["cut"], 2)
            a, b = (reading.integer(k, 0, n) for k in pair)
            require(n <= limits.COVER_CLASSES, f"a box of {n} scores is cut")
            require(a != b, "a cut compares a score with itself")
            require(depth < limits.TREE_DEPTH, f"a tree is over {limits.TREE_DEPTH} cuts deep")
            parts = box.halves(a, b, reading.rational(entry["at"]))
            pending += [(part, depth + 1) for part in reversed(parts)]
        else:
            yield box, entry
    require(not pending, "a box of scores is not covered")
