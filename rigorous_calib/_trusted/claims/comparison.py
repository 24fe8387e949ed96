"""Compares delta_max with a function on one piece of eps, from the facts known so far."""

from gmpy2 import mpq

from ..checker.facts import Facts
from ..checker.knots import clearances
from ..formulas.graph import Node, subtract
from ..intervals.ends import finite, is_finite
from ..work import spend
from .bands import Bands, Binary
from .bound import expand


class Comparison:
    def __init__(self, known: Facts) -> None:
        self.floors, self.binary = known.floors, Binary(known)
        self.bounds = [(expand(b, known.problem.classes)[0], on) for b, on in known.bounds]

    def holds(self, node: Node, a: mpq, b: mpq) -> bool:
        """Whether delta_max >= node on [a, b] follows. The node must be defined there."""
        spend(len(self.floors) + len(self.bounds))
        bands = Bands(self.binary, a, b)
        left, right, whole = bands[node]
        if whole.hi <= 0:
            return True
        if is_finite(left.hi) and is_finite(right.hi):
            chord = ((a, left.hi), (b, right.hi)) if a < b else ((a, finite(whole.hi)),)
            if any(k[0][0] <= a and min(clearances(k, chord)) >= 0 for k in self.floors):
                return True
        # Terms that the two bounds share cancel before anything is enclosed.
        return any(
            on.lo <= a and b <= on.hi and bands[subtract(side, other)].whole.hi <= 0
            for other, on in self.bounds
            for side in dict.fromkeys([node, bands.majorant(node)])
        )
