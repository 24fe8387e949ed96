"""Linear programs over the slopes that a loss's terms can have on the region of one action."""

from collections.abc import Callable, Iterator, Sequence

from gmpy2 import mpq

from ..._trusted.formulas.graph import Node, linear, scale
from ..._trusted.intervals.ends import ONE, ZERO, is_finite
from ..._trusted.reading import Json
from ..._trusted.targets.moves import Moves, Region, derivative
from ..fractions import rounded
from ..pointwise.linear import LinearProgram, Row, Sparse

_PENALTY = mpq(2**50)  # for a breach of the facts, which only an empty region forces
_MOST_CUTS = 200


def _symbols(node: Node) -> list[Node]:
    return [x for _, x in node.parts[1]]


class Slopes:
    """The facts of a region as rows. Its variables are the parts of the slopes, and last a 1."""

    def __init__(self, moves: Moves, region: Region) -> None:
        self.moves = moves
        self.region = region
        symbols = dict.fromkeys(x for slope in moves.slopes.values() for x in _symbols(slope))
        named = {fact: name for name, fact in reversed(region.facts.items()) if fact.variables}
        for _ in range(2):  # facts about other symbols alone are of no use
            linked = [fact for fact in named if any(x in symbols for x in _symbols(fact))]
            symbols |= dict.fromkeys(x for fact in linked for x in _symbols(fact))
        self.column = {x: i for i, x in enumerate(symbols)}
        self.one = len(self.column)
        self.is_bounded = all(region.box[x].is_bounded for x in symbols)
        self.names = [named[fact] for fact in linked]
        # The checker finds the ranges itself, so they have no names. Each row is at least 0.
        self.rows = [*map(self.form, linked), *self._ranges()]
        opposites = ((i, scale(-1, fact)) for i, fact in enumerate(linked))
        self.equalities = [(i, linked.index(x)) for i, x in opposites if x in linked[i:]]
        self._bounded = self._program_of_bounds()
        self._cones = {is_ray: self._program_of_cone(is_ray) for is_ray in (False, True)}
        self._points: dict[bool, list[list[mpq]]] = {False: [], True: []}
        dim = moves.model.dim
        units = [[mpq(k == i) for k in range(dim)] for i in range(dim)]
        by_outcome = zip(*(moves.changes(unit, derivative) for unit in units), strict=True)
        self._derivatives = [list(map(self.form, partials)) for partials in by_outcome]

    def form(self, node: Node) -> Sparse:
        offset, terms = node.parts
        return {self.column[x]: w for w, x in terms} | ({self.one: offset} if offset else {})

    def _ranges(self) -> Iterator[Sparse]:
        for x in self.column:
            extent = self.region.box[x]
            for sign, end in ((ONE, extent.lo), (-ONE, extent.hi)):
                if is_finite(end):
                    yield self.form(linear([(sign, x)], -rounded(sign * end, digits=12)))

    def _program_of_bounds(self) -> LinearProgram:
        """Here the last variable is the breach."""
        rows = [(row | {self.one: ONE}, -row.get(self.one, ZERO)) for row in self.rows]
        rows.append(({self.one: ONE}, ZERO))
        return LinearProgram(rows, [ZERO] * self.one + [max(level for _, level in rows)])

    def _program_of_cone(self, is_ray: bool) -> LinearProgram:
        """Slopes, or only the rays along which they recede, scaled into a cube."""
        rows = [(row, ZERO) for row in self.rows]
        rows += [({k: sign}, -ONE) for k in range(self.one) for sign in (ONE, -ONE)]
        rows += [({self.one: ONE}, ZERO), ({self.one: -ONE}, ZERO if is_ray else -ONE)]
        return LinearProgram(rows, [ZERO] * (self.one + 1))

    def weights(self, node: Node, is_rounded: bool = False) -> dict[str, Json]:
        """Those of the facts that give the least upper bound on the node.

        Where all symbols are bounded, the weights need not cancel exactly, and may be rounded.
        """
        form = self.form(node)
        cost = [-form.get(k, ZERO) for k in range(self.one)]
        duals = self._bounded.minimise([*cost, _PENALTY]) or {}
        for first, second in self.equalities:
            both = min(duals.get(first, ZERO), duals.get(second, ZERO))
            duals |= {i: duals.get(i, ZERO) - both for i in (first, second)}
        if is_rounded and self.is_bounded:
            duals = {i: rounded(x, digits=14) for i, x in duals.items()}
        return {
            self.names[i]: str(x) for i, x in sorted(duals.items()) if x and i < len(self.names)
        }

    @property
    def is_empty(self) -> bool:
        self._bounded.minimise([ZERO] * self.one + [ONE])
        return self._bounded.x[-1] > 0

    def direction(
        self, near: Sequence[mpq], rest: Callable[[int], Node] | None
    ) -> list[mpq] | None:
        """The nearest d for which each derivative of L(., y) along d, plus rest(y), is at most 0.

        Without a rest, the derivatives need only be bounded above. This is by cutting planes.
        """
        is_ray = rest is None
        rests = [self.form(rest(y)) if rest else {} for y in range(len(self._derivatives))]
        cone = self._cones[is_ray]
        points = self._points[is_ray]

        def cut(y: int, z: list[mpq]) -> Row:
            row = {k: -_value(form, z) for k, form in enumerate(self._derivatives[y])}
            return {k: a for k, a in row.items() if a}, _value(rests[y], z)

        def broken(d: list[mpq], zs: list[list[mpq]]) -> list[Row]:
            found = (cut(y, z) for z in zs for y in range(len(rests)))
            return [(row, level) for row, level in found if _value(row, d) < level]

        cuts = recession(self.moves)
        for _ in range(_MOST_CUTS):
            if (d := _nearest(near, cuts)) is None:
                return None
            new = broken(d, points)
            for forms, last in zip(self._derivatives, rests, strict=True) if not new else ():
                parts = [*zip(d, forms, strict=True), (ONE, last)]
                span = range(self.one + 1)
                cone.minimise([-sum((w * x.get(k, ZERO) for w, x in parts), ZERO) for k in span])
                if cone.x not in points and (found := broken(d, [cone.x])):
                    points.append(list(cone.x))
                    new += found
            if not new:
                return d
            cuts += new[:12]
        return None


