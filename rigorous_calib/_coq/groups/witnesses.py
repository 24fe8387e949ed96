"""The rules `witness` and `subgradient`, with counts."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.checker.facts import Ceiling, Witness
from ..._trusted.formulas import tree
from ..._trusted.intervals.ends import ONE, ZERO, finite, is_finite
from ..._trusted.problem.target import Point
from ..errors import Shortfall, Unexportable
from ..expansion.linking import require_same
from ..graphs.limits import Limits, finite_node
from ..pointwise.views import View
from ..pointwise.witnesses import beyond_least
from ..script import lines, real
from ..steps import Proof, Step
from .grouping import Grouping, Near, Shares


class Cost(NamedTuple):
    """The lines take scores, and leave the hypothesis Cost: they cost at most value + slack."""

    value: mpq
    lines: list[str]


def _at_scores(groups: Grouping, witness: Witness, p: Point) -> Cost:
    is_tie = len(set(witness.scores)) == 1 and tree.mentions(groups.problem.loss, "q")
    node, same = groups.risk(p, witness.scores[0] if is_tie else None)
    terms, values = groups.at(witness.scores)
    found = terms.weighted(-ONE, node)
    name = terms.nodes.at
    if not is_finite(found.value):
        raise Shortfall("the cost of a witness has no Coq proof")
    claim = f": {groups.pooled_risk(p, name)} <= {-found.value}"
    equation = f"refine (Rle_trans _ _ _ (Req_le _ _ ({same} {name})) _)."
    proof = [equation, *values, *lines(found.facts), "lra."]
    lemma = groups.script.lemma("costs", claim, proof)
    return Cost(-found.value, [groups.with_scores(name), f"pose proof {lemma} as Cost."])


def _on_ray(groups: Grouping, witness: Witness, p: Point) -> Cost:
    node, same = groups.risk(p)
    ray = zip(witness.scores, witness.direction or (), strict=True)
    limits = Limits(groups.script, [(x, d, ZERO) for x, d in ray])
    limit = limits.of(node)
    name = limits.name
    found = limits.constants.weighted(-ONE, finite_node(limit))
    if not is_finite(found.value):
        raise Shortfall("the cost of a witness has no Coq proof")
    cost = f"{groups.pooled_risk(p, f'({name} n)')} <= {-found.value} + slack"
    below = f"tends_below {real(-found.value)} {limit.fact.name}"
    proof = [
        "intros Slack.",
        *lines([limit.fact, *found.facts]),
        f"destruct ({below} ltac:(lra) _ Slack) as [n Far].",
        f"exists n. rewrite {same}. exact (Far n (le_n n)).",
    ]
    lemma = groups.script.lemma("costs", f"slack : 0 < slack -> exists n, {cost}", proof)
    plainly = f"clear; pose proof (along_terms n); by_groups; cbv [{name} vector nth along]; lra"
    return Cost(
        -found.value,
        [
            f"destruct ({lemma} _ Slack) as [n Cost]. exists ({name} n).",
            f"split; [{plainly}|]. split; [{plainly}|]. intros s S.",
        ],
    )


def cost(groups: Grouping, witness: Witness, p: Point) -> Cost:
    return (_on_ray if witness.direction else _at_scores)(groups, witness, p)


def _grouping(proof: Proof, step: Step) -> tuple[Grouping, View]:
    view = proof.view(step, step.entries["classes"])
    groups = Grouping(proof, view.model.counts, view.identities)
    require_same([groups.loss(g) for g in range(groups.size)], view.graph.sorted_losses)
    if groups.sagging.chart != "plain":
        raise Unexportable("that this loss is convex in the scores has no Coq proof")
    return groups, view


def _above(groups: Grouping, p: Point, value: str, proof: Sequence[str]) -> str:
    """The lemma that the risk of any pooled scores is at least the value."""
    claim = f"s : {groups.confined('s')} -> {value} <= {groups.pooled_risk(p, 's')}"
    start = f"intros S. rewrite !{groups.risk(p)[1]}. revert S. by_groups. intros S."
    return groups.script.lemma("least", claim, [start, *proof])


def by_witness(proof: Proof, step: Step, ceiling: Ceiling, shares: Shares, stated: mpq) -> Near:
    groups, view = _grouping(proof, step)
    parts = [(w, ceiling.points[i], step.entries["points"][i]["least"]) for w, i in shares]
    p = tuple(sum((w * x[g] for w, x, _ in parts), ZERO) for g in range(groups.size))
    least = ZERO
    cited = []
    for share, point, boxes in parts:
        value, steps = view.on_boxes(point, boxes)
        if not is_finite(value):
            raise Shortfall("the slopes of a lower bound on H have no Coq proof")
        least += share * value
        cited.append(f"({_above(groups, point, real(value), steps)} z Z)")
    found = cost(groups, ceiling.witness, p)
    last = f"generalize {' '.join(cited)} Better Cost Slack. clear. by_groups. lra."
    return Near(groups, p, found.value - least, [*found.lines, *groups.pooled(p), last])


def by_subgradient(proof: Proof, step: Step, ceiling: Ceiling, shares: Shares, stated: mpq) -> Near:
    groups, view = _grouping(proof, step)
    i = shares[-1][1]
    p = ceiling.points[i]
    terms, values = groups.at(ceiling.witness.scores)
    leaf = step.entries["points"][i]["subgradient"]
    gain = beyond_least(view, terms, ceiling.witness, p, leaf)
    name = terms.nodes.at
    low = f"{groups.pooled_risk(p, name)} + {real(finite(gain.value))}"
    lemma = _above(groups, p, low, [*values, *lines(gain.facts), "lra."])
    last = f"generalize ({lemma} z Z) Better Slack. clear. lra."
    return Near(groups, p, -finite(gain.value), [groups.with_scores(name), *groups.pooled(p), last])
