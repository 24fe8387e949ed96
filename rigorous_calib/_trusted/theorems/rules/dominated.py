"""A bound that lies under a known one, by an inequality in eps and K that may touch at 0."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.bound import EPS, K, read_bound, read_range
from ...claims.definition import require_defined
from ...errors import require
from ...formulas import tree
from ...formulas.atoms.power import Power
from ...formulas.graph import Node, scale, subtract, walk
from ...formulas.tree import Formula
from ...inequalities.goals import Above, Goal, check
from ...inequalities.spans import Span
from ...intervals.ends import INF
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ...rewrites.standard import replace

SCOPE = Scope(every_count=True, parameters=True)


def _with_plain_powers(node: Node) -> Node:
    """K is positive, which the normal form of 1/K^r does not know."""
    plain = {algebra.maximum([scale(way, K), K]): K for way in (0, -1)}
    for x in walk([node]):
        inner = x.args[0] if isinstance(x.atom, Power) else x
        if isinstance(x.atom, Power) and isinstance(inner.atom, Power) and inner.args[0] is K:
            plain[x] = algebra.power(K, x.atom.p * inner.atom.p)
    return replace(node, plain)


def goal(known: Facts, given: Formula, bound: Formula, lo: mpq, hi: mpq) -> Goal:
    sides = given, bound
    require(not any(tree.mentions(b, "delta_binary") for b in sides), "a bound is not explicit")
    require(not any(tree.mentions(b, "step") for b in sides), "a bound may jump")
    require(lo < hi, "the range of eps is one point")
    nodes = (require_defined(known, b, known.problem.classes, lo, hi) for b in sides)
    # Continuity covers the ends of the range.
    box = {EPS: Span.open(lo, hi), K: Span(mpq(2), INF, hi_open=True)}
    return Goal(box, [[Above(_with_plain_powers(subtract(*nodes)))]])


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule given bound eps proof")
    given, bound = (read_bound(step[key], known.problem.leaves) for key in ("given", "bound"))
    lo, hi = read_range(step["eps"])
    shown = any(b == given and on.lo <= lo and hi <= on.hi for b, on in known.bounds)
    require(shown, "the given bound was not shown on the range")
    check(goal(known, given, bound, lo, hi), step["proof"])
    yield Bound(bound, lo, hi)