def _value(form: Sparse, x: Sequence[mpq]) -> mpq:
    return sum([a * x[k] for k, a in form.items()], ZERO)


def recession(moves: Moves) -> list[Row]:
    """What keeps a move inside the score set."""
    scores = moves.model.problem.scores
    span = range(moves.model.dim)
    rows = [{b: ONE, a: -ONE} for a, b in moves.model.box().pairs if not moves.gains_by_sorting]
    for sign, end in ((ONE, scores.lo), (-ONE, scores.hi)):
        rows += [{k: sign} for k in span] if is_finite(end) else []
        rows += [dict.fromkeys(span, sign)] if scores.total is not None else []
    return [(row, ZERO) for row in rows]


def _nearest(near: Sequence[mpq], cuts: list[Row]) -> list[mpq] | None:
    """By the distances and the largest of them. Those are variables too, and so is a breach."""
    dim = len(near)
    largest, breach = 2 * dim, 2 * dim + 1
    rows = [(row | {breach: ONE}, level) for row, level in cuts] + [({breach: ONE}, ZERO)]
    for k, x in enumerate(near):
        rows += [({dim + k: ONE, k: -sign}, -sign * x) for sign in (ONE, -ONE)]
        rows.append(({largest: ONE, dim + k: -ONE}, ZERO))
    start = max([ZERO, *(level - _value(row, near) for row, level in cuts)])
    program = LinearProgram(rows, [*near, *[ZERO] * (dim + 1), start])
    program.minimise([*[ZERO] * dim, *[ONE] * dim, mpq(dim), _PENALTY])
    return None if program.x[breach] else program.x[:dim]
