"""The logarithm in floats."""

import math

import numpy as np

from ...._trusted.formulas.atoms.log import Log
from ..floats import TINY, Array, Floats, Jet


class LogFloats(Floats[Log]):
    rounds_safely = True

    def jet(self, u: Array) -> Jet:
        away = np.maximum(u, TINY)
        # A lifted maximum of weight 0 may leave the domain, and 0 * NaN would spoil the risk.
        return np.log(np.maximum(u, 0)), 1 / away, -1 / away**2

    def scalar(self, *u: float) -> float:
        return math.log(u[0])


FLOATS = LogFloats
