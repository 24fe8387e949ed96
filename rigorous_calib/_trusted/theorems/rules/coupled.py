"""A loss F(t_y, A_1, ..., A_n) is defined and bounded below, at a cost that is free of K."""

from collections.abc import Iterator

from ... import limits, reading
from ...checker.facts import Admissible, Fact, Facts
from ...checker.scope import Scope
from ...inequalities.goals import Above
from ...inequalities.spans import Span
from ...intervals.ends import NEG_INF
from ...reading import Json
from ..move.coupled import Coupled, coupled
from ..move.hypotheses import Hypothesis, require_all
from ..move.regions import Region, defined

SCOPE = Scope(every_count=True, parameters=True)


def hypotheses(form: Coupled) -> Iterator[Hypothesis]:
    yield defined(form)
    anywhere = Span(form.lo, form.hi)
    goal = Region(form, anywhere, anywhere).at_classes(anywhere, [Above(form.loss, True, NEG_INF)])
    yield Hypothesis("bounded", "the loss is bounded below", goal)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    classes = reading.record(step, "rule classes proofs", "sharpness")["classes"]
    if classes != "all":
        reading.integer(classes, 2, limits.CLASSES)
    require_all(hypotheses(coupled(known.problem.with_classes(classes), step)), step["proofs"])
    yield Admissible(classes)
