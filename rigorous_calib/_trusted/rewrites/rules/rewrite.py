"""A graph that equals the loss by named identities."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...expansion.listing import Listing, graph_in_scores
from ...reading import Json
from ..replay import Replay

SCOPE = Scope(every_count=True, any_target=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes nodes losses rewrites", "counts")
    listing = Listing(step["nodes"])
    yield graph_in_scores(step, known.problem, listing, Replay(listing, step["rewrites"]))
