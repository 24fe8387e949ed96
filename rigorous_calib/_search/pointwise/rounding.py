"""Turns the float gradients at a minimiser into exact slopes that cancel exactly.

Each node's slopes are its weight times rounded ratios. What is left on the scores is removed by
one exact elimination, which moves the slopes that have the most room.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from gmpy2 import mpq

from ..._trusted.calculus.atoms.curve import Composed
from ..._trusted.formulas.atoms.log import Log
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.atoms.softplus import Softplus
from ..._trusted.formulas.graph import Node
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.pointwise.model import Model
from ..._trusted.rewrites.atoms.norm import Norm
from ..._trusted.rewrites.atoms.xlogx import XLogX
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array
from .circuit import Circuit
from .interior import Minima
from .region import Region

Vector = list[mpq]


def significant(x: Array, bits: int) -> Array:
    mantissa, exponent = np.frexp(x)
    return np.ldexp(np.round(np.ldexp(mantissa, bits)), exponent - bits)


@dataclass
class Gradients:
    """For a batch of minimisers, one column for each argument of each node, then each wall."""

    ratios: Array
    room: Array  # how far a slope can move before it leaves its range
    ease: Array  # how cheaply it moves
    arguments: Array


def eliminate(columns: Iterable[Vector], target: Vector) -> dict[int, mpq] | None:
    """Amounts of the earliest possible columns that add up to the target."""
    reduced: list[tuple[int, Vector, dict[int, mpq]]] = []
    amounts: dict[int, mpq] = {}
    if not any(target):
        return amounts
    # A column that nearly depends on earlier ones would have to move far, so it comes last.
    deferred: list[tuple[int, Vector]] = []
    for turn, (index, original) in enumerate(chain(enumerate(columns), deferred)):
        column, recipe = original, {index: ONE}
        for pivot, other, parts in reduced:
            if column[pivot]:
                factor = column[pivot] / other[pivot]
                column = [a - factor * b for a, b in zip(column, other, strict=True)]
                for i, part in parts.items():
                    recipe[i] = recipe.get(i, ZERO) - factor * part
        if any(column):
            pivot = max(range(len(column)), key=lambda k: abs(column[k]))
            if turn == index and 1000 * abs(column[pivot]) < max(map(abs, original)):
                deferred.append((index, original))
                continue
            reduced.append((pivot, column, recipe))
            factor = target[pivot] / column[pivot]
            target = [a - factor * b for a, b in zip(target, column, strict=True)]
            for i, part in recipe.items():
                amounts[i] = amounts.get(i, ZERO) + factor * part
            if not any(target):
                return amounts
    return None


class Rounder:
    def __init__(self, model: Model, circuit: Circuit, region: Region) -> None:
        self.model, self.circuit, self.region = model, circuit, region
        self.nodes = [x for layer in circuit.layers for x in layer.nodes]
        self.owner = [x for x in self.nodes for _ in x.args]
        self.first = {x: self.owner.index(x) for x in self.nodes}
        self.inputs = [self._sparse(a) for x in self.nodes for a in x.args]
        self.outputs = [self._sparse(loss) for loss in model.risk.losses]
        self.is_flat = all(layer.flat is not None for layer in circuit.layers)
        self.is_plain = self.is_flat and all(
            not isinstance(x.atom, Norm | Composed) for x in self.nodes
        )
        self.walls = [[mpq(-int(a)) for a in row] for row in region.rows]
        self.flat_columns = self._columns([ZERO] * len(self.inputs))
        self.listed = [x for x in model.risk.nodes if x.variables]

    def _sparse(self, node: Node) -> list[tuple[int, mpq]]:
        parts = [(x, weight) for weight, x in node.parts[1] if x.variables]
        return [(x.number if x.is_variable else self.circuit.column[x], w) for x, w in parts]

    def gradients(self, p: Array, minima: Minima, bits: int, snap: float) -> Gradients:
        with np.errstate(all="ignore"):
            sweep = self.circuit.forward(minima.x)
            weights = np.abs(self.circuit.weights(p, minima.duals, sweep))
            blocks = []
            for layer, u, jet in zip(self.circuit.layers, sweep.arguments, sweep.jets, strict=True):
                weight, node = weights[:, layer.columns], layer.nodes[0]
                if jet is not None and layer.is_unary:
                    ratio, room = _unary_ratios(node, jet[1], weight, bits, snap)
                    ease = np.minimum(room, np.sqrt(np.abs(weight * jet[2])) + 1e-9 * weight)
                elif jet is not None and isinstance(node.atom, Norm):
                    ratio = np.round(jet[1] * (1 - max(snap, 1e-13)) * 2.0**50) / 2.0**50
                    on_axis = np.abs(jet[1]).max(-1, keepdims=True) > 1 - snap
                    ratio = np.where(on_axis, np.round(jet[1]), ratio)
                    room = ease = weight[..., None] * np.full(u.shape, 0.1)
                else:
                    share = (
                        jet[1] if jet else minima.duals[:, layer.slacks].reshape(u.shape) + 1e-300
                    )
                    share = share / share.sum(-1, keepdims=True)
                    ratio = significant(np.where(share * weight[..., None] < snap, 0, share), bits)
                    ratio = np.where(share == share.max(-1, keepdims=True), share, ratio)
                    room = ease = ratio * weight[..., None] / layer.arity
                    if jet is None:  # weight on an argument that is not the largest costs at once
                        ease = np.minimum(ease, 1e-9 / (u.max(-1, keepdims=True) - u + 1e-300))
                blocks.append([a.reshape(len(p), -1) for a in (ratio, room, ease, u)])
            duals = minima.duals[:, self.circuit.constraints :]
            slack = np.abs(minima.x @ self.region.rows.T + self.region.offset)
            duals = significant(np.where((duals < snap) | (duals < 1e-3 * slack), 0, duals), bits)
            blocks.append([duals, duals, np.minimum(duals, 1e-9 / (slack + 1e-300)), slack])
            return Gradients(
                *(np.nan_to_num(np.hstack(part)) for part in zip(*blocks, strict=True))
            )

    def _columns(self, ratios: Vector) -> list[Vector]:
        """What one more unit of each slope leaves on the scores."""
        n = self.model.size
        gradient = [[mpq(i == k) for k in range(n)] for i in range(n)]
        columns: list[Vector] = []
        for x in self.nodes:
            start = len(columns)
            for sparse in self.inputs[start : start + len(x.args)]:
                columns.append(
                    [sum((w * gradient[i][k] for i, w in sparse), ZERO) for k in range(n)]
                )
            own = list(zip(ratios[start:], columns[start:], strict=False))
            gradient.append([sum((r * column[k] for r, column in own), ZERO) for k in range(n)])
        return columns

    def _pass(
        self, p: Sequence[mpq], ratios: Vector, moves: dict[int, mpq]
    ) -> tuple[Vector, Vector]:
        weights, slopes = [ZERO] * self.circuit.width, list(ratios)
        for probability, sparse in zip(p, self.outputs, strict=True):
            for i, w in sparse:
                weights[i] += probability * w
        column = self.circuit.column
        for k in reversed(range(len(self.inputs))):
            slope = slopes[k] = ratios[k] * weights[column[self.owner[k]]] + moves.get(k, ZERO)
            for i, w in self.inputs[k]:
                weights[i] += slope * w
        left = weights[: self.model.size]
        for k, wall in enumerate(self.walls, len(self.inputs)):
            if ratios[k]:
                left = [a + ratios[k] * b for a, b in zip(left, wall, strict=True)]
        return slopes, left

    def leaf(self, p: Sequence[mpq], found: Gradients, row: int) -> tuple[Vector, bool]:
        """The numbers of a leaf, and whether they are sure to give a good bound."""
        floats, room, u = found.ratios[row].tolist(), found.room[row].tolist(), found.arguments[row]
        ratios, count = list(map(mpq, floats)), len(self.inputs)
        # An argument of a dual vector moves against the largest one, so that their sum stays.
        against: dict[int, tuple[int, mpq]] = {}
        for x in self.nodes:
            if not floats_of(x.atom).is_unary:
                span = range(self.first[x], self.first[x] + len(x.args))
                top = max(span, key=lambda k: abs(floats[k]))
                for k in span:
                    against[k] = (
                        top,
                        mpq(u[k] / u[top]) if isinstance(x.atom, Norm) and u[top] else ONE,
                    )
                if not isinstance(x.atom, Norm):
                    ratios[top] += 1 - sum(ratios[k] for k in span)
        p = [x * n for x, n in zip(p, self.model.counts, strict=True)]
        slopes, left = self._pass(p, ratios, {})
        columns = (self.flat_columns if self.is_flat else self._columns(ratios)) + self.walls
        order = np.argsort(-found.ease[row], kind="stable").tolist()
        has_sum = self.model.graph.region.total is not None
        order = [-1] * has_sum + order

        def column(k: int) -> Vector:
            if k < 0:
                return [mpq(-n) for n in self.model.counts]
            if k not in against:
                return columns[k]
            top, share = against[k]
            return [a - share * b for a, b in zip(columns[k], columns[top], strict=True)]

        amounts = eliminate(map(column, order), [-x for x in left])
        moves = {order[i]: amount for i, amount in (amounts or {}).items() if amount}
        total = moves.pop(-1, ZERO)
        sure = amounts is not None and all(abs(a) < 1e-2 * room[k] for k, a in moves.items())
        for k in [k for k in moves if k in against]:
            moves[against[k][0]] = moves.get(against[k][0], ZERO) - against[k][1] * moves[k]
        if not self.is_flat:
            slopes = self._pass(p, ratios, moves)[0]
        for k, amount in moves.items():
            if self.is_flat or k >= count:
                slopes[k] += amount
        numbers = []
        for x in self.listed:
            start = self.first[x]
            numbers += slopes[start : start + len(x.args)]
            if isinstance(x.atom, Composed):
                reach = 4e-6 * (abs(u[start]) + 1e-3)
                numbers += [mpq(a) for a in significant(u[start] + np.array([-reach, reach]), 26)]
        numbers += [-x for x in slopes[count : count + len(self.region.pairs)]]
        return numbers + [total] * has_sum, sure and self.is_plain


def _unary_ratios(
    node: Node, slope: Array, weight: Array, bits: int, snap: float
) -> tuple[Array, Array]:
    """Rounded derivatives, and their room. One that is nearly at its range's end goes onto it."""
    atom = node.atom
    flip = (slope > 0.5) & isinstance(atom, Softplus)
    small = np.where(flip, 1 - slope, slope)
    # A concave function, whose conjugate has a pole at 0, must keep its slope.
    rises_slowly = isinstance(atom, Log) or (isinstance(atom, Power) and atom.p < 1)
    negligible = (np.abs(small) * weight < snap) & (not rises_slowly)
    small = np.where(negligible, 0, significant(small, bits))
    free = isinstance(atom, Composed | XLogX)
    free = free or (isinstance(atom, Power) and atom.left == 1 and atom.p > 1)
    return np.where(flip, 1 - small, small), weight * (np.abs(small) + free)
