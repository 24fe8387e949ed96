"""Any piecewise-linear loss on any piecewise-linear region, exactly.

A linear program bounds each maximum only from below. Where that is not enough, the search
branches on which argument the maximum equals.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from gmpy2 import mpq

from ..._format.leaves import PLAIN, leaf
from ..._trusted.formulas.graph import Node, subtract, walk
from ..._trusted.formulas.ranges import Limits
from ..._trusted.intervals.ends import NEG_INF, ZERO, End, finite
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..._trusted.targets.model import BEYOND, TargetModel
from ..._trusted.targets.regions import Walls
from ..budget import Budget
from ..formulas.floats import Array
from ..pointwise.constrained import ConstrainedRisk
from ..pointwise.oracles.base import Minimum
from ..pointwise.planes import maximum_planes
from ..pointwise.relaxation import Relaxation
from .oracles import Regional
from .pieces import Piece, as_they_are, emptiness, written


@dataclass
class _Branch:
    """Its program is kept, since the next p is solved quickest from the last minimiser."""

    piece: Piece
    program: Relaxation
    undecided: list[Node]
    cases: dict[Node, list["_Branch"]] = field(default_factory=dict)


def _harmful(roots: Sequence[Node]) -> list[Node]:
    """The maxima by whose rise some root may fall, the outer ones first."""
    order = list(reversed(walk(roots)))
    signs: dict[Node, set[bool]] = {x: {True} if x in roots else set() for x in order}
    for x in order:
        weights = x.atom.parameters[1:] if x.is_linear else [mpq(1)] * len(x.args)
        for weight, argument in zip(weights, x.args, strict=True):
            signs[argument] |= {rises == (weight > 0) for rises in signs[x]}
    return [x for x in order if False in signs[x] and x.args and x.variables and not x.is_linear]


class PiecewiseLinear(Regional):
    exact = True

    def __init__(self, model: TargetModel) -> None:
        super().__init__(model)
        self._roots: dict[int | None, _Branch] = {}

    def _branch(self, walls: Walls, decided: frozenset[Node]) -> _Branch:
        risk = ConstrainedRisk(self.model, walls)
        planes = [plane for x in risk.nodes if x.variables for plane in maximum_planes(x)]
        program = Relaxation(risk, self.model.box(), planes)
        piece = Piece(walls, as_they_are(walls))
        program.leaf([ZERO] * self.model.size)
        if program.breach > 0:
            piece.emptiness = emptiness(self.model, piece, program)
        harmful = _harmful([*risk.losses, *walls])
        return _Branch(piece, program, [x for x in harmful if x not in decided])

    def _cases(self, branch: _Branch, top: Node, decided: frozenset[Node]) -> list[_Branch]:
        if top not in branch.cases:
            walls = [(*branch.piece.walls, subtract(top, argument)) for argument in top.args]
            branch.cases[top] = [self._branch(x, decided) for x in walls]
        return branch.cases[top]

    def _search(self, branch: _Branch, decided: frozenset[Node], p: Point, best: Minimum) -> Json:
        """Lowers `best` to the least risk in the branch, and proves that none there is lower."""
        piece = branch.piece
        program = branch.program
        if piece.emptiness:
            return piece.emptiness
        numbers = program.leaf(p)
        if numbers is None and not branch.undecided:
            best.value = NEG_INF
            return PLAIN
        if numbers is None:
            top: Node | None = branch.undecided[0]
        else:
            losses = zip(p, self.model.risk.losses, strict=True)
            value = sum((x * program.value(loss) for x, loss in losses), ZERO)
            top = _most_overstated(branch) if value < best.value else None
            if top is None and value < best.value:
                best.value = value
                best.x = np.array(program.scores, object)
        if top is None:
            tree = [leaf(self.model, numbers or [], program.risk)]
            return written(self.model, piece.walls, piece.constraints, tree)
        decided |= {top}
        cases = self._cases(branch, top, decided)
        # The argument that is largest at the minimiser is the likeliest to hold a low risk.
        first = sorted(range(len(cases)), key=lambda i: -program.value(top.args[i]))
        proofs = {i: self._search(cases[i], decided, p, best) for i in first}
        return {
            "max": self.model.graph.nodes.index(top),
            "cases": [*map(proofs.get, sorted(first))],
        }

    def minimise(
        self,
        ps: Sequence[Point],
        predicted: int | None,
        accuracy: float,
        starts: Array | None = None,
    ) -> list[Minimum]:
        if predicted not in self._roots:
            self._roots[predicted] = self._branch(self.model.walls(predicted), frozenset())
        found = []
        for p in ps:
            best = Minimum(BEYOND, np.array([ZERO] * self.model.dim, object))
            best.proof = self._search(self._roots[predicted], frozenset(), p, best)
            best.bound = best.level
            found.append(best)
        return found

    def prove(
        self,
        p: Point,
        predicted: int | None,
        least: Minimum,
        needed: End | float,
        budget: Budget,
        boxes: int = 3000,
    ) -> None:
        """Each minimum is proved as it is found."""


def _most_overstated(branch: _Branch) -> Node | None:
    """The undecided maximum that the minimiser lifts furthest above its value, if any."""
    program = branch.program
    values = Limits(program.scores)
    excess: dict[Node, mpq] = {x: program.value(x) - finite(values[x].hi) for x in branch.undecided}
    if not any(excess.values()):
        return None
    return max(
        excess, key=lambda x: (program.value(x) > max(map(program.value, x.args)), excess[x])
    )
