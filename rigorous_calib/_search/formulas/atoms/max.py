"""The maximum in floats."""

import numpy as np

from ...._trusted.formulas.atoms.max import Max
from ..floats import Array, Floats, Jet


class MaxFloats(Floats[Max]):
    is_unary = False

    def values(self, u: Array) -> Array:
        return u.max(-1)

    def jet(self, u: Array) -> Jet:
        size = u.shape[-1]
        return u.max(-1), np.eye(size)[u.argmax(-1)], np.zeros((*u.shape, size))

    def scalar(self, *u: float) -> float:
        return max(u)


FLOATS = MaxFloats
