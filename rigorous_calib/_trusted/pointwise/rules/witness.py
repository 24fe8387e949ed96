"""Scores that predict a wrong class, at one or more distributions: a ceiling over delta_max."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...reading import Json
from ..ceilings import ceiling

SCOPE = Scope(every_count=True, any_target=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes view best predicted scores points", "direction counts")
    yield ceiling(
        step,
        known,
        step["view"],
        "least",
        lambda model, _, p, risk, proof: risk - model.least(p, proof),
    )
