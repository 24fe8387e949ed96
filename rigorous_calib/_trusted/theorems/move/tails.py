"""Shows that a class pays without bound when the top score, which is another's, runs away."""

from collections.abc import Mapping
from math import prod

from gmpy2 import mpq

from ...calculus.univariate import T
from ...formulas.atoms.logsumexp import LogSumExp
from ...formulas.atoms.max import Max
from ...formulas.atoms.product import Product
from ...formulas.graph import Node, add
from ...formulas.unary import Unary
from ...inequalities.spans import Box, Enclosures, Span
from ...intervals.ends import INF, NEG_INF, ZERO, is_finite
from ...rewrites.standard import replace
from ...separable.sums import SHIFT, Y
from ...work import spend
from .coupled import Coupled
from .regions import Region, apart, exponent, others

_FAR = Span(mpq(1000), INF)


def _divergence(node: Node, on: Enclosures, runs: Mapping[Node, int]) -> int:
    """1 or -1 if the node tends to that infinity when the variables in `runs` do. Else 0."""
    spend(5)
    if not any(x.variables <= node.variables for x in runs) or node.is_variable:
        return runs.get(node, 0)
    ways = [_divergence(u, on, runs) for u in node.args]
    spans = [on.span(u) for u in node.args]
    if node.is_linear:
        signs = [1 if w > 0 else -1 for w, _ in node.parts[1]]
        way = next((sign * w for sign, w in zip(signs, ways, strict=True) if w), 0)
        terms = zip(signs, ways, spans, strict=True)
        agree = (s * w == way or (u if s == way else -u).is_above(NEG_INF) for s, w, u in terms)
        return way if all(agree) else 0
    if isinstance(node.atom, Product) and any(ways):
        sides = (int(u.is_above(ZERO)) - int((-u).is_above(ZERO)) for u in spans)
        return prod(way or side for way, side in zip(ways, sides, strict=True))
    if isinstance(node.atom, Unary) and ways[0]:
        limit = node.atom.at(INF * ways[0])
        return int(limit.lo is INF) - int(limit.hi is NEG_INF)
    return int(isinstance(node.atom, Max | LogSumExp) and 1 in ways)


def _diverges(region: Region, box: Box, runs: Mapping[Node, int]) -> bool:
    """T is the top coordinate, and Y that of another class."""
    form, sides = region.form, dict(box)
    loss = apart(form, form.loss)
    for total, term in form.sums.items():
        if not exponent(form, total):
            loss = replace(loss, {others(total): add(term, others(total))})
            sides[others(total)] = region.rest(term)
    return _divergence(loss, Enclosures(sides), runs) > 0


def is_coercive(form: Coupled, way: int) -> bool:
    """As the top coordinate tends to that infinity."""
    anywhere = Span(form.lo, form.hi)
    region = Region(form, anywhere, anywhere)
    far = _FAR if way > 0 else -_FAR
    box = region.box(far, is_between=False) | {Y: anywhere if way > 0 else far}
    runs = {T: 1} if way > 0 else {T: -1, Y: -1}
    return not is_finite(form.hi if way > 0 else form.lo) and _diverges(region, box, runs)


def is_coercive_in_shift(form: Coupled, way: int) -> bool:
    anywhere = Span(form.lo, form.hi)
    region = Region(form, anywhere, anywhere, _FAR if way > 0 else -_FAR)
    box = region.box(anywhere, is_between=False) | {T: region.top}
    return _diverges(region, box, {SHIFT: way})
