"""Calculus for functions of one variable, which is variable 0."""

from itertools import combinations, pairwise
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import Rejected, require
from ..expansion.domain import is_positive
from ..formulas.atoms.max import Max
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.atoms.step import Step
from ..formulas.graph import Node, add, constant, linear, scale, subtract, variable, walk
from ..formulas.ranges import Limits, Ranges, span
from ..intervals.ends import HALF, ONE, ZERO, End, is_finite
from ..intervals.interval import Interval
from ..rewrites.atoms.norm import Norm
from ..rewrites.standard import STANDARD as algebra
from ..rewrites.standard import rebuild, replace
from ..work import spend
from .prices import priced

T = variable(0)
_MOST_PIECES = 64
_MOST_SIZE = 1000
_SIGN_WORK = 40_000  # nodes enclosed for the signs of one function


def partials(node: Node) -> list[Node]:
    """The derivative by each argument, in standard form."""
    kept = {x: x for x in (node, *node.args)}
    return [replace(partial, kept) for partial in node.atom.partials(node)]


def derivative(node: Node) -> Node:
    """The derivative of a formula that `smooth_pieces` returned, inside its piece."""
    slopes: dict[Node, Node] = {}
    order = walk([node])
    size = sum(len(x.args) ** (2 if isinstance(x.atom, Product) else 1) for x in order)
    require(size <= _MOST_SIZE, "a function is too large to differentiate")
    for x in order:
        inner = [slopes[a] for a in x.args]
        if not x.variables or x is T:
            slopes[x] = constant(int(x is T))
        elif x.is_linear:
            slopes[x] = linear(zip(x.atom.parameters[1:], inner, strict=True))
        else:
            slopes[x] = add(*map(algebra.multiply, inner, partials(x)))
    return slopes[node]


class Piece(NamedTuple):
    """Strictly between lo and hi the function equals `formula`, which is C^2 there."""

    lo: End
    hi: End
    formula: Node


def inner_point(lo: End, hi: End) -> mpq:
    """A point strictly between lo and hi. Repeated use reaches far into an infinite tail."""
    if not is_finite(lo):
        return hi - max(abs(hi), ONE) if is_finite(hi) else ZERO
    return (lo + hi) * HALF if is_finite(hi) else lo + max(abs(lo), ONE)


def _switches(node: Node) -> list[Node]:
    """Functions at whose zeros the node's own operation may fail to be smooth."""
    atom = node.atom
    if not node.variables or node.is_linear or node.is_variable or atom.is_smooth:
        return []
    if isinstance(atom, Max):
        return [subtract(a, b) for a, b in combinations(node.args, 2)]
    if isinstance(atom, Step | Power):
        return [] if isinstance(atom, Power) and atom.is_whole else [node.args[0]]
    if not isinstance(atom, Norm):
        raise Rejected(f"{atom.name} has no smooth pieces here")
    if atom.p != 2:
        return list(node.args)
    stays_positive = any(x.rational or is_positive(x) for x in node.args)
    return [] if stays_positive else [x for x in node.args if x.variables][:1]


def _sign(switch: Node, lo: End, hi: End) -> int:
    """The sign that a function keeps strictly between lo and hi."""
    values = span(switch, inner_point(lo, hi)) if switch.is_affine else span(switch, lo, hi)
    if values.lo > 0 or values.hi < 0 or switch.rational == 0:
        return int(values.lo > 0) - int(values.hi < 0)
    require(is_positive(switch), "a kink does not lie at a known rational point")
    return 1


def _branch(node: Node, lo: End, hi: End) -> Node:
    """The smooth formula that a node with smooth arguments equals where no switch is 0."""
    if isinstance(node.atom, Max):
        best = node.args[0]
        for other in node.args[1:]:
            best = other if _sign(subtract(other, best), lo, hi) > 0 else best
        return best
    signs = [_sign(switch, lo, hi) for switch in _switches(node)]
    if isinstance(node.atom, Step):
        return constant(int(signs[0] >= 0))
    if not isinstance(node.atom, Power):
        return node
    side = algebra.power(scale(signs[0], node.args[0]), node.atom.p)
    return side if signs[0] > 0 else scale(node.atom.left, side)


def smooth_pieces(node: Node, domain: Interval) -> list[Piece]:
    """Splits the domain at the kinks and jumps of a function that is defined inside it."""
    pieces: list[Piece] = []
    pending: list[tuple[End, End, dict[Node, Node]]] = [(domain.lo, domain.hi, {})]
    order = walk([node])
    while pending:
        lo, hi, new = pending.pop()
        spend(len(order))
        for x in order:
            if x in new:
                continue
            # The operation is kept as it is: rewriting it could bring a kink back.
            args = [new[a] for a in x.args]
            raw = Node(x.atom, tuple(args))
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
            new[x] = smooth if smooth is not raw else rebuild(x, args) if args else x
        else:
            pieces.append(Piece(lo, hi, new[node]))
    return pieces


def jump(left: Node, right: Node, t: mpq) -> Interval:
    """The rise at t from one piece's formula to the next. Terms that they share cancel."""
    at = Limits([t])
    # A shared term may itself jump, as the slope of a norm does at 0. Then this is refused.
    at.enclose(left)
    return at[subtract(right, left)]


@priced
def _enclosed(terms: tuple[Node, ...], a: End, b: End) -> list[Interval]:
    on = Ranges([Interval(a, b)])
    return [on[term] for term in terms]


def _shared_span(node: Node, a: End, b: End) -> Interval:
    """Its range. Sums that differ only in their weights share most of the work."""
    on = Ranges([Interval(a, b)])
    if node.is_linear and not node.is_affine:
        spend(20 + len(node.args))
        on.update(zip(node.args, _enclosed(node.args, a, b), strict=True))
    return on[node]


def sign_pieces(node: Node, lo: End, hi: End, shares: int = 1) -> list[tuple[End, End, int]]:
    """Splits [lo, hi] into parts where the node is >= 0 (1), <= 0 (-1) or of unknown sign (0)."""
    settled, pending = [], [(lo, hi)]
    budget = min(200, _SIGN_WORK // (shares * len(walk([node]))))
    while pending:
        a, b = pending.pop(0)
        values = _shared_span(node, a, b)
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
