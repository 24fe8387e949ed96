"""t log t in floats."""

import math

import numpy as np

from ...._trusted.rewrites.atoms.xlogx import XLogX
from ..floats import TINY, Array, Floats, Jet


class XLogXFloats(Floats[XLogX]):
    rounds_safely = allows_zero_slope = allows_any_slope = True

    def jet(self, u: Array) -> Jet:
        away = np.maximum(u, TINY)
        return u * np.log(away), 1 + np.log(away), 1 / away

    def scalar(self, *u: float) -> float:
        return u[0] * math.log(u[0])


FLOATS = XLogXFloats
