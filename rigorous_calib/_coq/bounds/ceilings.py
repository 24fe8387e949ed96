"""Upper bounds on delta_max, from the rules `witness` and `subgradient`."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling
from ..._trusted.checker.knots import interpolate
from ..._trusted.intervals.ends import ONE, ZERO, finite, is_finite
from ..._trusted.problem.target import Point
from ..errors import Shortfall, Undefined, Unexportable
from ..groups.separable import by_separable_witness
from ..groups.sharp import by_sharp
from ..groups.witnesses import by_subgradient, by_witness
from ..pointwise.views import Least
from ..pointwise.witnesses import costs, nearly_best, support
from ..script import real, vector
from ..steps import Proof, Step

_GROUPED = {
    "witness": by_witness,
    "subgradient": by_subgradient,
    "sharp": by_sharp,
    "separable_witness": by_separable_witness,
}


class Upper(NamedTuple):
    """A lemma: delta_max K eps <= value."""

    classes: int
    lemma: str


def mixed(
    proof: Proof, classes: int, parts: Sequence[tuple[mpq, Point, Least]]
) -> tuple[Point, mpq, str]:
    """A mixture of distributions, and a lower bound on H there with its lemma."""
    if not all(is_finite(least.value) for _, _, least in parts):
        raise Shortfall("the slopes of a lower bound on H have no Coq proof")
    p = tuple(sum((w * point[y] for w, point, _ in parts), ZERO) for y in range(classes))
    value = sum((w * finite(least.value) for w, _, least in parts), ZERO)
    cited = " ".join(f"({least.lemma} s S)" for _, _, least in parts)
    steps = [
        f"apply le_least_risk; [exact {proof.admissible(classes)} | spell; lra |].",
        f"intros s S. generalize {cited}. clear. spell. lra.",
    ]
    claim = f": {value} <= least_risk {classes} {vector(p)}"
    return p, value, proof.script.lemma("bayes", claim, steps)


def at_most(predicted: int, best: int, near: str) -> str:
    """A line that proves delta_max_at <= a number, from a lemma about `approaches`."""
    return (
        f"apply (delta_max_at_le _ _ _ {predicted} {best} _ _ {near}); [listed | listed | |]; "
        "spell; lra."
    )


def _shares(ceiling: Ceiling, eps: mpq) -> list[tuple[mpq, int]]:
    """The points whose mixture has a gap of eps or more."""
    gaps = [gap for gap, _ in ceiling.knots]
    i = next(i for i, gap in enumerate(gaps) if gap >= eps)
    if i == 0 or gaps[i] == eps:
        return [(ONE, i)]
    share = (eps - gaps[i - 1]) / (gaps[i] - gaps[i - 1])
    return [(1 - share, i - 1), (share, i)]


def _by_witness(
    proof: Proof, step: Step, ceiling: Ceiling, eps: mpq
) -> tuple[Point, mpq, list[str]]:
    size = ceiling.classes
    points = step.entries["points"]
    view = proof.view(step, size)
    parts = [
        (share, ceiling.points[i], view.least(ceiling.points[i], points[i]["least"]))
        for share, i in _shares(ceiling, eps)
    ]
    p, least, lemma = mixed(proof, size, parts)
    found = costs(
        proof.view(step, size, "scores"), ceiling.witness, support([p]), ceiling.predicted
    )
    near = f"({found.lemma} _ D ltac:(spell; lra))"
    lines = [
        f"pose proof {lemma} as L. spell_in L.",
        at_most(ceiling.predicted, step.entries["best"], near),
    ]
    return p, found.at(p) - least, lines


def _by_subgradient(
    proof: Proof, step: Step, ceiling: Ceiling, eps: mpq
) -> tuple[Point, mpq, list[str]]:
    i = _shares(ceiling, eps)[-1][1]
    p = ceiling.points[i]
    leaf = step.entries["points"][i]["subgradient"]
    view = proof.view(step, ceiling.classes)
    excess, lemma = nearly_best(view, ceiling.witness, p, leaf, ceiling.predicted)
    near = f"({lemma} {proof.admissible(ceiling.classes)})"
    return p, excess, [at_most(ceiling.predicted, step.entries["best"], near)]


def _written_out(proof: Proof, step: Step, ceiling: Ceiling, eps: mpq, stated: mpq) -> str:
    way = _by_witness if step.entries["rule"] == "witness" else _by_subgradient
    p, value, lines = way(proof, step, ceiling, eps)
    _require_under(step, value, stated)
    start = f"assert (D : distribution {ceiling.classes} {vector(p)}) by (spell; lra)."
    claim = f": Rbar_le (delta_max {ceiling.classes} {real(eps)}) {real(stated)}"
    return proof.script.lemma("ceiling", claim, [start, "apply (delta_max_le _ _ _ _ D).", *lines])


def _in_groups(proof: Proof, step: Step, ceiling: Ceiling, eps: mpq, stated: mpq) -> str:
    way = _GROUPED[step.entries["rule"]]
    groups, p, value, lines = way(proof, step, ceiling, _shares(ceiling, eps), stated)
    _require_under(step, value, stated)
    return groups.ceiling(p, (step.entries["best"], ceiling.predicted), eps, stated, lines)


def _require_under(step: Step, value: mpq, stated: mpq) -> None:
    if not value <= stated:
        raise Shortfall(f"the Coq proof of the rule {step.entries['rule']} misses this upper bound")


def upper(proof: Proof, eps: mpq, stated: mpq, classes: int | None) -> Upper:
    """For that class count, or for any."""
    found = [(x, x.after.every(Ceiling)[-1]) for x in proof.each(*_GROUPED)]
    usable = [
        (step, ceiling)
        for step, ceiling in found
        if classes in (None, ceiling.classes)
        and eps <= ceiling.knots[-1][0]
        and interpolate(ceiling.knots, eps) <= stated
    ]
    reason = Unexportable("no step with a Coq proof gives the upper bound")
    for step, ceiling in sorted(usable, key=lambda pair: interpolate(pair[1].knots, eps)):
        is_plain = step.entries["rule"] in ("witness", "subgradient") and max(ceiling.counts) == 1
        try:
            way = _written_out if is_plain else _in_groups
            return Upper(ceiling.classes, way(proof, step, ceiling, eps, stated))
        except Unexportable as failure:
            reason = reason if isinstance(reason, Shortfall | Undefined) else failure
    raise reason
