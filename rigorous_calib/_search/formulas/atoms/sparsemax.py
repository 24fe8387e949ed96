"""Sparsemax in floats."""

import numpy as np

from ...._trusted.rewrites.atoms.sparsemax import Sparsemax
from ..floats import Array, Jet, SoftMaximumFloats, diagonal, outer


def _threshold(u: Array) -> Array:
    """The level above which the entries of u sum to 1."""
    sums = np.cumsum(-np.sort(-u), -1)
    return ((sums - 1) / np.arange(1, u.shape[-1] + 1)).max(-1, keepdims=True)


class SparsemaxFloats(SoftMaximumFloats[Sparsemax]):
    def values(self, u: Array) -> Array:
        level = _threshold(u)
        return level[..., 0] + (1 + (np.maximum(u - level, 0) ** 2).sum(-1)) / 2

    def jet(self, u: Array) -> Jet:
        level = _threshold(u)
        share = np.maximum(u - level, 0)
        used = (share > 0) * 1.0
        bend = diagonal(used) - outer(used) / used.sum(-1)[..., None, None]
        return level[..., 0] + (1 + (share**2).sum(-1)) / 2, share, bend


FLOATS = SparsemaxFloats
