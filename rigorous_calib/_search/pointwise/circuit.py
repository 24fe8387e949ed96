"""The losses of a model in floats, for a whole batch of score vectors at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.graph import Node, walk
from ..._trusted.formulas.ranges import Ranges
from ..formulas.evaluation import floats_of
from ..formulas.floats import Array, Jet
from .arrays import Entries, dense_matrix, in_parts, matrix_of

_LARGEST = 1e150


@dataclass
class Layer:
    """Nodes with one operation and depth. Their arguments are values @ matrix + offset."""

    nodes: list[Node]
    columns: slice  # of these nodes among the values
    matrix: Array
    offset: Array
    jet: Callable[[Array], Jet] | None  # None for maxima that are lifted
    arity: int
    flat: Array | None  # the Jacobian of the arguments by the scores, if it is constant
    slacks: slice  # of the constraints of lifted maxima
    lifted: slice  # of their variables

    @property
    def is_unary(self) -> bool:
        return floats_of(self.nodes[0].atom).is_unary


@dataclass
class Sweep:
    values: Array
    losses: Array
    slacks: Array
    arguments: list[Array]
    jets: list[Jet | None]


class Circuit:
    """A lifted maximum is a variable of its own, above each argument by a slack."""

    def __init__(self, losses: Sequence[Node], size: int, lift: bool) -> None:
        self.size, self._numbers = size, Ranges([])
        depth: dict[Node, int] = {}
        groups: dict[tuple[object, ...], list[Node]] = {}
        for x in walk(losses):
            is_new = bool(x.variables) and not (x.is_linear or x.is_variable)
            depth[x] = max((depth[a] for a in x.args), default=0) + is_new
            if is_new:
                groups.setdefault((depth[x], x.atom, len(x.args)), []).append(x)
        ordered = sorted(groups.values(), key=lambda group: depth[group[0]])
        self.column = {x: size + i for i, x in enumerate(x for group in ordered for x in group)}
        self.width = size + len(self.column)
        self.dimension = size + sum(isinstance(x.atom, Max) for x in self.column) * lift
        self.layers: list[Layer] = []
        self.constraints, variables = 0, size
        for nodes in ordered:
            first, arity = nodes[0], len(nodes[0].args)
            entries, offset = self._affine([a for x in nodes for a in x.args])
            matrix = matrix_of(entries, (self.width, len(offset)))
            lifted = len(nodes) if lift and isinstance(first.atom, Max) else 0
            jet = None if lifted else floats_of(first.atom).jet
            flat = dense_matrix(entries, (size, len(offset))).T if depth[first] == 1 else None
            start, rows = self.column[first], self.constraints
            self.constraints, variables = rows + lifted * arity, variables + lifted
            spans = slice(rows, self.constraints), slice(variables - lifted, variables)
            columns = slice(start, start + len(nodes))
            self.layers.append(Layer(nodes, columns, matrix, offset, jet, arity, flat, *spans))
        entries, self.offset = self._affine(losses)
        self.matrix = matrix_of(entries, (self.width, len(losses)))
        # The floats that one score vector takes up: with its values, and with their derivatives.
        self.links = self.width + sum(len(x.args) for x in depth)
        self.footprint = self.links * self.dimension + sum(len(x.args) ** 2 for x in self.column)

    def _affine(self, nodes: Sequence[Node]) -> tuple[Entries, Array]:
        entries, offset = {}, np.zeros(len(nodes))
        for i, node in enumerate(nodes):
            offset[i], parts = node.parts
            for weight, x in parts:
                if x.variables:
                    entries[x.number if x.is_variable else self.column[x], i] = float(weight)
                else:
                    offset[i] += float(self._numbers[x].lo * weight)
        return entries, offset

    def forward(self, x: Array, wanted: Array | None = None) -> Sweep:
        """Each lifted maximum leaves about the wanted slacks, which by default are 0."""
        batch = len(x)
        values, slacks = np.zeros((batch, self.width)), np.zeros((batch, self.constraints))
        values[:, : self.size] = x
        arguments, jets = [], []
        for layer in self.layers:
            u = values @ layer.matrix + layer.offset
            if not layer.is_unary:
                u = u.reshape(batch, -1, layer.arity)
            jet = layer.jet(u) if layer.jet else None
            if jet:
                # Bounded, so that an unused infinite value does not turn 0 * inf into NaN.
                values[:, layer.columns] = np.maximum(np.minimum(jet[0], _LARGEST), -_LARGEST)
            else:
                room = 0 if wanted is None else wanted[:, layer.slacks].reshape(u.shape)
                # A curved argument may use up some of its slack before it pushes the maximum.
                top = np.maximum((u + room).min(-1), (u + room * 0.5).max(-1))
                values[:, layer.columns] = top
                slacks[:, layer.slacks] = np.maximum(top[..., None] - u, room * 0.5).reshape(
                    batch, -1
                )
            arguments.append(u)
            jets.append(jet)
        return Sweep(values, values @ self.matrix + self.offset, slacks, arguments, jets)

    def losses(self, x: Array) -> Array:
        with np.errstate(all="ignore"):
            losses = np.concatenate(in_parts(self._losses, self.links, x))
            return np.nan_to_num(losses, nan=_LARGEST)

    def _losses(self, x: Array) -> Array:
        values = np.zeros((len(x), self.width))
        values[:, : self.size] = x
        for layer in self.layers:
            u, node = values @ layer.matrix + layer.offset, layer.nodes[0]
            if layer.jet and layer.is_unary:
                found = layer.jet(u)[0]
            else:
                u = u.reshape(len(x), -1, layer.arity)
                found = floats_of(node.atom).values(u)
            values[:, layer.columns] = np.maximum(np.minimum(found, _LARGEST), -_LARGEST)
        return values @ self.matrix + self.offset  # type: ignore[no-any-return]

    def weights(self, p: Array, duals: Array, sweep: Sweep) -> Array:
        """The derivative of the Lagrangian by each value."""
        weights = p @ self.matrix.T
        for layer, jet in zip(reversed(self.layers), reversed(sweep.jets), strict=True):
            if layer.flat is None:
                own = weights[:, layer.columns]
                if jet is None:
                    passed = duals[:, layer.slacks]
                else:
                    passed = own * jet[1] if layer.is_unary else own[..., None] * jet[1]
                weights += passed.reshape(len(p), -1) @ layer.matrix.T
        return weights

    def derivatives(self, p: Array, duals: Array, sweep: Sweep) -> tuple[Array, Array, Array]:
        """The Jacobians of the losses and of the slacks, and the Hessian of the Lagrangian."""
        batch, d = len(p), self.dimension
        jacobian = np.zeros((batch, self.width, d))
        jacobian[:, : self.size, : self.size] = np.eye(self.size)
        rises, hessian = np.zeros((batch, self.constraints, d)), np.zeros((batch, d, d))
        weights = self.weights(p, duals, sweep)
        for layer, jet in zip(self.layers, sweep.jets, strict=True):
            if layer.flat is None:
                du = layer.matrix.T @ jacobian
            elif d == self.size:
                du = layer.flat
            else:
                du = np.zeros((len(layer.flat), d))
                du[:, : self.size] = layer.flat
            own = weights[:, layer.columns]
            if jet is None:
                unit = np.eye(d)[layer.lifted]
                jacobian[:, layer.columns] = unit
                rises[:, layer.slacks] = np.repeat(unit, layer.arity, 0) - du
            elif layer.is_unary:
                jacobian[:, layer.columns] = jet[1][..., None] * du
                hessian += np.swapaxes(du, -1, -2) @ ((own * jet[2])[..., None] * du)
            else:
                split = du.reshape(*du.shape[:-2], -1, layer.arity, d)
                jacobian[:, layer.columns] = (jet[1][..., None, :] @ split)[..., 0, :]
                bent = (own[..., None, None] * jet[2]) @ split
                hessian += np.swapaxes(du, -1, -2) @ bent.reshape(batch, -1, d)
        return self.matrix.T @ jacobian, rises, hessian
