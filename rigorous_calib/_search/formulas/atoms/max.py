"""The maximum in floats."""

import numpy as np

from ...._trusted.formulas.atoms.max import Max
from ...._trusted.formulas.graph import Node, subtract
from ..floats import Array, Jet, SoftMaximumFloats


class MaxFloats(SoftMaximumFloats[Max]):
    def values(self, u: Array) -> Array:
        return u.max(-1)

    def jet(self, u: Array) -> Jet:
        size = u.shape[-1]
        return u.max(-1), np.eye(size)[u.argmax(-1)], np.zeros((*u.shape, size))

    def scalar(self, *u: float) -> float:
        return max(u)

    def switch(self, node: Node) -> Node:
        return subtract(*node.args[:2])

    def trial_slopes(self, places: Array, lo: Array, hi: Array) -> list[Array]:
        """Each argument alone, and what is the chord if the maximum is a hinge."""
        low, high = places[:2].max(1)
        return [*np.eye(len(lo)), (high - low) * (hi > lo) / ((hi - lo).sum() + 1e-300)]


FLOATS = MaxFloats
