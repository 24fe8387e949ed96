"""The scores over which a risk is minimised, in floats."""

from functools import cached_property

import numpy as np

from ..._trusted.intervals.ends import is_finite
from ..._trusted.pointwise.model import Model
from ..formulas.floats import Array
from ..fractions import as_float
from .circuit import Circuit


class Region:
    """The x with rows @ x + offset >= 0 that `moves` reach from `centre`, which is well inside.

    Each row is a wall. First come the walls that keep the predicted class on top, one for each of
    `pairs`, and then the finite ends of each score.
    """

    def __init__(self, model: Model, circuit: Circuit, predicted: int | None) -> None:
        self.pairs = model.box(predicted).pairs
        self.rows, self.offset = _walls(model, predicted)
        self.centre = _centre(model, predicted)
        self.moves = _moves(model, circuit, self.centre, anchor=predicted or 0)
        self._lifted = circuit.dimension - model.size
        # The rows, as functions of the lifted maxima too.
        self.padded = np.hstack([self.rows, np.zeros((len(self.rows), self._lifted))])

    @cached_property
    def basis(self) -> Array:
        """The moves of the scores, then those of the lifted maxima."""
        size, freedom = self.moves.shape
        scores = [self.moves, np.zeros((size, self._lifted))]
        maxima = [np.zeros((self._lifted, freedom)), np.eye(self._lifted)]
        return np.block([scores, maxima])


def _walls(model: Model, predicted: int | None) -> tuple[Array, Array]:
    scores = model.graph.region
    unit = np.eye(model.size)
    rows = [unit[b] - unit[a] for a, b in model.box(predicted).pairs]
    offset = [0.0] * len(rows)
    for sign, end in ((1, scores.lo), (-1, scores.hi)):
        if is_finite(end):
            rows += list(sign * unit)
            offset += [-sign * as_float(end)] * model.size
    return np.array(rows).reshape(-1, model.size), np.array(offset)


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
    level = float(np.clip(0.0, lo + reach, hi - reach) if middle is None else middle)
    lead = np.zeros(model.size)
    if predicted is not None:
        lead = np.eye(model.size)[predicted] - model.counts[predicted] / model.classes
    return level + lead * min(1.0, level - lo, hi - level) / 2


def _moves(model: Model, circuit: Circuit, centre: Array, anchor: int) -> Array:
    """Columns that span the changes of the scores that are allowed, and that matter."""
    scores = model.graph.region
    counts = np.array(model.counts, float)
    has_end = is_finite(scores.lo) or is_finite(scores.hi)
    moves = np.delete(np.eye(model.size), anchor, 1)
    if scores.total is not None and has_end:  # the anchor makes up for each other score
        moves[anchor] = -counts @ moves / counts[anchor]
    elif scores.total is not None:  # a common shift does
        moves -= counts @ moves / counts.sum()
    elif has_end:
        moves = np.eye(model.size)
    elif not _ignores_shifts(circuit, centre + np.linspace(0, 0.1, model.size) * _reach(model)):
        moves = np.hstack([moves, np.ones((model.size, 1))])
    return moves


def _ignores_shifts(circuit: Circuit, probe: Array) -> bool:
    shifted = circuit.losses(np.array([probe, probe + 0.7, probe - 5.3]))
    return np.allclose(shifted, shifted[0], rtol=1e-13, atol=0)
