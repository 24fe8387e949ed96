"""Floors under delta_max, from the rules `cover` and `refine` of docs/rules/cells.md."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.checker.knots import Knots, clearances, lower_hull
from ..._trusted.cover import polytopes
from ..._trusted.cover.clearance import chord
from ..._trusted.cover.polytopes import HalfSpace, Polytope, picked
from ..._trusted.intervals.ends import NEG_INF, ZERO, End, finite, is_finite
from ..._trusted.problem.target import Case, Point
from ..._trusted.reading import Json
from ..errors import Shortfall
from ..pointwise.views import Least
from ..pointwise.witnesses import Costs, costs, support
from ..script import cases, listed, real, reals, vector
from ..steps import Proof, Step
from .floors import Floor, Line


def segments(knots: Knots) -> list[Line]:
    """Neighbours on one line are merged."""
    found: list[Line] = []
    for (a, u), (b, v) in pairwise(knots):
        slope = (v - u) / (b - a)
        start = found.pop().lo if found and found[-1].slope == slope else a
        found.append(Line(start, b, u - slope * a, slope))
    return found


@dataclass(frozen=True, eq=False)
class _Corner:
    """A vertex. Where a cut has made it, it lies that share of the way between two others."""

    p: Point
    ends: tuple["_Corner", ...] = ()
    share: mpq = ZERO


@dataclass
class _Cell:
    """It has a witness, or parts, or both if a leaf was refined."""

    case: Case
    polytope: Polytope
    corners: Sequence[_Corner]
    step: Step | None = None
    entry: Json = None
    cut: HalfSpace | None = None
    parts: list["_Cell"] = field(default_factory=list)


class _Leaf(NamedTuple):
    clearance: End
    under: list[Line]  # each lies under the excess risk, as a function of the regret
    costs: Costs | None = None


def _through_zero(cut: HalfSpace, side: int = 1) -> list[mpq]:
    """On the simplex, the half-space is where the product with this vector is at least 0."""
    return [side * (x - cut.level) for x in cut.normal]


def _vertices(points: Sequence[Point]) -> str:
    return listed(map(reals, points))


class Cover(Floor):
    def __init__(self, proof: Proof, steps: Sequence[Step]) -> None:
        self.proof = proof
        self.script = proof.script
        self.problem = proof.problem
        self.size = reading.integer(self.problem.classes, 2, 64)
        self.knots = tuple((e, v) for e, v in map(reading.rationals, steps[0].entries["floor"]))
        self._leaves: list[_Cell] = []
        self._proofs: dict[tuple[int, Point], list[tuple[Step, Json]]] = {}
        self._listed = cache(self._least)
        self._wrong = cache(self._at_corner)
        self._bounds: dict[int, _Leaf] = {}
        self._roots = self._grown(steps)
        self.clearance = min(self._clearance(cell) for cell in self._roots)
        if not is_finite(self.clearance):
            raise Shortfall("the slopes at a vertex of the rule cover have no Coq proof")
        raised = tuple((e, v + finite(self.clearance)) for e, v in self.knots)
        last = raised[-1][0]
        top = self.problem.target.largest_regret
        beyond = [Line(last, top, raised[-1][1], ZERO)] * (last < top or len(raised) == 1)
        super().__init__(proof, raised[0][0], segments(raised) + beyond)

    def _grown(self, steps: Sequence[Step]) -> list[_Cell]:
        first = self.knots[0][0]
        roots = [
            _Cell(case, polytope, list(map(_Corner, polytope.vertices)))
            for case, polytope in polytopes.roots(self.problem, self.size, first)
        ]
        for cell, part in zip(roots, steps[0].entries["roots"], strict=True):
            self._divide([cell], steps[0], part)
        for step in steps[1:]:
            self._divide([self._leaves[n] for n in step.entries["leaves"]], step, step.entries)
        return roots

    def _divide(self, tops: Sequence[_Cell], step: Step, part: Json) -> None:
        for p, tree in part["vertices"]:
            key = tops[0].case.predicted, reading.rationals(p)
            self._proofs.setdefault(key, []).append((step, tree))
        entries = iter(part["cells"])
        for top in tops:
            top.parts = [self._tree(_Cell(top.case, top.polytope, top.corners), step, entries)]

    def _tree(self, cell: _Cell, step: Step, entries: Iterator[Json]) -> _Cell:
        entry = next(entries)
        if "cut" not in entry:
            cell.step = step
            cell.entry = entry
            self._leaves.append(cell)
            return cell
        cell.cut = HalfSpace(reading.rationals(entry["cut"]), reading.rational(entry["at"]))
        parts, sides, crossings = cell.polytope.divide(cell.cut)
        old = cell.corners
        corners = [*old, *(_Corner(p, (old[i], old[j]), share) for p, i, j, share in crossings)]
        for part, side in zip(parts, sides, strict=True):
            below = _Cell(cell.case, part, picked(corners, side))
            cell.parts.append(self._tree(below, step, entries))
        return cell

    def _least(self, predicted: int, p: Point) -> Least:
        """G_j(p), by the proofs that are listed."""
        found = self._proofs.get((predicted, p), [])
        bounds = [
            self.proof.view(step, self.size).least(p, tree, predicted) for step, tree in found
        ]
        return max(bounds, key=lambda x: x.value, default=Least(NEG_INF, ""))

    def _at_corner(self, predicted: int, corner: _Corner) -> Least:
        """Or by the chord between the corner's ends, since a risk is linear in p."""
        own = self._listed(predicted, corner.p)
        if not corner.ends:
            return own
        a, b = (self._wrong(predicted, end) for end in corner.ends)
        value = chord(a.value, b.value, corner.share)
        if value <= own.value:
            return own
        size = self.size
        premises = f"scores {size} s -> predicts {size} s {predicted}"
        claim = f"s : {premises} -> {value} <= risk {size} s {vector(corner.p)}"
        steps = ["intros S P.", f"generalize ({a.lemma} s S P) ({b.lemma} s S P); spell; lra."]
        return Least(value, self.script.lemma("chord", claim, steps))

    def _gaps(self, cell: _Cell) -> list[mpq]:
        best, predicted, _ = cell.case
        return [self.problem.target.regret(v, predicted, best) for v in cell.polytope.vertices]

    def _vertex_rule(self, cell: _Cell, step: Step) -> _Leaf:
        vertices = cell.polytope.vertices
        found = None
        bounds: list[End] = [ZERO] * len(vertices)
        if cell.entry:
            view = self.proof.view(step, self.size, "scores")
            found = costs(view, view.model.witness(cell.entry), support(vertices), None)
            predicted = cell.case.predicted
            bounds = [self._wrong(predicted, x).value - found.at(x.p) for x in cell.corners]
        if not all(map(is_finite, bounds)):
            return _Leaf(NEG_INF, [])
        hull = lower_hull(list(zip(self._gaps(cell), map(finite, bounds), strict=True)))
        flat = [Line(ZERO, ZERO, finite(min(bounds)), ZERO)]
        if len(self.knots) == 1:
            return _Leaf(min(bounds) - self.knots[0][1], flat, found)
        return _Leaf(-max(clearances(self.knots, hull)), segments(hull) or flat, found)

    def _own(self, cell: _Cell) -> _Leaf:
        if id(cell) not in self._bounds and cell.step:
            self._bounds[id(cell)] = self._vertex_rule(cell, cell.step)
        return self._bounds.get(id(cell), _Leaf(NEG_INF, []))

    def _clearance(self, cell: _Cell) -> End:
        below = min(map(self._clearance, cell.parts), default=NEG_INF)
        return max(self._own(cell).clearance, below)

    def _holds(self, case: Case) -> str:
        """The name of a predicate of p."""
        size = self.size
        regret = f"{self.knots[0][0]} <= eps <= regret {size} p {case.predicted} {case.best}"
        premises = f"scores {size} s -> predicts {size} s {case.predicted} -> {regret}"
        claim = f"{self.floor} eps (risk {size} s p - least_risk {size} p)"
        return self.script.define("holds", f"p := forall s eps, {premises} -> {claim}")

    def _cut(self, whole: Polytope, normal: Sequence[mpq], part: Polytope) -> str:
        """A line that takes the hypothesis V, that p is inside the whole, to the part."""
        over = [
            v for v in whole.vertices if sum(a * x for a, x in zip(normal, v, strict=True)) >= 0
        ]
        under = [v for v in whole.vertices if v not in over]
        tactic = f"cut_cell {_typed(over)} {_typed(under)} {reals(normal)} V"
        return (
            f"assert (W : inside {self.size} {_vertices(part.vertices)} p) by ({tactic}). "
            "clear V. rename W into V."
        )

    def _in_leaf(self, cell: _Cell) -> list[str]:
        leaf = self._own(cell)
        size = self.size
        best, predicted, _ = cell.case
        vertices = cell.polytope.vertices
        allowed = self.proof.admissible(size)
        excess = f"risk {size} s p - least_risk {size} p"
        regret = f"regret {size} p {predicted} {best}"
        steps = ["intros s eps S P E."]
        gaps = self._gaps(cell)
        claims = [f"{line.text(regret)} <= {excess}" for line in leaf.under]
        if leaf.costs is None:
            steps.append(f"pose proof (least_risk_le _ _ _ {allowed} D S).")
        else:
            zeros = [y for y in range(size) if y not in support(vertices)]
            steps += [f"assert (p {y}%nat = 0) by (never {y}%nat D V)." for y in zeros]
            near = f"({leaf.costs.lemma} p D ltac:(tauto))"
            cited = " ".join(f"({self._wrong(predicted, x).lemma} s S P)" for x in cell.corners)
            steps.append(f"pose proof (least_risk_near _ _ _ _ {allowed} D {near}) as U.")
            for line, claim in zip(leaf.under, claims, strict=True):
                gap = f"{real(line.slope)} * (cost {predicted} y - cost {best} y)"
                z = (
                    f"(fun y => loss {size} s y - {vector(leaf.costs.costs)} y - "
                    f"{real(line.offset)} - {gap})"
                )
                at_vertices = f"ltac:(generalize {cited}; clear; spell; intros; parts; lra)"
                steps.append(
                    f"assert ({claim}) by (generalize (V {z} {at_vertices}) U (proj2 D); "
                    "clear; spell; lra)."
                )
        if len(self.knots) > 1:
            steps.append(
                f"pose proof (regret_between {real(min(gaps))} {real(max(gaps))} "
                f"{predicted} {best} D V ltac:(clear; spell; parts; lra))."
            )
        return [*steps, f"clear D V S P. unfold {self.floor}. parts; lra."]

    def _cell(self, cell: _Cell) -> str:
        """The lemma that the floor holds on the cell. A witness that is enough hides its parts."""
        if self._own(cell).clearance >= self.clearance:
            steps = self._in_leaf(cell)
        elif cell.cut is None:
            return self._cell(cell.parts[0])
        else:
            steps = [
                f"destruct (Rle_lt_dec (dot {self.size} p "
                f"{vector(_through_zero(cell.cut))}) 0) as [C | C]; spell_in C."
            ]
            for side, part in zip((-1, 1), cell.parts, strict=True):
                inside = self._cut(cell.polytope, _through_zero(cell.cut, side), part.polytope)
                steps.append(f"{{ {inside} exact ({self._cell(part)} p D V). }}")
        inside = f"inside {self.size} {_vertices(cell.polytope.vertices)} p"
        claim = f"p : distribution {self.size} p -> {inside} -> {self._holds(cell.case)} p"
        return self.script.lemma("cell", claim, ["intros D V.", *steps])

    def _in_root(self, case: Case) -> list[str]:
        """From linear hypotheses that put p in the root, to the floor."""
        size = self.size
        regret = self.problem.target.regret
        corners = tuple(tuple(mpq(int(i == k)) for i in range(size)) for k in range(size))
        polytope = Polytope(corners, tuple(2**size - 1 - 2**k for k in range(size)), size)
        steps = [f"assert (V : inside {size} {_vertices(corners)} p) by (whole_simplex D)."]
        leads = [(a, b, ZERO) for a, b in case.order]
        for better, taken, level in [*leads, (case.best, case.predicted, self.knots[0][0])]:
            cut = HalfSpace([regret(corner, taken, better) for corner in corners], level)
            whole = polytope
            polytope = polytope.split(cut)[1]
            steps.append(self._cut(whole, _through_zero(cut), polytope))
        for cell in self._roots:
            if cell.case == case:
                return [*steps, f"apply ({self._cell(cell)} p D V s eps S P); spell; lra."]
        return [*steps, "destruct (inside_nothing _ _ D V)."]

    def _by_symmetry(self) -> list[str]:
        (case,) = self.problem.cases(self.size)
        return [
            f"apply (sorted_suffices {self.size} eps ({self.floor} eps)); [lia | lra |].",
            "intros p s D S P G O. spell_in G. pose proof (proj2 D) as T. spell_in T.",
            *(f"pose proof (O {a}%nat {b}%nat ltac:(lia))." for a, b in case.order),
            *self._in_root(case),
        ]

    def _by_cases(self) -> list[str]:
        roots = {(x.predicted, x.best): x for x in self.problem.cases(self.size)}
        actions = self.problem.target.actions(self.size)
        pattern = cases(len(actions))
        steps = [
            "intros p s D S W. pose proof (proj2 D) as T. spell_in T.",
            "apply against_best in W as (a & b & A & B & P & G & O).",
            f"destruct A as {pattern}, B as {pattern}; spell_in G; spell_in O.",
        ]
        for a in actions:
            for b in actions:
                steps += ["{", *(self._in_root(roots[a, b]) if a != b else ["exfalso. lra."]), "}"]
        return steps

    def steps(self) -> list[str]:
        is_symmetric = len(self.problem.cases(self.size)) == 1
        return self._by_symmetry() if is_symmetric else self._by_cases()


def _typed(points: Sequence[Point]) -> str:
    return _vertices(points) if points else "(@nil (list R))"


def covers(proof: Proof) -> list[Cover]:
    runs: list[list[Step]] = []
    for step in proof.each("cover", "refine"):
        if step.entries["rule"] == "cover":
            runs.append([])
        runs[-1].append(step)
    return [Cover(proof, run) for run in runs]
