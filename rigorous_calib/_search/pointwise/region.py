"""The scores over which a risk is minimised, in floats."""

from functools import cached_property

import numpy as np
from gmpy2 import mpq

from ..._trusted.intervals.ends import is_finite
from ..._trusted.pointwise.model import Model
from ..formulas.floats import Array
from ..fractions import as_float
from .circuit import Circuit
from .constrained import affine, constraints_of
from .inside import inside

_THICKNESS = 1e-11  # that is given to a region without an interior


class Region:
    """The x with rows @ x + offset >= 0 that `moves` reach from `centre`, which is well inside.

    Each row is a wall. First come the walls that keep the predicted class on top, one for each of
    `pairs`, then the risk's own constraints, and then the finite ends of each score.
    """

    def __init__(self, model: Model, circuit: Circuit, predicted: int | None) -> None:
        self.pairs = model.box(predicted).pairs
        self.constraints = constraints_of(model.risk)
        self.exact_rows, self.offset = _walls(model, predicted)
        self.rows = np.array(self.exact_rows, float).reshape(-1, model.dim)
        if model.problem.is_zero_one and not self.constraints:
            self.centre = _centre(model, predicted)
        else:
            scores, depth = inside(model, self.constraints)
            self.centre = np.array(scores, float)
            if depth == 0:  # the method needs an interior
                self.offset[len(self.pairs) :][: len(self.constraints)] += _THICKNESS
        self.moves = _moves(model, circuit, self.centre, anchor=predicted or 0)
        self._lifted = circuit.dimension - model.dim

    def clearance(self, x: Array) -> Array:
        """How far scores are from the nearest wall. It is negative outside."""
        return (x @ self.rows.T + self.offset).min(-1, initial=np.inf)

    def drawn_in(self, x: Array) -> Array:
        """Each row of x, moved towards the centre until it is inside."""
        room = self.centre @ self.rows.T + self.offset
        overshoot = ((self.centre - x) @ self.rows.T / room).max(1, initial=1)
        return self.centre + (x - self.centre) / overshoot[:, None]

    @cached_property
    def basis(self) -> Array:
        """The moves of the scores, then those of the lifted maxima."""
        size, freedom = self.moves.shape
        basis = np.zeros((size + self._lifted, freedom + self._lifted))
        basis[:size, :freedom] = self.moves
        basis[size:, freedom:] = np.eye(self._lifted)
        return basis


def _walls(model: Model, predicted: int | None) -> tuple[list[list[mpq]], Array]:
    scores = model.graph.region
    span = range(model.dim)
    rows = [[mpq((k == b) - (k == a)) for k in span] for a, b in model.box(predicted).pairs]
    offset = [0.0] * len(rows)
    for weights, level in (affine(node, model.dim) for node in constraints_of(model.risk)):
        rows.append([-weight for weight in weights])
        offset.append(-float(level))
    for sign, end in ((1, scores.lo), (-1, scores.hi)):
        if is_finite(end):
            rows += [[mpq(sign * (k == i)) for k in span] for i in span]
            offset += [-sign * as_float(end)] * model.dim
    return rows, np.array(offset)


def _reach(model: Model) -> float:
    """A distance that fits into the interval of a score on both sides of its middle."""
    scores = model.graph.region
    return min(1.0, (as_float(scores.hi) - as_float(scores.lo)) / 2)


def _centre(model: Model, predicted: int | None) -> Array:
    """Equal scores, but for a lead of the predicted class that leaves their sum as it is."""
    scores = model.graph.region
    lo, hi = as_float(scores.lo), as_float(scores.hi)
    middle = scores.centre(model.classes)
    reach = _reach(model)
    level = float(min(max(0.0, lo + reach), hi - reach) if middle is None else middle)
    lead = np.zeros(model.dim)
    if predicted is not None:
        lead = np.eye(model.dim)[predicted] - model.counts[predicted] / model.classes
    return level + lead * min(1.0, level - lo, hi - level) / 2


def _moves(model: Model, circuit: Circuit, centre: Array, anchor: int) -> Array:
    """Columns that span the changes of the scores that are allowed, and that matter."""
    scores = model.graph.region
    counts = np.array(model.box().counts, float)
    has_end = is_finite(scores.lo) or is_finite(scores.hi)
    moves = np.eye(model.dim)[:, np.arange(model.dim) != anchor]
    if scores.total is not None and has_end:  # the anchor makes up for each other score
        moves[anchor] = -counts @ moves / counts[anchor]
    elif scores.total is not None:  # a common shift does
        moves -= counts @ moves / counts.sum()
    elif has_end or any(sum(affine(x, model.dim)[0]) for x in constraints_of(model.risk)):
        moves = np.eye(model.dim)
    elif not _ignores_shifts(
        circuit, centre + np.arange(model.dim) * _reach(model) / 10 / model.dim
    ):
        moves = np.concatenate([moves, np.ones((model.dim, 1))], 1)
    return moves


def _ignores_shifts(circuit: Circuit, probe: Array) -> bool:
    shifted = circuit.losses(np.array([probe, probe + 0.7, probe - 5.3]))
    return bool((np.abs(shifted - shifted[0]) <= 1e-13 * np.abs(shifted[0])).all())
