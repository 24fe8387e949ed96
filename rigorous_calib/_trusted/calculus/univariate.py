"""Calculus for functions of one variable, which is variable 0."""

from collections.abc import Mapping
from itertools import combinations, pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import Rejected, require
from ..formulas.graph import Node, constant, linear, variable, walk
from ..formulas.primitives import EXP, LOG, SIGMOID, SOFTPLUS, XLOGX, Power
from ..formulas.ranges import Ranges, span
from ..intervals.ends import HALF, INF, NEG_INF, ZERO, End, is_finite
from ..intervals.interval import Interval
from ..rewrites import algebra

T = variable(0)
_MOST_PIECES = 64
_MOST_SIZE = 1000
_SIGN_WORK = 40_000  # nodes enclosed for the signs of one function


def replace(node: Node, changes: Mapping[Node, Node]) -> Node:
    """The node with some of its subformulas replaced."""
    new = dict(changes)
    for x in walk([node]):
        if x not in new:
            new[x] = algebra.rebuild(x, [new[a] for a in x.args]) if x.args else x
    return new[node]


def _outer_derivative(node: Node) -> Node:
    f, u = node.data, node.args[0]
    if f == EXP:
        return node
    if f == LOG:
        return algebra.power(u, mpq(-1))
    if f == XLOGX:
        return linear([(1, algebra.log(u))], 1)
    if f == SOFTPLUS:
        return algebra.sigmoid(u)
    if f == SIGMOID:
        return algebra.multiply(node, linear([(-1, node)], 1))
    if not isinstance(f, Power):
        raise Rejected(f"{f.name} has no derivative here")
    if f.p != 2:
        return algebra.scale(f.p, algebra.apply(Power(f.p - 1, -f.left), u))
    right, left = (algebra.maximum([constant(0), x]) for x in (u, algebra.scale(-1, u)))
    return algebra.scale(2, u) if f.left == 1 else linear([(2, right), (-2 * f.left, left)])


def derivative(node: Node) -> Node:
    """The derivative of a formula that `smooth_pieces` returned, inside its piece."""
    slopes: dict[Node, Node] = {}
    size = sum(len(x.args) ** (2 if x.op == "product" else 1) for x in walk([node]))
    require(size <= _MOST_SIZE, "a function is too large to differentiate")
    for x in walk([node]):
        inner = [slopes[a] for a in x.args]
        if not x.variables or x is T:
            slopes[x] = constant(int(x is T))
        elif x.op == "linear":
            slopes[x] = linear(zip(x.data[1], inner, strict=True))
        elif x.op == "apply":
            slopes[x] = algebra.multiply(_outer_derivative(x), inner[0])
        elif x.op == "product":
            rest = [x.args[:i] + x.args[i + 1 :] for i in range(len(inner))]
            slopes[x] = algebra.add(
                *(algebra.multiply(d, *r) for d, r in zip(inner, rest, strict=True))
            )
        elif x.op == "logsumexp":
            shares = [algebra.exp(algebra.subtract(a, x)) for a in x.args]
            slopes[x] = algebra.add(*map(algebra.multiply, shares, inner))
        elif x.op == "norm":
            ratios = [algebra.multiply(a, algebra.power(x, mpq(-1))) for a in x.args]
            if x.data != 2:
                ratios = [algebra.apply(Power(x.data - 1, -1), ratio) for ratio in ratios]
            slopes[x] = algebra.add(*map(algebra.multiply, ratios, inner))
        else:
            raise Rejected(f"{x.op} has no derivative here")
    return slopes[node]


class Piece(NamedTuple):
    """Strictly between lo and hi the function equals `formula`, which is C^2 there."""

    lo: End
    hi: End
    formula: Node


def inner_point(lo: End, hi: End) -> mpq:
    """A point strictly between lo and hi. Repeated use reaches far into an infinite tail."""
    if lo is NEG_INF:
        return ZERO if hi is INF else hi - max(abs(hi), 1)
    return lo + max(abs(lo), 1) if hi is INF else (lo + hi) * HALF


