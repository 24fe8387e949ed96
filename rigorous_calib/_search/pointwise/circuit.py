"""The losses of a model in floats, for a whole batch of score vectors at once.

The values of a circuit are the scores, and then the nodes that are not linear. Nodes with the same
atom and depth form a layer, which numpy works out in one go.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import Atom, Node, walk
from ..._trusted.formulas.ranges import Ranges
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array, Floats, Jet
from .arrays import Entries, dense_matrix, in_parts, matrix_of, tamed

_LARGEST = 1e150
_TABLE_ENTRIES = 2**14


@dataclass
class Layer:
    """The arguments of the nodes are values @ matrix + offset."""

    nodes: list[Node]
    floats: Floats[Atom]
    arity: int
    columns: slice  # of these nodes among the values
    matrix: Array
    offset: Array
    flat: Array | None  # the Jacobian of the arguments by the scores, if it is constant
    is_lifted: bool
    slacks: slice  # of the constraints of lifted maxima
    lifted: slice  # of their variables

    def arguments(self, values: Array) -> Array:
        u = values @ self.matrix + self.offset
        return u if self.floats.is_unary else u.reshape(len(values), -1, self.arity)


@dataclass
class Sweep:
    """One evaluation, with what its derivatives need. A lifted layer has no jet."""

    values: Array
    losses: Array
    slacks: Array
    arguments: list[Array]
    jets: list[Jet | None]


class Tables(NamedTuple):
    """If each node is a curve of an affine argument, all derivatives are linear in the nodes' own.

    Then one product of two matrices serves the whole batch.
    """

    weights: Array  # of the nodes in each loss
    linear: Array  # the Jacobian of the losses without their nodes
    slopes: Array  # what the slope of each node adds to that Jacobian
    bends: Array  # and its weighted second derivative to the Hessian


@dataclass
class Frame:
    """The Jacobians, by the coordinates of some basis, that are the same at all scores."""

    of_values: Array  # with 0 for the nodes that are not lifted
    of_arguments: list[Array | None]  # of each flat layer
    tables: Tables | None


class Circuit:
    """To `lift` a maximum is to make it a variable of its own, above each argument by a slack.

    That takes the kinks out of a convex risk.
    """

    def __init__(self, losses: Sequence[Node], size: int, lift: bool) -> None:
        self.size = size
        self._constants = Ranges([])
        groups = _groups(losses)
        nodes = [x for _, group in groups for x in group]
        self.column = {x: size + i for i, x in enumerate(nodes)}
        self.width = size + len(nodes)
        self.dimension = size  # the number of variables: the scores, and the lifted maxima
        self.constraints = 0  # the number of their slacks
        self.layers = [self._add_layer(group, depth, lift) for depth, group in groups]
        entries, self.offset = self._affine(losses)
        self.matrix = matrix_of(entries, (self.width, len(losses)))
        # The floats that one score vector takes up: with its values, and with their derivatives.
        self.links = self.width + sum(len(x.args) for x in walk(losses))
        self.footprint = self.links * self.dimension + sum(len(x.args) ** 2 for x in nodes)

    def _add_layer(self, nodes: list[Node], depth: int, lift: bool) -> Layer:
        first = nodes[0]
        entries, offset = self._affine([a for x in nodes for a in x.args])
        is_lifted = lift and isinstance(first.atom, Max)
        layer = Layer(
            nodes=nodes,
            floats=floats_of(first.atom),
            arity=len(first.args),
            columns=slice(self.column[first], self.column[first] + len(nodes)),
            matrix=matrix_of(entries, (self.width, len(offset))),
            offset=offset,
            flat=dense_matrix(entries, (self.size, len(offset))).T if depth == 1 else None,
            is_lifted=is_lifted,
            slacks=slice(self.constraints, self.constraints + len(offset) * is_lifted),
            lifted=slice(self.dimension, self.dimension + len(nodes) * is_lifted),
        )
        self.constraints = layer.slacks.stop
        self.dimension = layer.lifted.stop
        return layer

    def _affine(self, nodes: Sequence[Node]) -> tuple[Entries, Array]:
        """The nodes as values @ matrix + offset."""
        entries = {}
        offset = np.zeros(len(nodes))
        for i, node in enumerate(nodes):
            offset[i], parts = node.parts
            for weight, x in parts:
                if x.variables:
                    entries[x.number if x.is_variable else self.column[x], i] = float(weight)
                else:
                    offset[i] += float(self._constants[x].lo * weight)
        return entries, offset

    def forward(self, x: Array, wanted: Array | None = None) -> Sweep:
        """Each lifted maximum leaves about the wanted slacks, which by default are 0."""
        values = np.zeros((len(x), self.width))
        values[:, : self.size] = x
        slacks = np.zeros((len(x), self.constraints))
        arguments = []
        jets: list[Jet | None] = []
        for layer in self.layers:
            u = layer.arguments(values)
            arguments.append(u)
            if layer.is_lifted:
                room = 0 if wanted is None else wanted[:, layer.slacks].reshape(u.shape)
                values[:, layer.columns], slacks[:, layer.slacks] = _lifted_maxima(u, room)
                jets.append(None)
            else:
                jet = layer.floats.jet(u)
                _store(jet[0], values[:, layer.columns])
                jets.append(jet)
        return Sweep(values, values @ self.matrix + self.offset, slacks, arguments, jets)

    def losses(self, x: Array) -> Array:
        with np.errstate(all="ignore"):
            first, *others = in_parts(self._losses, self.links, x)
            return tamed(np.concatenate([first, *others]) if others else first, _LARGEST)

    def _losses(self, x: Array) -> Array:
        values = np.zeros((len(x), self.width))
        values[:, : self.size] = x
        for layer in self.layers:
            _store(layer.floats.values(layer.arguments(values)), values[:, layer.columns])
        return values @ self.matrix + self.offset

    def weights(self, p: Array, duals: Array, sweep: Sweep) -> Array:
        """The derivative of the Lagrangian by each value."""
        weights = p @ self.matrix.T
        for layer, jet in zip(reversed(self.layers), reversed(sweep.jets), strict=True):
            if layer.flat is None:
                own = weights[:, layer.columns]
                if jet is None:
                    passed = duals[:, layer.slacks]
                else:
                    passed = own * jet[1] if layer.floats.is_unary else own[..., None] * jet[1]
                weights += passed.reshape(len(p), -1) @ layer.matrix.T
        return weights

    def gradient(self, p: Array, sweep: Sweep) -> Array:
        """Of the risk, by the scores. No maximum may be lifted."""
        weights = self.weights(p, np.zeros((len(p), 0)), sweep)
        gradient = weights[:, : self.size]
        for layer, jet in zip(self.layers, sweep.jets, strict=True):
            if layer.flat is not None and jet is not None:
                own = weights[:, layer.columns]
                passed = own * jet[1] if layer.floats.is_unary else own[..., None] * jet[1]
                gradient += passed.reshape(len(p), -1) @ layer.flat
        return gradient

    def frame(self, basis: Array) -> Frame:
        of_values = np.zeros((self.width, basis.shape[1]))
        of_values[: self.size] = basis[: self.size]
        of_arguments = []
        for layer in self.layers:
            of_arguments.append(None if layer.flat is None else layer.flat @ basis[: self.size])
            if layer.is_lifted:
                of_values[layer.columns] = basis[layer.lifted]
        return Frame(of_values, of_arguments, self._tables(basis, of_arguments))

    def _tables(self, basis: Array, of_arguments: list[Array | None]) -> Tables | None:
        flat = [x for x in of_arguments if x is not None]
        is_flat = len(flat) == len(self.layers) > 0
        is_small = self.width * max(self.size, len(self.offset)) ** 2 <= _TABLE_ENTRIES
        is_dense = isinstance(self.matrix, np.ndarray)
        if not (is_flat and is_small and is_dense and all(x.floats.is_unary for x in self.layers)):
            return None
        du, weights = np.concatenate(flat), self.matrix[self.size :]
        slopes, bends = ((x[:, :, None] * du[:, None]).reshape(len(du), -1) for x in (weights, du))
        return Tables(weights.T, self.matrix[: self.size].T @ basis, slopes, bends)

    def derivatives(
        self, p: Array, duals: Array, sweep: Sweep, frame: Frame
    ) -> tuple[Array, list[Array], Array]:
        """The Jacobians of the losses and of each layer's slacks, and the Lagrangian's Hessian."""
        batch = len(p)
        freedom = frame.of_values.shape[1]
        if tables := frame.tables:
            first, *others = (jet[1:] for jet in sweep.jets if jet)
            slope, bend = map(np.hstack, zip(first, *others, strict=True)) if others else first
            jacobian = slope.dot(tables.slopes).reshape(batch, -1, freedom) + tables.linear
            hessian = (p.dot(tables.weights) * bend).dot(tables.bends)
            return jacobian, [], hessian.reshape(batch, freedom, freedom)
        of_values = frame.of_values[None].repeat(batch, 0)
        of_slacks = []
        hessian = np.zeros((batch, freedom, freedom))
        weights = self.weights(p, duals, sweep)
        for layer, jet, flat in zip(self.layers, sweep.jets, frame.of_arguments, strict=True):
            du = layer.matrix.T @ of_values if flat is None else flat
            if jet is None:
                of_slacks.append(of_values[:, layer.columns].repeat(layer.arity, 1) - du)
                continue
            _, slope, bend = jet
            weight = weights[:, layer.columns]
            if layer.floats.is_unary:
                of_values[:, layer.columns] = slope[..., None] * du
                bent = (weight * bend)[..., None] * du
            else:
                by_node = du.reshape(*du.shape[:-2], len(layer.nodes), layer.arity, freedom)
                of_values[:, layer.columns] = (slope[..., None, :] @ by_node)[..., 0, :]
                bent = (weight[..., None, None] * bend) @ by_node
                bent = bent.reshape(batch, du.shape[-2], freedom)
            hessian += du.swapaxes(-1, -2) @ bent
        return self.matrix.T @ of_values, of_slacks, hessian


def _groups(losses: Sequence[Node]) -> list[tuple[int, list[Node]]]:
    """The depth and the nodes of each layer, the innermost first."""
    depth: dict[Node, int] = {}
    groups: dict[tuple[int, Atom, int], list[Node]] = {}
    for x in walk(losses):
        is_value = bool(x.variables) and not (x.is_linear or x.is_variable)
        depth[x] = max((depth[a] for a in x.args), default=0) + is_value
        if is_value:
            groups.setdefault((depth[x], x.atom, len(x.args)), []).append(x)
    return sorted(((key[0], group) for key, group in groups.items()), key=lambda pair: pair[0])


def _lifted_maxima(u: Array, room: Array | int) -> tuple[Array, Array]:
    """Their values and slacks. An argument may use up half its room before it pushes the value."""
    top = np.maximum((u + room).min(-1), (u + room * 0.5).max(-1))
    return top, np.maximum(top[..., None] - u, room * 0.5).reshape(len(u), -1)


def _store(values: Array, place: Array) -> None:
    """Within bounds, so that an unused infinite value does not turn 0 * inf into NaN."""
    np.maximum(np.minimum(values, _LARGEST), -_LARGEST, out=place)
