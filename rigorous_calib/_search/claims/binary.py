"""Proposes the bounds on H at two classes from which delta_binary follows."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..._trusted.claims.bands import Bands, Binary
from ..._trusted.claims.bound import DeltaBinary
from ..._trusted.claims.facts import BinaryPoint
from ..._trusted.formulas.graph import Node, walk
from ..._trusted.intervals.ends import HALF, ONE, bits, finite, is_finite
from ..._trusted.intervals.interval import Interval
from ..._trusted.problem.problem import Problem
from ..budget import Attempt, Budget
from ..draft import Draft
from ..pointwise import placing
from ..pointwise.admissible import admit
from ..pointwise.oracles import oracle_for

_TOL = mpq(1, 10**10)
_GRAIN = 2**40


def binary_steps(
    problem: Problem, eps_values: Sequence[mpq], tol: mpq | float, budget: Budget
) -> Attempt:
    """For a problem that is admissible at two classes."""
    problem = problem.with_classes(2)
    oracle = oracle_for(problem)
    eps_values = [eps for eps in eps_values if eps > 0]
    ps = [(HALF, HALF), *(((1 + eps) / 2, (1 - eps) / 2) for eps in eps_values)]
    accuracy, entries, shortfall = float(tol) / 8, [], None
    for p, least in zip(ps, oracle.settle_all(ps, None, accuracy, budget), strict=True):
        if not least.is_proved_within(2 * accuracy):
            shortfall = "the least risk at two classes could not be bounded more tightly"
        witness = oracle.witness(least.x, None, p, accuracy / 100, finite=True)
        entry = placing.to_json(witness) | {"least": least.proof}
        entries.append(entry if is_finite(least.bound) else None)
    if entries[0] is None:
        return Attempt([], shortfall)
    points = [{"eps": str(e)} | x for e, x in zip(eps_values, entries[1:], strict=True) if x]
    step = {
        "rule": "binary",
        "view": oracle.model.graph.view,
        "centre": entries[0],
        "points": points,
    }
    return Attempt([step], shortfall)


def values_at(
    draft: Draft, node: Node, places: list[mpq], budget: Budget, tol: mpq = _TOL
) -> list[Interval]:
    """A bound at each eps, after enclosing delta_binary wherever that calls for it."""
    for call in (x for x in walk([node]) if isinstance(x.atom, DeltaBinary)):
        binary = Binary(draft.known)
        tops = [min(Bands(binary, e, e)[call.args[0]].whole.hi, ONE) for e in places]
        positive = [finite(x) for x in tops if x > 0]
        short = {x if bits(x) < 100 else mpq(-(-x * _GRAIN // 1), _GRAIN) for x in positive}
        if new := sorted(short - {x.eps for x in draft.known.every(BinaryPoint)}):
            admit(draft, 2)
            draft.add(binary_steps(draft.problem, new, tol, budget))
    binary = Binary(draft.known)
    return [Bands(binary, eps, eps)[node].whole for eps in places]
