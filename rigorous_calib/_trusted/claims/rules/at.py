"""An enclosure of delta_max(eps, p) at one distribution."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...intervals.ends import INF, ZERO
from ...pointwise.graphs import one_each
from ...pointwise.model import expected, model_for
from ...reading import Json
from ..facts import Value
from ..regret import regret_of

SCOPE = Scope(any_target=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule view eps p", "wrong right predicted scores direction least")
    model = model_for(known, one_each(known.problem.classes), step["view"])
    known.require_admissible(model.classes)
    eps, p = reading.rational(step["eps"]), model.distribution(step["p"])
    target, actions = known.problem.target, known.problem.target.actions(model.size)
    suboptimal = [j for j in actions if regret_of(target, p, j) >= eps]
    if not suboptimal:
        reading.record(step, "rule view eps p")
        yield Value(("at", eps, p), INF, INF)
        return
    reading.record(step, "rule view eps p wrong right predicted scores least", "direction")
    proofs = reading.array(step["wrong"], len(suboptimal))
    wrong = min(model.least(p, proof, j) for j, proof in zip(suboptimal, proofs, strict=True))
    right = model.witness(reading.record(step["right"], "scores", "direction"))
    witness, j = model.witness(step), reading.integer(step["predicted"], 0, actions[-1])
    require(
        j in suboptimal and model.predicts(witness, j), "the witness does not predict a wrong class"
    )
    lower = max(wrong - expected(model.costs(right), p), ZERO)
    upper = expected(model.costs(witness), p) - model.least(p, step["least"])
    yield Value(("at", eps, p), lower, upper)
