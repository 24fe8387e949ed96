"""A ray along which a loss tends to minus infinity refutes Assumption 2."""

from collections.abc import Iterator

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Fact, Facts, Witness
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...expansion.domain import unmet
from ...expansion.expansion import Expansion
from ...formulas.graph import constant, linear
from ...formulas.ranges import Limits, Ranges
from ...formulas.tree import Formula
from ...intervals.ends import INF, NEG_INF, ZERO
from ...intervals.interval import Interval
from ...pointwise.graphs import one_each
from ...pointwise.model import model_for
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ..readings import UndefinedOnRay

SCOPE = Scope(every_count=True)


def _undefined_part(loss: Formula, label: int, ray: Witness) -> Formula | None:
    """Simplification can hide a part that has no value beyond the ray's start."""
    pairs = zip(ray.scores, ray.direction or (), strict=True)
    scores = [linear([(speed, T)], start) for start, speed in pairs]
    expansion = Expansion(algebra, {"K": constant(len(scores))}, scores)
    expansion.node(loss, label)
    beyond = Ranges([Interval(ZERO, INF)])
    failed = unmet(expansion.obligations.values(), beyond, lambda u, _: bool(u.variables))
    return None if failed is None else failed.formula


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes label scores direction")
    model = model_for(known, one_each(step["classes"]), "scores")
    require(known.problem.classes in ("all", model.classes), "the ray is for another class count")
    label, ray = reading.integer(step["label"], 0, model.size - 1), model.witness(step)
    require(Limits(*ray)[model.losses[label]].hi is NEG_INF, "the loss stays finite on the ray")
    # A loss that is undefined there fails Assumption 2 too, but the statement must say so.
    if part := _undefined_part(known.problem.loss, label, ray):
        yield UndefinedOnRay(part)
    yield Property("assumption2", False)
