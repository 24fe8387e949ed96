"""log(1 + e^t) in floats."""

import math

import numpy as np

from ...._trusted.formulas.atoms.softplus import Softplus
from ..floats import Array, Floats, Jet, Slopes
from .sigmoid import logistic_parts


class SoftplusFloats(Floats[Softplus]):
    rounds_safely = allows_zero_slope = True

    def jet(self, u: Array) -> Jet:
        small, sigmoid, bell = logistic_parts(u)
        return np.maximum(u, 0) + np.log1p(small), sigmoid, bell

    def scalar(self, *u: float) -> float:
        return max(u[0], 0) + math.log1p(math.exp(-abs(u[0])))

    def rounded(self, jet: Jet, weight: Array, bits: int, snap: float) -> Slopes:
        """A slope lies in [0, 1], so what is rounded is its distance from the nearer end."""
        value, slope, bend = jet
        is_high = slope > 0.5
        near = super().rounded(
            (value, np.where(is_high, 1 - slope, slope), bend), weight, bits, snap
        )
        return near._replace(ratios=np.where(is_high, 1 - near.ratios, near.ratios))


FLOATS = SoftplusFloats