def _switches(node: Node) -> list[Node]:
    """Functions at whose zeros the node's own operation may fail to be smooth."""
    if not node.variables:
        return []
    if node.op == "max":
        return [algebra.subtract(a, b) for a, b in combinations(node.args, 2)]
    if node.op == "step":
        return [node.args[0]]
    if node.op == "apply" and isinstance(node.data, Power):
        return [] if node.data.is_whole else [node.args[0]]
    if node.op == "norm" and node.data != 2:
        return list(node.args)
    if node.op == "norm" and not any(x.rational or algebra.is_positive(x) for x in node.args):
        return [x for x in node.args if x.variables][:1]
    require(node.op != "sparsemax", "sparsemax has no smooth pieces here")
    return []


def _sign(switch: Node, lo: End, hi: End) -> int:
    """The sign that a function keeps strictly between lo and hi."""
    values = span(switch, inner_point(lo, hi)) if switch.is_affine else span(switch, lo, hi)
    if values.lo > 0 or values.hi < 0 or switch.rational == 0:
        return int(values.lo > 0) - int(values.hi < 0)
    require(algebra.is_positive(switch), "a kink does not lie at a known rational point")
    return 1


def _branch(node: Node, lo: End, hi: End) -> Node:
    """The smooth formula that a node with smooth arguments equals where no switch is 0."""
    if node.op == "max":
        best = node.args[0]
        for other in node.args[1:]:
            best = other if _sign(algebra.subtract(other, best), lo, hi) > 0 else best
        return best
    signs = [_sign(switch, lo, hi) for switch in _switches(node)]
    if node.op == "step":
        return constant(int(signs[0] >= 0))
    if node.op == "norm":
        return node
    side = algebra.power(algebra.scale(signs[0], node.args[0]), node.data.p)
    return side if signs[0] > 0 else algebra.scale(node.data.left, side)


def smooth_pieces(node: Node, domain: Interval) -> list[Piece]:
    """Splits the domain at the kinks and jumps of a function that is defined inside it."""
    pieces: list[Piece] = []
    pending: list[tuple[End, End, dict[Node, Node]]] = [(domain.lo, domain.hi, {})]
    order = walk([node])
    while pending:
        lo, hi, new = pending.pop()
        for x in order:
            if x in new:
                continue
            # The operation is kept as it is: rewriting it could bring a kink back.
            args = [new[a] for a in x.args]
            raw = Node(x.op, x.data, tuple(args))
            lines = [s.parts for s in _switches(raw) if s.is_affine and s.variables]
            roots = sorted({-b / terms[0][0] for b, terms in lines})
            ends = [lo, *(root for root in roots if lo < root < hi), hi]
            if len(ends) > 2:
                pending += [(a, b, dict(new)) for a, b in reversed(list(pairwise(ends)))]
                require(
                    len(pending) + len(pieces) <= _MOST_PIECES, "the function has too many kinks"
                )
                break
            smooth = _branch(raw, lo, hi) if _switches(raw) else raw
            new[x] = smooth if smooth is not raw else algebra.rebuild(x, args) if args else x
        else:
            pieces.append(Piece(lo, hi, new[node]))
    return pieces


def sign_pieces(node: Node, lo: End, hi: End, shares: int = 1) -> list[tuple[End, End, int]]:
    """Splits [lo, hi] into parts where the node is >= 0 (1), <= 0 (-1) or of unknown sign (0)."""
    settled, pending = [], [(lo, hi)]
    budget = min(200, _SIGN_WORK // (shares * len(walk([node]))))
    while pending:
        a, b = pending.pop(0)
        values = Ranges([Interval(a, b)])[node]
        sign = 1 if values.lo >= 0 else -1 if values.hi <= 0 else 0
        budget -= 1
        far = any(is_finite(end) and abs(end) > 2**20 for end in (a, b))
        if sign or budget <= 0 or far:
            settled.append((a, b, sign))
        else:
            pending += [(a, inner_point(a, b)), (inner_point(a, b), b)]
    merged: list[tuple[End, End, int]] = []
    for a, b, sign in sorted(settled, key=lambda part: part[0]):
        if sign and merged and merged[-1][2] == sign:
            a = merged.pop()[0]
        merged.append((a, b, sign))
    return merged
