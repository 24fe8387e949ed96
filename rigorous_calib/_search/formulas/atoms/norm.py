"""The p-norm in floats."""

import numpy as np
from gmpy2 import mpq

from ...._trusted.intervals.ends import ONE
from ...._trusted.rewrites.atoms.norm import Norm
from ..floats import TINY, Array, Floats, Jet, Slopes, diagonal, outer


class NormFloats(Floats[Norm]):
    is_unary = False

    def values(self, u: Array) -> Array:
        p = float(self.atom.p)
        return (np.abs(u) ** p).sum(-1) ** (1 / p) + TINY

    def jet(self, u: Array) -> Jet:
        p = float(self.atom.p)
        norm = self.values(u)[..., None]
        ratio = np.maximum(np.abs(u) / norm, 1e-40)
        slope = np.sign(u) * ratio ** (p - 1)
        bend = (p - 1) * (diagonal(ratio ** (p - 2)) - outer(slope)) / norm[..., None]
        return norm[..., 0], slope, bend

    def scalar(self, *u: float) -> float:
        p = float(self.atom.p)
        return sum(abs(x) ** p for x in u) ** (1 / p)

    def rounded(self, jet: Jet, weight: Array, bits: int, snap: float) -> Slopes:
        """The slopes must stay in the dual ball, so they are drawn in, or put on an axis."""
        slope = jet[1]
        inside = np.round(slope * (1 - max(snap, 1e-13)) * 2.0**50) / 2.0**50
        on_axis = np.abs(slope).max(-1, keepdims=True) > 1 - snap
        room = weight[..., None] * np.full(slope.shape, 0.1)
        return Slopes(np.where(on_axis, np.round(slope), inside), room, room)

    def counterweight(self, u: float, leader: float) -> mpq:
        """The slopes move along the surface of the dual ball, whose normal is u."""
        return mpq(u / leader) if leader else ONE


FLOATS = NormFloats
