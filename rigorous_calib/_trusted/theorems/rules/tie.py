"""With two classes, delta_max <= delta_binary if equal scores are best at p = (1/2, 1/2)."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts, Poolable
from ...checker.scope import Scope
from ...claims.facts import Roof
from ...errors import require
from ...inequalities.signs.pieces import is_monotone
from ...intervals.ends import HALF, ONE, ZERO
from ...reading import Json
from ...separable.terms import recognised
from ..forms import DELTA_BINARY, margin

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    name = reading.choice(reading.record(step, "rule form")["form"], ("terms", "convex", "margin"))
    known.require_admissible(2)
    if name == "terms":
        terms = recognised(known, 2)
        require(terms.form.total is None or terms.convex, "the terms were not shown to be convex")
    elif name == "convex":
        # Pooling leaves out the classes that the loss names.
        require(known.problem.is_symmetric, "the loss names a class")
        require(Poolable(2) in known.every(Poolable), "the loss was not shown to be convex")
    else:
        form = margin(known)
        rises = is_monotone(form.term(HALF), 1, ZERO, form.interval.hi)
        require(rises, "at p = (1/2, 1/2) a lead may lower the risk")
    yield Roof(DELTA_BINARY, ZERO, ONE, 2)
