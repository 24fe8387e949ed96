"""A formula for the best score makes delta_binary explicit, so two bounds compare exactly."""

from collections.abc import Iterator
from itertools import pairwise

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.bands import Bands, Binary
from ...claims.bound import DeltaBinary, read_bound, read_range
from ...claims.definition import require_defined
from ...errors import require
from ...expansion.expansion import Expansion
from ...formulas import tree
from ...formulas.graph import Node, add, constant, linear, scale, subtract, walk
from ...formulas.tree import Formula
from ...inequalities.signs.conversion import functions
from ...inequalities.signs.prover import is_non_negative, is_positive
from ...intervals.ends import HALF, ONE, ZERO, is_finite
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ...rewrites.standard import replace
from ..core import read_core
from ..forms import decoupled, margin

SCOPE = Scope(every_count=True)

_MOST_CUTS = 20


def _score(value: Json) -> Node:
    """The formula's node, once each of its parts is defined on (0, 1)."""
    expansion = Expansion(algebra, {"t": T})
    score = expansion.node(tree.from_json(value, "t"))
    for argument, need, _ in expansion.obligations.values():
        (u,) = functions([argument], ZERO, ONE)
        defined = is_non_negative(u) if need == "non-negative" else is_positive(u)
        defined = defined or (need == "non-zero" and is_positive(u * -1))
        require(defined, "the score was not shown to be defined")
    return score


def _delta_binary(step: Json, known: Facts) -> Node:
    """delta_binary(T), for T in [0, 1)."""
    is_margin = reading.choice(step["form"], ("decoupled", "margin")) == "margin"
    form = margin(known) if is_margin else decoupled(known, 2)
    core = read_core(step["core"], form)
    score = _score(step["score"])
    (t,) = functions([score], ZERO, ONE)
    inside = all(
        is_positive((t - x) * way) for x, way in ((core.lo, 1), (core.hi, -1)) if is_finite(x)
    )
    require(
        inside and is_positive(t.derivative()), "the score was not shown to rise inside the core"
    )
    nodes = [replace(f, {T: score}) for f in (form.psi, form.phi)]
    q, psi, phi = functions([T, *nodes], ZERO, ONE)
    require((q * psi.derivative() + phi.derivative()).is_zero, "the score was not shown to be best")
    h = add(algebra.multiply(T, nodes[0]), nodes[1])
    points = [(2, constant(HALF)), *((-1, linear([(way, T)], HALF)) for way in (HALF, -HALF))]
    gap = linear((weight, replace(h, {T: x})) for weight, x in points)
    return scale(HALF, gap) if is_margin else gap


def read_comparison(step: Json) -> tuple[Formula, Formula, mpq, mpq]:
    """The given bound, the new one, and the range."""
    reading.record(step, "rule form core score given bound eps cuts")
    given, bound = read_bound(step["given"]), read_bound(step["bound"])
    require(not any(tree.mentions(b, "step") for b in (given, bound)), "a bound may jump")
    return given, bound, *read_range(step["eps"])


def require_non_negative(difference: Node, step: Json, known: Facts, lo: mpq, hi: mpq) -> None:
    cuts = reading.rationals(step["cuts"])
    require(len(cuts) <= _MOST_CUTS, f"a comparison has over {_MOST_CUTS} cuts")
    known.require_admissible(2)
    binary = _delta_binary(step, known)
    explicit: dict[Node, Node] = {}
    rooms = []
    for node in walk([difference]):
        if isinstance(node.atom, DeltaBinary):
            argument = replace(node.args[0], explicit)
            rooms.append(linear([(-1, argument)], 1))
            explicit[node] = replace(binary, {T: argument})
    for a, b in pairwise([lo, *cuts, hi]):
        slack, *room = functions([replace(difference, explicit), *rooms], a, b)
        require(all(map(is_positive, room)), "an argument of delta_binary may reach 1")
        require(is_non_negative(slack), f"the bound does not follow for eps from {a} to {b}")


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    given, bound, lo, hi = read_comparison(step)
    shown = any(b == given and on.lo <= lo and hi <= on.hi for b, on in known.bounds)
    require(shown, "the given bound was not shown on the range")
    sides = [require_defined(known, b, known.problem.classes, lo, hi) for b in (given, bound)]
    sides[1] = Bands(Binary(known), lo, hi).majorant(sides[1])
    require_non_negative(subtract(*sides), step, known, lo, hi)
    yield Bound(bound, lo, hi)
