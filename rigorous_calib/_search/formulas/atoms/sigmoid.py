"""The sigmoid in floats."""

import math

import numpy as np

from ...._trusted.formulas.atoms.sigmoid import Sigmoid
from ..floats import Array, Floats, Jet


def logistic_parts(u: Array) -> Jet:
    """e^-|u|, and the sigmoid with its derivative. None overflows."""
    small = np.exp(-np.abs(u))
    share = 1 / (1 + small)
    return small, np.where(u >= 0, share, small * share), small * share * share


class SigmoidFloats(Floats[Sigmoid]):
    rounds_safely = allows_zero_slope = True

    def jet(self, u: Array) -> Jet:
        _, value, bell = logistic_parts(u)
        return value, bell, bell * (1 - 2 * value)

    def scalar(self, *u: float) -> float:
        return math.exp(min(u[0], 0)) / (1 + math.exp(-abs(u[0])))


FLOATS = SigmoidFloats
