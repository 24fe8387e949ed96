"""Turns the float gradients at a minimiser into exact slopes that cancel exactly.

The slope rule bounds each node by its conjugate, and leaves a linear function of the scores. That
is bounded below only if it is 0, and rounding leaves a small residual. One exact elimination
removes it, by moving the slopes that move most easily.

Slopes are numbered as the columns of `Gradients`: the arguments of the nodes, then the walls.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas.graph import Node
from ..._trusted.intervals.ends import ZERO
from ..._trusted.pointwise.model import Model
from ..._trusted.problem.target import Point
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array, significant
from .circuit import Circuit
from .elimination import Elimination, Vector, less
from .gradients import Gradients
from .region import Region

_SUM = -1  # the number of the multiplier of a fixed sum of the scores

# For a slope that is tied to the largest of its node: that one, and its counterweight.
Tie = tuple[int, mpq]
Ties = dict[int, Tie]
Move = tuple[int, Tie | None]  # of one slope, or of the multiplier of the sum
Amounts = dict[int, mpq]


class Rounder:
    def __init__(self, model: Model, circuit: Circuit, region: Region) -> None:
        self.model = model
        self.circuit = circuit
        self.region = region
        self.nodes = [x for layer in circuit.layers for x in layer.nodes]
        self.owner = [x for x in self.nodes for _ in x.args]  # of each slope
        self.first = {x: self.owner.index(x) for x in self.nodes}  # its first slope
        self.inputs = [self._sparse(a) for x in self.nodes for a in x.args]
        self.outputs = [self._sparse(loss) for loss in model.risk.losses]
        self.has_sum = model.graph.region.total is not None
        # In a flat circuit no node is inside another, so the residual is linear in the slopes.
        self.is_flat = all(layer.flat is not None for layer in circuit.layers)
        self.rounds_safely = self.is_flat and all(x.floats.rounds_safely for x in circuit.layers)
        self.walls = [[-a for a in row] for row in region.exact_rows]
        self.columns = [circuit.column[x] for x in self.owner]
        self.flat_effects = self._effects([ZERO] * len(self.inputs))
        self.several = [x for x in self.nodes if not floats_of(x.atom).is_unary]
        self.listed = [
            (self.first[x], self.first[x] + len(x.args), x.atom.slope_count(x) > len(x.args))
            for x in model.risk.nodes
            if x.variables
        ]

    def leaves(
        self, ps: Sequence[Point], found: Gradients, rows: Sequence[int]
    ) -> Iterator[tuple[Vector, bool]]:
        """For each row, the numbers of a leaf, and whether they are sure to give a good bound."""
        shared = self._elimination(self.flat_effects)
        # Slopes of about the same ease keep their order, so that rows share their eliminations.
        orders = np.argsort(-np.floor(np.log2(found.ease + 1e-300) / 3), kind="stable")
        return (self._leaf(ps[row], found, row, orders[row].tolist(), shared) for row in rows)

    def _leaf(
        self, p: Point, found: Gradients, row: int, order: list[int], shared: Elimination[Move]
    ) -> tuple[Vector, bool]:
        p = tuple([x * n for x, n in zip(p, self.model.counts, strict=True)])
        ratios, ties = self._exact_ratios(found.ratios[row].tolist(), found.arguments[row])
        slopes, residual = self._backward(p, ratios, {})
        elimination = shared if self.is_flat else self._elimination(self._effects(ratios))
        cancelling = self._cancel(residual, ties, order, elimination)
        moves = cancelling or {}
        of_sum = moves.pop(_SUM, ZERO)
        room = found.room[row].tolist()
        fits = cancelling is not None and all(abs(a) < 1e-2 * room[k] for k, a in moves.items())
        for k in [k for k in moves if k in ties]:
            leader, counterweight = ties[k]
            moves[leader] = moves.get(leader, ZERO) - counterweight * moves[k]
        if not self.is_flat:
            slopes = self._backward(p, ratios, moves)[0]
        for k, amount in moves.items():
            if self.is_flat or k >= len(self.inputs):
                slopes[k] += amount
        numbers = self._in_checkers_order(slopes, found.arguments[row]) + [of_sum] * self.has_sum
        return numbers, fits and self.rounds_safely

    def _sparse(self, node: Node) -> list[tuple[int, mpq]]:
        """The weights of a sum, by the circuit's columns."""
        parts = [(x, weight) for weight, x in node.parts[1] if x.variables]
        return [(x.number if x.is_variable else self.circuit.column[x], w) for x, w in parts]

    def _exact_ratios(self, rounded: list[float], arguments: Array) -> tuple[Vector, Ties]:
        ratios = [mpq(*x.as_integer_ratio()) for x in rounded]
        ties: Ties = {}
        for x in self.several:
            floats = floats_of(x.atom)
            own = range(self.first[x], self.first[x] + len(x.args))
            leader = max(own, key=lambda k: abs(rounded[k]))
            for k in own:
                counterweight = floats.counterweight(arguments[k], arguments[leader])
                if counterweight is not None:
                    ties[k] = leader, counterweight
            if floats.slopes_sum_to_one:
                ratios[leader] += 1 - sum(ratios[k] for k in own)
        return ratios, ties

    def _backward(self, p: Sequence[mpq], ratios: Vector, moves: Amounts) -> tuple[Vector, Vector]:
        """The chain rule, from the losses down: the slopes, and the residual on the scores."""
        weights = [ZERO] * self.circuit.width
        for probability, sparse in zip(p, self.outputs, strict=True):
            for i, w in sparse if probability else ():
                weights[i] += probability * w
        slopes = list(ratios)
        for k in reversed(range(len(self.inputs))):
            slope = slopes[k] = ratios[k] * weights[self.columns[k]] + moves.get(k, ZERO)
            for i, w in self.inputs[k] if slope else ():
                weights[i] += slope * w
        residual = weights[: self.model.dim]
        for k, wall in enumerate(self.walls, len(self.inputs)):
            if ratios[k]:
                residual = less(residual, -ratios[k], wall)
        return slopes, residual

    def _effects(self, ratios: Vector) -> list[Vector]:
        """What one more unit of each slope adds to the residual."""
        scores = range(self.model.dim)
        gradient = [[mpq(i == k) for k in scores] for i in scores]  # of each value of the circuit
        effects: list[Vector] = []
        for x in self.nodes:
            start = len(effects)
            for sparse in self.inputs[start : start + len(x.args)]:
                effects.append([sum((w * gradient[i][k] for i, w in sparse), ZERO) for k in scores])
            own = list(zip(ratios[start:], effects[start:], strict=False))
            gradient.append([sum((r * effect[k] for r, effect in own), ZERO) for k in scores])
        return effects

    def _elimination(self, of_slopes: list[Vector]) -> Elimination[Move]:
        effects = of_slopes + self.walls

        def effect(move: Move) -> Vector:
            k, tie = move
            if k == _SUM:
                return [mpq(-n) for n in self.model.box().counts]
            return less(effects[k], tie[1], effects[tie[0]]) if tie else effects[k]

        return Elimination(effect)

    def _cancel(
        self, residual: Vector, ties: Ties, order: list[int], elimination: Elimination[Move]
    ) -> Amounts | None:
        """Moves of the slopes that remove the residual. The multiplier of the sum is free."""
        moves = ((k, ties.get(k)) for k in [_SUM] * self.has_sum + order)
        amounts = elimination.amounts(moves, [-x for x in residual])
        return None if amounts is None else {k: x for (k, _), x in amounts.items() if x}

    def _in_checkers_order(self, slopes: Vector, arguments: Array) -> Vector:
        """Each node's slopes and hints, then the multipliers of the pairs and constraints."""
        numbers = []
        for start, end, has_hints in self.listed:
            numbers += slopes[start:end]
            if has_hints:
                numbers += _either_side(arguments[start])
        of_walls = slopes[len(self.inputs) :]
        pairs, constraints = len(self.region.pairs), len(self.region.constraints)
        return numbers + [-x for x in of_walls[:pairs]] + of_walls[pairs : pairs + constraints]


def _either_side(u: float) -> Vector:
    """Hints: two short numbers between which the tangent touches."""
    reach = 4e-6 * (abs(u) + 1e-3)
    return [mpq(a) for a in significant(u + np.array([-reach, reach]), 26)]
