"""Scores that predict a wrong class, at one or more distributions: a ceiling over delta_max."""

from itertools import pairwise

from ... import limits, reading
from ...calculus.convexity import is_convex
from ...checker.facts import Ceiling, Knowledge
from ...errors import require
from ...formulas.tree import is_symmetric
from ...intervals.ends import is_finite
from ...reading import Json
from ..model import expected, model_for, one_each


def _counts(step: Json, known: Knowledge) -> list[int]:
    if "counts" not in step:
        known.require_admissible(len(one_each(step["classes"])))
        return one_each(step["classes"])
    counts = [reading.integer(n, 1, limits.CLASSES) for n in reading.array(step["counts"])]
    one_each(len(counts))
    require(sum(counts) == reading.integer(step["classes"], 2, limits.CLASSES), "counts miss K")
    # Averaging the scores of equally likely classes then lowers the risk.
    loss = known.problem.loss
    require(is_symmetric(loss) and is_convex(loss, sum(counts)), "counts need a convex loss")
    return counts


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule classes view best predicted scores points", "direction counts")
    model = model_for(known, _counts(step, known), step["view"])
    require(known.problem.classes in ("all", model.classes), "the witness has another class count")
    i, j = (reading.integer(step[key], 0, model.size - 1) for key in ("best", "predicted"))
    witness = model.witness(step)
    require(witness.predicts(j), "the witness does not predict that class")
    costs, knots = model.costs(witness), []
    for entry in reading.array(step["points"]):
        exact = type(entry) is dict and "subgradient" in entry
        reading.record(entry, "p subgradient" if exact else "p least")
        p = model.distribution(entry["p"])
        excess = expected(costs, p)
        require(is_finite(excess), "the witness has an infinite risk")
        if exact:
            require(model.view == "scores" and not witness.direction, "a subgradient needs a point")
            excess = model.risk.regret(p, witness.scores, entry["subgradient"])
        else:
            excess -= model.least(p, entry["least"])
        require(is_finite(excess), "the least risk was not bounded")
        knots.append((p[i] - p[j], excess))
    rises = all(a[0] < b[0] for a, b in pairwise(knots))
    require(bool(knots) and rises and knots[0][0] >= 0, "the gaps of a witness must increase")
    known.ceilings.append(Ceiling(model.classes, tuple(knots)))
