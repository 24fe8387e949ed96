"""e^t in floats."""

import math

import numpy as np

from ...._trusted.formulas.atoms.exp import Exp
from ..floats import Array, Floats, Jet


class ExpFloats(Floats[Exp]):
    rounds_safely = allows_zero_slope = True

    def jet(self, u: Array) -> Jet:
        value = np.exp(u)
        return value, value, value

    def scalar(self, *u: float) -> float:
        return math.exp(u[0])


FLOATS = ExpFloats
