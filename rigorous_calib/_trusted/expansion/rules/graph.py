"""A graph that is the loss, written out plainly."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...reading import Json
from ..algebra import Algebra
from ..listing import Listing, graph_in_scores

SCOPE = Scope(every_count=True, any_target=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes nodes losses", "counts")
    yield graph_in_scores(step, known.problem, Listing(step["nodes"]), Algebra())
