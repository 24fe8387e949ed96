"""The step in floats."""

import numpy as np

from ...._trusted.formulas.atoms.step import Step
from ..floats import Array, Floats, Jet


class StepFloats(Floats[Step]):
    def jet(self, u: Array) -> Jet:
        return (u >= 0) * 1.0, np.zeros_like(u), np.zeros_like(u)


FLOATS = StepFloats
