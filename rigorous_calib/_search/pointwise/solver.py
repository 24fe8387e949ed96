"""Minimises a risk in floats over a region of scores, for a batch of distributions at once."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from ..._trusted.pointwise.model import Model
from ..formulas.floats import Array
from .arrays import MOST_FLOATS, in_parts
from .assorted import Assorted
from .circuit import Circuit
from .interior import Interior, Minimax
from .newton import Landscape, Minima, Newton
from .region import Region

SMALL_BATCH = 16  # up to here a step costs about the same, so accuracy is cheap


class Solver:
    def __init__(self, model: Model, circuit: Circuit, predicted: int | None, convex: bool) -> None:
        self.circuit = circuit
        self.convex = convex
        self.region = Region(model, circuit, predicted)

    @cached_property
    def scale(self) -> float:
        """The size of the losses near the centre, or of their changes there if that is larger."""
        region = self.region
        losses = self.circuit.losses(region.centre + np.array([[0], [0.2]]) * region.moves[:, 0])
        level = float(np.abs(losses).min(0).max())
        size = level if level > 1e-100 else 1.0
        change = float(np.abs(losses[1] - losses[0]).max())
        return max(size, min(change, 1e6 * size))

    @cached_property
    def _landscape(self) -> Landscape:
        return self.landscape(self.region.basis)

    def landscape(self, basis: Array) -> Landscape:
        frame, moves = self.circuit.frame(basis), basis[: self.circuit.size].T
        return Landscape(self.circuit, self.region, frame, moves, self.scale, self.convex)

    def solve(self, p: Array, start: Array | None, accuracy: float | Array) -> Minima:
        """p is (batch, K)."""
        is_free = not (self.circuit.constraints or len(self.region.offset))
        return _run(Newton if is_free else Interior, self._landscape, p, start, accuracy)

    def minimax(
        self, p: Array, start: Array, accuracy: float, offsets: Array, share: float | Array
    ) -> Minima:
        """p is (batch, vertices, K). Minimises the largest of the risks less their offsets.

        A problem ends as soon as that is negative, or is known to within a share of its value.
        """
        return _run(Minimax, self._landscape, p, start, accuracy, offsets, np.full(len(p), share))


class AssortedSolver:
    """Does the work of several solvers at once. Their regions must have bases of one shape."""

    def __init__(self, solvers: Sequence[Solver]) -> None:
        self._landscape = solvers[0].landscape(np.eye(solvers[0].circuit.dimension))
        regions = ((x.region.basis, x.region.rows, x.region.centre) for x in solvers)
        self._regions = list(map(np.array, zip(*regions, strict=True)))

    def solve(self, p: Array, numbers: Array, start: Array | None, accuracy: Array) -> Minima:
        """Each problem is one for the solver of that number."""
        regions = (x[numbers] for x in self._regions)
        return _run(Assorted, self._landscape, p, start, accuracy, *regions)


def _run(
    method: type[Newton],
    landscape: Landscape,
    p: Array,
    start: Array | None,
    accuracy: float | Array,
    *more: Array,
) -> Minima:
    walls = len(landscape.region.offset) + p.shape[1]
    footprint = landscape.circuit.footprint + walls * landscape.circuit.dimension
    if footprint > 8 * MOST_FLOATS:
        raise MemoryError
    accuracies = np.maximum(accuracy, np.full(len(p), 2e-16 * landscape.scale))
    begin = partial(method, landscape)
    with np.errstate(all="ignore"):
        parts = in_parts(lambda *x: begin(*x).run(), footprint, p, start, accuracies, *more)
    return Minima.joined(parts)
