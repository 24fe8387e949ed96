"""The derivatives at a batch of minimisers, rounded to short floats."""

from typing import NamedTuple

import numpy as np

from ..formulas.floats import Array, Slopes, rounded_shares, significant
from .arrays import tamed
from .circuit import Circuit
from .region import Region


class Gradients(NamedTuple):
    """A row for each minimiser. A column for each argument of each node, then for each wall.

    The first three are as in `Slopes`.
    """

    ratios: Array
    room: Array
    ease: Array
    arguments: Array


def gradients(
    circuit: Circuit, region: Region, p: Array, x: Array, duals: Array, bits: int, snap: float
) -> Gradients:
    """A slope within `snap` of the end of its range is moved onto that end."""
    blocks = []
    with np.errstate(all="ignore"):
        sweep = circuit.forward(x)
        weights = np.abs(circuit.weights(p, duals, sweep))
        for layer, u, jet in zip(circuit.layers, sweep.arguments, sweep.jets, strict=True):
            weight = weights[:, layer.columns]
            if jet is None:
                slopes = _of_lifted(duals[:, layer.slacks], u, weight, bits, snap)
            else:
                slopes = layer.floats.rounded(jet, weight, bits, snap)
            blocks.append([part.reshape(len(p), -1) for part in (*slopes, u)])
        slacks = np.abs(x @ region.rows.T + region.offset)
        blocks.append([*_of_walls(duals[:, circuit.constraints :], slacks, bits, snap), slacks])
        return Gradients(*(tamed(np.concatenate(part, 1)) for part in zip(*blocks, strict=True)))


def _of_lifted(duals: Array, u: Array, weight: Array, bits: int, snap: float) -> Slopes:
    """The duals of a lifted maximum say how it is shared among its arguments."""
    slopes = rounded_shares(duals.reshape(u.shape) + 1e-300, weight, bits, snap)
    slacks = u.max(-1, keepdims=True) - u
    return slopes._replace(ease=_ease(slopes.room, slacks))


def _of_walls(duals: Array, slacks: Array, bits: int, snap: float) -> Slopes:
    is_idle = (duals < snap) | (duals < 1e-3 * slacks)
    duals = significant(np.where(is_idle, 0, duals), bits)
    return Slopes(duals, duals, _ease(duals, slacks))


def _ease(room: Array, slacks: Array) -> Array:
    """Weight on a constraint that is not tight costs its slack at once."""
    return np.minimum(room, 1e-9 / (slacks + 1e-300))
