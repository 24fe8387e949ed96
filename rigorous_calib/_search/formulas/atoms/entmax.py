"""Entmax in floats."""

import numpy as np

from ...._trusted.rewrites.atoms.entmax import Entmax
from ..floats import Array, Jet, SoftMaximumFloats, diagonal, outer

_LEAST_SHARE = 1e-12  # for a > 2, the curvature is infinite where a share leaves 0


class EntmaxFloats(SoftMaximumFloats[Entmax]):
    def _solution(self, u: Array) -> tuple[Array, Array]:
        """The values and the best distributions, by bisection on the level."""
        a = float(self.atom.a)
        top = u.max(-1, keepdims=True)
        gaps = (a - 1) * (u - top)
        level = np.full_like(top, -1.0)
        for halving in range(1, 54):
            mass = (np.maximum(gaps - level - 0.5**halving, 0) ** (1 / (a - 1))).sum(-1)
            level += 0.5**halving * (mass >= 1)[..., None]
        share = np.maximum(gaps - level, 0) ** (1 / (a - 1))
        values = (top + level / (a - 1))[..., 0] + (share**a).sum(-1) / a + 1 / (a * (a - 1))
        return values, share / share.sum(-1, keepdims=True)

    def values(self, u: Array) -> Array:
        return self._solution(u)[0]

    def jet(self, u: Array) -> Jet:
        values, share = self._solution(u)
        rates = (share > 0) * np.maximum(share, _LEAST_SHARE) ** float(2 - self.atom.a)
        return values, share, diagonal(rates) - outer(rates) / rates.sum(-1)[..., None, None]


FLOATS = EntmaxFloats
