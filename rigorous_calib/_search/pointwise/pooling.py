"""G_j of a symmetric convex loss, from H where the likelier classes share equally with class j.

The best scores there tie those classes, so they cost the same at p. If they also put j on top, and
the walls between the tied scores get duals of the right sign, they are the best wrong scores.
Newton's method finds them in half the steps, since it meets none of those walls.
"""

import numpy as np
from gmpy2 import mpq

from ..._trusted.cover.polytopes import HalfSpace
from ..._trusted.intervals.ends import ONE
from ..formulas.floats import Array
from .arrays import times
from .newton import Minima
from .solver import Solver


def creases(size: int) -> list[HalfSpace]:
    """Where class k is likely enough to share with class 1, if p_0 >= p_2 >= p_3 and so on.

    The last class comes first. Between two creases, G_1 depends only on the classes left out.
    """
    normals = ([mpq(k + 1 if y == k else y > k) for y in range(size)] for k in range(2, size))
    return [HalfSpace(normal, ONE) for normal in normals][::-1]


def _means(p: Array, j: int) -> Array:
    """For each p, the matrix that takes the mean over j and the classes that share with it."""
    size = p.shape[1]
    ranked = -p
    ranked[:, j] = -2
    ranked.sort()
    ranked[:, 0] = -p[:, j]
    level = (ranked.cumsum(1) / np.arange(-1, -size - 1, -1)).max(1, keepdims=True)
    shares = p >= level - 1e-13
    shares[:, j] = True
    mean = shares / shares.sum(1, keepdims=True)
    return np.where(shares[:, :, None], mean[:, None], np.eye(size))


def _unpooled(solver: Solver, found: Minima, means: Array, p: Array, j: int) -> Minima:
    """From the minima of H at the pooled p. A row has `converged` only if it is that of G_j."""
    with np.errstate(all="ignore"):
        x = times(means, found.x)
        sweep = solver.circuit.forward(x)
        duals = solver.circuit.gradient(times(means, p) - p, sweep)
        duals[:, j] = 0
        is_wrong = ((x <= x[:, j, None]) & (duals > -1e-12 * solver.scale)).all(1)
        np.maximum(duals, 0, out=duals)
        duals = np.concatenate([duals[:, :j], duals[:, j + 1 :], found.duals], 1)
        response = means @ found.response @ means
    converged = found.converged & is_wrong
    return Minima(x, sweep.losses, duals, found.mixture, response, converged, found.error)


def pooled_minima(
    solver: Solver, p: Array, j: int, start: Array | None, accuracy: float | Array
) -> Minima:
    """By the solver of H."""
    means = _means(p, j)
    return _unpooled(solver, solver.solve(times(means, p), start, accuracy), means, p, j)


def pooled_and_plain_minima(
    solver: Solver, p: Array, j: int, accuracy: float
) -> tuple[Minima, Minima]:
    """Those of G_j and of H, in one run."""
    means = _means(p, j)
    found = solver.solve(np.concatenate([times(means, p), p]), None, accuracy)
    return _unpooled(solver, found[: len(p)], means, p, j), found[len(p) :]
