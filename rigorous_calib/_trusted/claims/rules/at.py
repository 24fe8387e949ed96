"""An enclosure of delta_max(eps, p) at one distribution."""

from ... import reading
from ...checker.facts import Knowledge
from ...errors import require
from ...intervals.ends import INF, ZERO
from ...intervals.interval import Interval, point
from ...pointwise.model import expected, model_for, one_each
from ...reading import Json


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule view eps p", "wrong right predicted scores direction least")
    model = model_for(known, one_each(known.problem.classes), step["view"])
    known.require_admissible(model.classes)
    eps, p = reading.rational(step["eps"]), model.distribution(step["p"])
    suboptimal = [j for j, x in enumerate(p) if max(p) - x >= eps]
    if not suboptimal:
        reading.record(step, "rule view eps p")
        known.values["at", eps, p] = point(INF)
        return
    reading.record(step, "rule view eps p wrong right predicted scores least", "direction")
    proofs = reading.array(step["wrong"], len(suboptimal))
    wrong = min(model.least(p, proof, j) for j, proof in zip(suboptimal, proofs, strict=True))
    right = model.witness(reading.record(step["right"], "scores", "direction"))
    witness, j = model.witness(step), reading.integer(step["predicted"], 0, model.size - 1)
    require(j in suboptimal and witness.predicts(j), "the witness does not predict a wrong class")
    known.values["at", eps, p] = known.values.get(("at", eps, p), Interval(ZERO, INF)) & Interval(
        wrong - expected(model.costs(right), p),
        expected(model.costs(witness), p) - model.least(p, step["least"]),
    )
