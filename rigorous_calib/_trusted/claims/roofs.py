"""Compares delta_max from above with a function on one piece of eps."""

from gmpy2 import mpq

from ..checker.facts import Ceiling, Facts
from ..checker.knots import clearances
from ..errors import require
from ..formulas.graph import Node, subtract
from ..formulas.tree import Formula, mentions
from ..intervals.ends import ZERO, finite, is_finite
from ..problem.problem import Classes
from ..work import spend
from .bands import Bands, Binary
from .bound import expand
from .facts import Idle, Roof, Zero


def serves(known: Facts, classes: Classes) -> bool:
    """Whether an upper bound for these classes is one for each class count of the problem."""
    return classes == known.problem.classes or (classes == 2 and bool(known.every(Idle)))


def roofs(known: Facts) -> list[Roof]:
    """Those that hold for the problem. A roof for other classes must be free of K."""
    usable = [roof for roof in known.every(Roof) if serves(known, roof.classes)]
    return [x for x in usable if x.classes == known.problem.classes or not mentions(x.formula, "K")]


def require_roof(known: Facts, given: Formula, lo: mpq, hi: mpq) -> None:
    shown = any(x.formula == given and x.lo <= lo and hi <= x.hi for x in roofs(known))
    require(shown, "the given bound was not shown on the range")


class Above:
    def __init__(self, known: Facts) -> None:
        self.binary = Binary(known)
        self.ceilings = [c.knots for c in known.every(Ceiling) if serves(known, c.classes)]
        self.ceilings += [((x.eps, ZERO),) for x in known.every(Zero) if serves(known, x.classes)]
        self.roofs = [(expand(x.formula, x.classes)[0], x.lo, x.hi) for x in roofs(known)]

    def holds(self, node: Node, a: mpq, b: mpq) -> bool:
        """Whether delta_max <= node on [a, b] follows. The node must be defined there."""
        spend(len(self.ceilings) + len(self.roofs))
        bands = Bands(self.binary, a, b)
        left, right, whole = bands[node]
        if is_finite(left.lo) and is_finite(right.lo):
            chord = ((a, left.lo), (b, right.lo)) if a < b else ((a, finite(whole.lo)),)
            if any(b <= k[-1][0] and max(clearances(k, chord)) <= 0 for k in self.ceilings):
                return True
        return any(
            lo <= a and b <= hi and bands[subtract(other, node)].whole.hi <= 0
            for other, lo, hi in self.roofs
        )
