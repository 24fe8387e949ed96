"""The hypotheses of a rule that are inequalities. The step holds a proof under each name."""

from collections.abc import Iterable
from typing import NamedTuple

from gmpy2 import mpq

from ... import reading
from ...errors import Rejected
from ...formulas.graph import Node, in_order, scale
from ...inequalities.goals import Above, Goal, check
from ...inequalities.spans import Span
from ...intervals.ends import INF, NEG_INF
from ...pointwise.graphs import Obligation
from ...problem.problem import Classes
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra


class Hypothesis(NamedTuple):
    name: str
    words: str
    goal: Goal


def require_all(hypotheses: Iterable[Hypothesis], proofs: Json) -> None:
    needed = [h for h in hypotheses if all(h.goal.cases)]  # an empty case asks for nothing
    reading.record(proofs, " ".join(h.name for h in needed))
    for name, words, goal in needed:
        try:
            check(goal, proofs[name])
        except Rejected as reason:
            raise Rejected(f"it was not shown that {words}: {reason}") from None


def non_zero(nodes: Iterable[Node]) -> list[Above]:
    """Sorted, since a proof may take them in turn, and a set has no fixed order."""
    return [Above(algebra.power(u, mpq(2)), strict=True) for u in in_order(nodes)]


def signs(obligations: Iterable[Obligation]) -> list[Above]:
    return [
        non_zero([u])[0] if need == "non-zero" else Above(u, strict=need == "positive")
        for u, need, _ in obligations
    ]


def bounded(nodes: Iterable[Node]) -> list[Above]:
    return [Above(scale(sign, u), True, NEG_INF) for u in nodes for sign in (1, -1)]


def count_less(classes: Classes, n: int) -> Span:
    """K - n. Calibration is a claim for each K alone, so K never tends to infinity."""
    if classes == "all":
        return Span(mpq(2 - n), INF, hi_open=True)
    return Span(mpq(classes - n), mpq(classes - n))
