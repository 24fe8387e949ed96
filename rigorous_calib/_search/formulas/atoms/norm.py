"""The p-norm in floats."""

import numpy as np

from ...._trusted.rewrites.atoms.norm import Norm
from ..floats import TINY, Array, Floats, Jet, diagonal, outer


class NormFloats(Floats[Norm]):
    is_unary = False

    def values(self, u: Array) -> Array:
        p = float(self.atom.p)
        return (np.abs(u) ** p).sum(-1) ** (1 / p) + TINY

    def jet(self, u: Array) -> Jet:
        p, norm = float(self.atom.p), self.values(u)[..., None]
        ratio = np.maximum(np.abs(u) / norm, 1e-40)
        slope = np.sign(u) * ratio ** (p - 1)
        bend = (p - 1) * (diagonal(ratio ** (p - 2)) - outer(slope)) / norm[..., None]
        return norm[..., 0], slope, bend

    def scalar(self, *u: float) -> float:
        p = float(self.atom.p)
        return sum(abs(x) ** p for x in u) ** (1 / p)


FLOATS = NormFloats
