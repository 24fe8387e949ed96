"""Proves the hypotheses of a rule, and puts the first that fails into words."""

from collections.abc import Iterable, Mapping

from ...._trusted.errors import Rejected
from ...._trusted.formulas.graph import Node
from ...._trusted.inequalities.goals import Goal
from ...._trusted.inequalities.spans import Span
from ...._trusted.reading import Json
from ...._trusted.theorems.move.hypotheses import Hypothesis
from ...budget import Budget
from ...inequalities.boxes import Unproved, accepts, prove

MOST_BOXES = 300
# Their inequalities come in the order of a graph, so a proof may not take them one by one.
_UNORDERED = ("lipschitz", "smooth", "outer_smooth", "steady")


class Unmet(Rejected):
    def __init__(
        self, hypothesis: Hypothesis, failure: Unproved, names: Mapping[Node, str]
    ) -> None:
        doubts = [c for c in hypothesis.goal.cases[0] if not accepts(Goal(failure.box, [[c]]), 0)]
        used = {n for claim in doubts for n in claim.node.variables}
        sides = [_side(name, failure.box[x]) for x, name in names.items() if x.number in used]
        where = " and ".join(dict.fromkeys(sides))
        outcome = "it seems to fail" if failure.is_false else "the search gave up"
        place = f" ({outcome} {'at' if failure.is_false else 'near'} {where})" if where else ""
        super().__init__(f"it was not shown that {hypothesis.words}{place}")
        self.name = hypothesis.name
        self.is_false = failure.is_false


def _side(name: str, side: Span) -> str:
    lo, hi = float(side.lo), float(side.hi)
    value = hi if abs(hi) == float("inf") else lo
    return f"{name} = {0 if abs(value) < 1e-6 else value:.3g}"


def proofs_of(
    hypotheses: Iterable[Hypothesis],
    names: Mapping[Node, str],
    budget: Budget,
    most: int = MOST_BOXES,
    rewrites: bool = True,
) -> Json:
    proofs = {}
    for hypothesis in hypotheses:
        name, _, goal = hypothesis
        if all(goal.cases):
            try:
                proofs[name] = prove(
                    goal, budget, most, rewrites and not name.startswith(_UNORDERED)
                )
            except Unproved as failure:
                known = {x: word for x, word in names.items() if x in goal.box}
                raise Unmet(hypothesis, failure, known) from None
    return proofs
