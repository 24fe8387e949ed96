"""Cuts the region of an action into convex pieces, and writes their proofs for the checker."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gmpy2 import mpq

from ..._format.leaves import leaf
from ..._trusted.errors import InputError
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import Node, linear, subtract
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.reading import Json
from ..._trusted.targets.model import TargetModel
from ..._trusted.targets.regions import Walls
from ..fractions import texts
from ..pointwise.constrained import ConstrainedRisk
from ..pointwise.inside import inside
from ..pointwise.relaxation import Relaxation

MOST_PIECES = 400


class Constraint(NamedTuple):
    """node <= 0, which follows from so much of each wall, with these slopes of maxima."""

    node: Node
    walls: Mapping[int, mpq]
    slopes: Mapping[tuple[Node, int], mpq]


def as_they_are(walls: Walls) -> list[Constraint]:
    return [Constraint(wall, {i: ONE}, {}) for i, wall in enumerate(walls)]


def _added(amounts: Mapping[Json, mpq], key: Json, amount: mpq) -> dict[Json, mpq]:
    return {**amounts, key: amounts.get(key, ZERO) + amount}


class _Undecided(Exception):
    """A maximum with a negative weight, of which no argument was chosen."""


def _affine(given: Constraint, chosen: Mapping[Node, tuple[int, int]]) -> Iterator[Constraint]:
    """A maximum is at least each argument, and at most the one of a wall that chooses it."""
    maxima = [(w, x) for w, x in given.node.parts[1] if isinstance(x.atom, Max) and x.variables]
    if not maxima:
        yield given
        return
    weight, top = maxima[0]
    if weight < 0 and top not in chosen:
        raise _Undecided(top)
    for i in range(len(top.args)) if weight > 0 else chosen[top][1:]:
        node = linear([(ONE, given.node), (-weight, top), (weight, top.args[i])])
        if weight > 0:
            step = given._replace(node=node, slopes=_added(given.slopes, (top, i), weight))
        else:
            step = given._replace(node=node, walls=_added(given.walls, chosen[top][0], -weight))
        yield from _affine(step, chosen)


def written(
    model: TargetModel, walls: Walls, constraints: Sequence[Constraint], tree: Json
) -> Json:
    """A tree of boxes whose leaves list the constraints' multipliers last among their pairs."""
    return [
        entry if "cut" in entry else _written_leaf(model, len(walls), constraints, dict(entry))
        for entry in tree
    ]


def _written_leaf(
    model: TargetModel, count: int, constraints: Sequence[Constraint], found: dict[str, Json]
) -> Json:
    pairs = found.pop("pairs", [])
    first = len(pairs) - len(constraints)
    multipliers = [ZERO] * count
    slopes = {name: list(map(mpq, x)) for name, x in found.pop("slopes", {}).items()}
    for constraint, amount in zip(constraints, map(mpq, pairs[first:]), strict=False):
        for i, share in constraint.walls.items():
            multipliers[i] += amount * share
        for (top, i), share in constraint.slopes.items() if amount else ():
            name = str(model.graph.nodes.index(top))
            slopes.setdefault(name, [ZERO] * len(top.args))[i] += amount * share
    found |= {"slopes": {name: texts(x) for name, x in slopes.items()}} if slopes else {}
    found |= {"pairs": pairs[:first]} if set(pairs[:first]) - {"0"} else {}
    return found | ({"walls": texts(multipliers)} if any(multipliers) else {})


class PieceModel(TargetModel):
    """The loss on one convex piece. An ordinary oracle takes that for the whole score set."""

    def __init__(self, whole: TargetModel, constraints: Sequence[Constraint]) -> None:
        vars(self).update(vars(whole))
        self.risk = ConstrainedRisk(whole, [x.node for x in constraints])


@dataclass(eq=False)
class Piece:
    """The part of a region behind its walls. It is cut by cases of `top`, or else is convex."""

    walls: Walls
    constraints: list[Constraint] = field(default_factory=list)
    top: Node | None = None
    cases: list["Piece"] = field(default_factory=list)
    emptiness: Json = None  # its proof

    @property
    def is_convex(self) -> bool:
        """And not empty."""
        return self.top is None and self.emptiness is None

    def convex_parts(self) -> Iterator["Piece"]:
        if self.is_convex:
            yield self
        for case in self.cases:
            yield from case.convex_parts()

    def proof(self, model: TargetModel, of_part: Callable[["Piece"], Json]) -> Json:
        if self.top is None:
            return self.emptiness or written(model, self.walls, self.constraints, of_part(self))
        cases = [case.proof(model, of_part) for case in self.cases]
        return {"max": model.graph.nodes.index(self.top), "cases": cases}


def emptiness(model: TargetModel, piece: Piece, program: Relaxation) -> Json:
    """The proof that a program has no point, from the multipliers that price its breach."""
    numbers = program.leaf([ZERO] * model.size) or []
    scale = max(map(abs, numbers), default=ONE) or ONE
    tree = [leaf(model, [x / scale for x in numbers], program.risk)]
    return [written(model, piece.walls, piece.constraints, tree)[0] | {"empty": True}]


Choices = dict[Node, tuple[int, int]]  # for a maximum: the wall that chooses, and the argument


def _examined(model: TargetModel, walls: Walls, chosen: Choices) -> Piece:
    """The piece with the constraints that are affine by now, and the maximum to cut by next."""
    piece = Piece(walls)
    found = dict[Node, Constraint]()
    for i, wall in enumerate(as_they_are(walls)):
        others = {top: choice for top, choice in chosen.items() if choice[0] != i}
        try:
            found = {x.node: x for x in _affine(wall, others)} | found
        except _Undecided as undecided:
            piece.top = piece.top or undecided.args[0]
    piece.constraints = [
        x for x in found.values() if x.node.rational is None or x.node.rational > 0
    ]
    if inside(model, [x.node for x in piece.constraints]).depth >= 0:
        return piece
    program = Relaxation(PieceModel(model, piece.constraints).risk, model.box(), [])
    return Piece(walls, emptiness=emptiness(model, piece, program))


def _depth_first(model: TargetModel, action: int) -> Iterator[Piece]:
    """Each piece, before its cases are made."""

    def visit(piece: Piece, chosen: Choices) -> Iterator[Piece]:
        yield piece
        if (top := piece.top) is None:
            return
        for i, argument in enumerate(top.args):
            choices = chosen | {top: (len(piece.walls), i)}
            piece.cases.append(_examined(model, (*piece.walls, subtract(top, argument)), choices))
            yield from visit(piece.cases[-1], choices)

    for count, piece in enumerate(visit(_examined(model, model.walls(action), {}), {})):
        if count > MOST_PIECES:
            raise InputError(f"the region of action {action} has over {MOST_PIECES} pieces")
        yield piece


def pieces(model: TargetModel, action: int) -> Piece:
    """For a decoder that is piecewise linear in the variables of the model's view."""
    return [*_depth_first(model, action)][0]


def has_scores(model: TargetModel, action: int) -> bool:
    return any(piece.is_convex for piece in _depth_first(model, action))
