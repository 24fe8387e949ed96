"""Turns the float gradients at a minimiser into exact slopes that cancel exactly.

The slope rule bounds each node by its conjugate, and leaves a linear function of the scores. That
is bounded below only if it is 0, and rounding leaves a small residual. One exact elimination
removes it, by moving the slopes that move most easily.

Slopes are numbered as the columns of `Gradients`: the arguments of the nodes, then the walls.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from ..._trusted.formulas.graph import Node
from ..._trusted.intervals.ends import ZERO
from ..._trusted.pointwise.model import Model
from ..._trusted.problem.target import Point
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array
from ..fractions import as_float
from .circuit import Circuit
from .elimination import Elimination, Vector, less
from .gradients import Gradients
from .hints import Hints, hints
from .region import Region

_SUM = -1  # the number of the multiplier of a fixed sum of the scores

# For a slope that is tied to the largest of its node: that one, and its counterweight.
Tie = tuple[int, mpq]
Ties = dict[int, Tie]
Move = tuple[int, Tie | None]  # of one slope, or of the multiplier of the sum
Amounts = dict[int, mpq]


class _Exact(NamedTuple):
    slopes: Vector
    of_sum: mpq
    weights: Vector  # of the circuit's values
    fits: bool  # whether the residual was removed by small moves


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
        self.hinted = [x for x in self.nodes if x.atom.slope_count(x) > len(x.args)]
        self.rounds_safely = self.is_flat and all(
            floats_of(x.atom).rounds_safely or x in self.hinted for x in self.nodes
        )
        self.walls = [[-a for a in row] for row in region.exact_rows]
        self.columns = [circuit.column[x] for x in self.owner]
        self.flat_effects = self._effects([ZERO] * len(self.inputs))
        self.several = [x for x in self.nodes if not floats_of(x.atom).is_unary]
        self.listed = [
            (x, self.first[x], self.first[x] + len(x.args)) for x in model.risk.nodes if x.variables
        ]

    def leaves(
        self, ps: Sequence[Point], found: Gradients, rows: Sequence[int], accuracy: float
    ) -> Iterator[tuple[Vector, bool]]:
        """For each row, the numbers of a leaf, and whether they are sure to give a good bound."""
        shared = self._elimination(self.flat_effects)
        # Slopes of about the same ease keep their order, so that rows share their eliminations.
        orders = np.argsort(-np.floor(np.log2(found.ease + 1e-300) / 3), kind="stable").tolist()
        exact = [self._exact(ps[row], found, row, orders[row], shared) for row in rows]
        hinted = {x: self._hints(x, found.arguments[rows], exact, accuracy) for x in self.hinted}
        lost = sum((x.loss for x in hinted.values()), np.zeros(len(rows))).tolist()
        for n, leaf in enumerate(exact):
            points = {x: list(map(mpq, each.points[n].tolist())) for x, each in hinted.items()}
            is_sure = leaf.fits and self.rounds_safely and lost[n] <= accuracy / 2
            yield self._in_checkers_order(leaf, points), is_sure

    def _exact(
        self, p: Point, found: Gradients, row: int, order: list[int], shared: Elimination[Move]
    ) -> _Exact:
        if max(self.model.counts) > 1:
            p = tuple([x * n for x, n in zip(p, self.model.counts, strict=True)])
        ratios, ties = self._exact_ratios(found.ratios[row].tolist(), found.arguments[row])
        slopes, weights = self._backward(p, ratios, {})
        elimination = shared if self.is_flat else self._elimination(self._effects(ratios))
        cancelling = self._cancel(self._residual(ratios, weights), ties, order, elimination)
        moves = cancelling or {}
        of_sum = moves.pop(_SUM, ZERO)
        room = found.room[row].tolist()
        fits = cancelling is not None and all(abs(a) < 1e-2 * room[k] for k, a in moves.items())
        for k in [k for k in moves if k in ties]:
            leader, counterweight = ties[k]
            moves[leader] = moves.get(leader, ZERO) - counterweight * moves[k]
        if not self.is_flat:
            slopes, weights = self._backward(p, ratios, moves)
        for k, amount in moves.items():
            if self.is_flat or k >= len(self.inputs):
                slopes[k] += amount
        return _Exact(slopes, of_sum, weights, fits)

    def _hints(
        self, node: Node, arguments: Array, exact: Sequence[_Exact], accuracy: float
    ) -> Hints:
        k = self.first[node]
        terms = [(as_float(x.weights[self.columns[k]]), as_float(x.slopes[k])) for x in exact]
        weight, slope = np.array(terms).T
        return hints(node, self.model.box(), arguments[:, k], weight, slope, accuracy)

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
        """The chain rule, from the losses down: the slopes, and the weight of each value."""
        weights = [ZERO] * self.circuit.width
        for probability, sparse in zip(p, self.outputs, strict=True):
            for i, w in sparse if probability else ():
                weights[i] += probability * w
        slopes = list(ratios)
        for k in reversed(range(len(self.inputs))):
            slope = ratios[k] * weights[self.columns[k]] if ratios[k] else ZERO
            slopes[k] = slope = slope + moves[k] if k in moves else slope
            for i, w in self.inputs[k] if slope else ():
                weights[i] += slope * w
        return slopes, weights

    def _residual(self, ratios: Vector, weights: Vector) -> Vector:
        """What is left on the scores."""
        residual = weights[: self.model.dim]
        for dual, wall in zip(ratios[len(self.inputs) :], self.walls, strict=True):
            for i, a in enumerate(wall) if dual else ():
                if a:
                    residual[i] += dual * a
        return residual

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

    def _in_checkers_order(self, leaf: _Exact, hinted: Mapping[Node, Vector]) -> Vector:
        """Each node's slopes and hints, then the multipliers of pairs, constraints and the sum."""
        numbers = []
        for x, start, end in self.listed:
            numbers += leaf.slopes[start:end]
            numbers += hinted.get(x, ())
        of_walls = leaf.slopes[len(self.inputs) :]
        pairs, constraints = len(self.region.pairs), len(self.region.constraints)
        numbers += [-x for x in of_walls[:pairs]] + of_walls[pairs : pairs + constraints]
        return numbers + [leaf.of_sum] * self.has_sum
