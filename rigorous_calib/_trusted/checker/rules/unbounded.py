"""A ray along which a loss tends to minus infinity refutes Assumption 2."""

from ... import reading
from ...errors import require
from ...formulas.ranges import Limits
from ...intervals.ends import NEG_INF
from ...reading import Json
from ..knowledge import Knowledge
from ..model import model_for, one_each


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule classes label scores direction")
    model = model_for(known, one_each(step["classes"]), "scores")
    require(known.problem.classes in ("all", model.classes), "the ray is for another class count")
    loss = model.losses[reading.integer(step["label"], 0, model.size - 1)]
    require(Limits(*model.witness(step))[loss].hi is NEG_INF, "the loss stays finite on the ray")
    known.properties["assumption2"] = False
