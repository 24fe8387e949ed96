"""G_j of a symmetric convex loss, from H where the likelier classes share equally with class j.

The best scores there tie those classes, so they cost the same at p. If they also put j on top, and
the walls between the tied scores get duals of the right sign, they are the best wrong scores.
Newton's method finds them in half the steps, since it meets none of those walls.
"""

import numpy as np

from ..formulas.floats import Array
from .interior import Minima, Solver


def _means(p: Array, j: int) -> Array:
    """For each p, the matrix that takes the mean over j and the classes that share with it."""
    size = p.shape[1]
    is_j = np.arange(size) == j
    ranked = -np.sort(np.where(is_j, -2, -p))
    ranked[:, 0] = p[:, j]
    level = (ranked.cumsum(1) / np.arange(1, size + 1)).max(1, keepdims=True)
    shares = (p >= level - 1e-13) | is_j
    mean = shares / shares.sum(1, keepdims=True)
    return np.where(shares[:, :, None], mean[:, None], np.eye(size))


def pooled_minima(
    solver: Solver, p: Array, j: int, start: Array | None, accuracy: float | Array
) -> Minima:
    """By the solver of H. A row has not `converged` unless it is the minimum behind the walls."""
    means = _means(p, j)
    pooled = (means @ p[..., None])[..., 0]
    found = solver.solve(pooled, start, accuracy)
    with np.errstate(all="ignore"):
        x = (means @ found.x[..., None])[..., 0]
        sweep = solver.circuit.forward(x)
        others = np.arange(p.shape[1]) != j
        duals = solver.circuit.gradient(pooled - p, sweep)[:, others]
        is_wrong = (x <= x[:, j, None]).all(1) & (duals > -1e-12 * solver.scale).all(1)
        found.x = x
        found.losses = sweep.losses
        found.duals = np.concatenate([np.maximum(duals, 0), found.duals], 1)
        found.response = means @ found.response @ means
    found.converged &= is_wrong
    return found
