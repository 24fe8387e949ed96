"""From scores that choose a wrong action, and their excess risk at some p, to a ceiling."""

from collections.abc import Callable
from itertools import pairwise

from .. import reading
from ..checker.facts import Ceiling, Facts, Witness
from ..errors import require
from ..intervals.ends import End, finite, is_finite
from ..problem.target import Point
from ..reading import Json
from .graphs import counts_of
from .model import Model, expected, model_for

# Bounds R(witness, p) - H(p) from above, given a bound on that risk and the point's proof.
Excess = Callable[[Model, Witness, Point, End, Json], End]


def ceiling(step: Json, known: Facts, view: Json, key: str, excess: Excess) -> Ceiling:
    """Each of the step's points has its distribution `p`, and its proof under `key`."""
    model = model_for(known, counts_of(step), view)
    require(known.problem.classes in ("all", model.classes), "the witness has another class count")
    if max(model.counts) == 1:  # a loss that may be pooled is defined everywhere
        known.require_admissible(model.classes)
    target = known.problem.target
    last = target.actions(model.size)[-1]
    best, predicted = (reading.integer(step[name], 0, last) for name in ("best", "predicted"))
    witness = model.witness(step)
    require(model.predicts(witness, predicted), "the witness does not predict that class")
    costs, points, knots = model.costs(witness), [], []
    for entry in reading.array(step["points"]):
        p = model.distribution(reading.record(entry, f"p {key}")["p"])
        risk = expected(costs, p)
        require(is_finite(risk), "the witness has an infinite risk")
        value = excess(model, witness, p, risk, entry[key])
        points.append(p)
        knots.append(
            (target.regret(p, predicted, best), finite(value, "the least risk was not bounded"))
        )
    rises = all(a[0] < b[0] for a, b in pairwise(knots))
    require(bool(knots) and rises and knots[0][0] >= 0, "the gaps of a witness must increase")
    return Ceiling(model.counts, tuple(knots), witness, predicted, tuple(points))
