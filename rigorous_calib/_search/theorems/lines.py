"""The least of a risk whose terms are convex, and each see one score or one difference of two.

The terms on each such line are minimised by themselves, by one root in floats. The sum of those
minima is a lower bound. It is H wherever all the lines can be at their best at once.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import copysign
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.calculus.univariate import T
from ..._trusted.formulas.graph import Node, linear, make
from ..._trusted.formulas.unary import Unary
from ..._trusted.intervals.ends import ZERO
from ..._trusted.intervals.interval import REALS
from ..._trusted.pointwise.graphs import Graph
from ..._trusted.reading import Json
from ..formulas.evaluation import floats_of, on_scalars
from ..fractions import nearest, short, snapped
from ..separable.numbers import Function, Stuck, crossing

FAILURES = (Stuck, ArithmeticError)  # floats find no root, or they overflow
_FAR = 64  # where an exponential tail is below 1e-27

Ends = tuple[int, int | None]  # the line t = s_i - s_j with i < j, or t = s_i


class Term(NamedTuple):
    """weight * atom(rate * t + offset), which is convex."""

    node: Node
    atom: Unary
    weight: mpq
    rate: mpq
    offset: mpq


@lru_cache(maxsize=64)
def _derivative(atom: Unary) -> Function:
    return on_scalars(atom.partials(make(atom, [T]))[0])


def _rounded(x: float) -> mpq:
    """A simple fraction keeps the least risk exact. Any other error costs about its square."""
    simple = snapped(x)
    return simple if simple and simple.denominator <= 10**5 else mpq(short(x, 48))


class Line:
    """The sum of some terms and tilt * t."""

    def __init__(self, terms: Sequence[Term], tilt: mpq) -> None:
        self.terms = terms
        self.tilt = tilt
        self._floats = [(x.atom, float(x.weight), float(x.rate), float(x.offset)) for x in terms]
        self.unit = 1 / max(abs(rate) for _, _, rate, _ in self._floats)
        parts = [(_derivative(atom), w * a, a, b) for atom, w, a, b in self._floats]
        level = float(tilt)

        def slope(t: float) -> float:
            return sum([w * f(a * t + b) for f, w, a, b in parts], level)

        self.best = crossing(slope, 0.0, self.unit, 1e-15)[0]

    def _value(self, t: float) -> float:
        values = (w * floats_of(atom).scalar(a * t + b) for atom, w, a, b in self._floats)
        return sum(values, float(self.tilt) * t)

    def place(self, tol: mpq) -> mpq:
        """The minimiser, or a nearer point if the line only flattens out."""
        far = copysign(_FAR * self.unit, self.best)
        if abs(far) < abs(self.best) and self._value(far) - self._value(self.best) <= tol / 1000:
            return nearest(far, int(1 / self.unit) + 1)
        return _rounded(self.best)

    def slopes(self) -> dict[Node, mpq]:
        """The tangents at the minimiser. The steepest one makes them cancel exactly."""
        ratios = (_derivative(atom)(a * self.best + b) for atom, _, a, b in self._floats)
        found = {x: x.weight * _rounded(r) for x, r in zip(self.terms, ratios, strict=True)}
        steepest = max(found, key=lambda x: abs(found[x] * x.rate))
        found[steepest] -= sum((s * x.rate for x, s in found.items()), self.tilt) / steepest.rate
        return {x.node: slope for x, slope in found.items() if slope}


def _term(weight: mpq, node: Node) -> tuple[Ends, Term]:
    atom = node.atom
    if not isinstance(atom, Unary) or atom.domain is not REALS:
        raise Stuck
    offset, parts = node.args[0].parts
    is_line = len(parts) == 1 or (len(parts) == 2 and parts[0][0] == -parts[1][0])
    if not (is_line and node.args[0].is_affine and weight * atom.curvature(REALS) > 0):
        raise Stuck
    (rate, first), *second = parts
    ends = first.number, second[0][1].number if second else None
    return ends, Term(node, atom, weight, rate, offset)


def lines_of(graph: Graph, p: Sequence[mpq]) -> dict[Ends, Line]:
    """The risk at p, up to a constant. Raises Stuck unless it is a sum of lines."""
    risk = linear((q * n, x) for q, n, x in zip(p, graph.counts, graph.losses, strict=True))
    tilts: dict[int | None, mpq] = {}
    terms: dict[Ends, list[Term]] = {}
    for weight, node in risk.parts[1]:
        if node.is_variable:
            tilts[node.number] = weight
        elif node.variables:
            ends, term = _term(weight, node)
            terms.setdefault(ends, []).append(term)
    lines = {}
    for i, j in sorted(terms, key=lambda ends: (ends[0], ends[1] or len(p))):
        tilt = tilts.pop(i, ZERO)
        tilts[j] = tilts.get(j, ZERO) + tilt  # s_i is t + s_j
        lines[i, j] = Line(terms[i, j], tilt)
    if any(tilt for k, tilt in tilts.items() if k is not None):
        raise Stuck
    return lines


def least_proof(graph: Graph, lines: dict[Ends, Line]) -> Json:
    """A tree of one box, for a lower bound on the risk."""
    slopes = {node: s for line in lines.values() for node, s in line.slopes().items()}
    named = {str(n): [str(slopes[x])] for n, x in enumerate(graph.nodes) if x in slopes}
    return [{"slopes": named} if named else {}]


def best_scores(lines: dict[Ends, Line], size: int, tol: mpq) -> list[mpq]:
    """Of two lines that ask for one score, the one to the nearer class has its way."""
    scores = [ZERO] * size
    for (i, j), line in reversed(lines.items()):
        scores[i] = line.place(tol) + (ZERO if j is None else scores[j])
    is_relative = all(j is not None for _, j in lines)
    return [s - scores[0] for s in scores] if is_relative else scores
