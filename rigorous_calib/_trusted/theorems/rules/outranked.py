"""If wrong scores beat all right ones at some p, then a wrong class attains the least risk."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Zero
from ...claims.regret import regret_of
from ...errors import require
from ...pointwise.graphs import counts_of
from ...pointwise.model import expected, model_for
from ...reading import Json

SCOPE = Scope(every_count=True, any_target=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule classes view eps p scores right", "direction counts")
    model = model_for(known, counts_of(step), step["view"])
    require(known.problem.classes in ("all", model.classes), "the step has another class count")
    known.require_admissible(model.classes)
    eps, p = reading.rational(step["eps"]), model.distribution(step["p"])
    require(eps > 0, "eps is not positive")
    risk = expected(model.costs(model.witness(step)), p)
    target = known.problem.target
    right = [i for i in target.actions(model.size) if regret_of(target, p, i) < eps]
    for i, proof in zip(right, reading.array(step["right"], len(right)), strict=True):
        require(max(model.counts) == 1 or model.counts[i] == 1, "a right class is in a group")
        require(risk < model.least(p, proof, i), "a right class was not shown to cost more")
    yield Zero(model.classes, eps)
