"""log(1 + e^t) in floats."""

import math

import numpy as np

from ...._trusted.formulas.atoms.softplus import Softplus
from ..floats import Array, Floats, Jet
from .sigmoid import logistic_parts


class SoftplusFloats(Floats[Softplus]):
    def jet(self, u: Array) -> Jet:
        small, sigmoid, bell = logistic_parts(u)
        return np.maximum(u, 0) + np.log1p(small), sigmoid, bell

    def scalar(self, *u: float) -> float:
        return max(u[0], 0) + math.log1p(math.exp(-abs(u[0])))


FLOATS = SoftplusFloats
