"""The step in floats."""

import numpy as np

from ...._trusted.formulas.atoms.step import Step
from ...._trusted.formulas.graph import Node
from ..floats import Array, Floats, Jet


class StepFloats(Floats[Step]):
    jumps = True

    def jet(self, u: Array) -> Jet:
        return (u >= 0) * 1.0, np.zeros_like(u), np.zeros_like(u)

    def switch(self, node: Node) -> Node:
        return node.args[0]


FLOATS = StepFloats
