"""That delta_max is 0 somewhere, from the rules `outranked` and `separable_tie`."""

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.claims.facts import Zero
from ..._trusted.claims.regret import regret_of
from ..errors import Shortfall, Unexportable
from ..groups.separable import by_separable_tie
from ..pointwise.witnesses import costs, support
from ..script import cases, real, vector
from ..steps import Proof, Step


def outranked(proof: Proof, step: Step) -> str:
    """The lemma delta_max K eps <= 0."""
    entries = step.entries
    target = proof.problem.target
    size = entries["classes"]
    eps = reading.rational(entries["eps"])
    p = reading.rationals(entries["p"])
    if max(entries.get("counts", [1])) > 1:
        raise Unexportable("the rule outranked has no Coq proof for classes in groups")
    view, in_scores = proof.view(step, size), proof.view(step, size, "scores")
    actions = target.actions(size)
    allowed = proof.admissible(size)
    best = next(a for a in actions if regret_of(target, p, a) == 0)
    right = [a for a in actions if regret_of(target, p, a) < eps]
    bounds = {a: view.least(p, boxes, a) for a, boxes in zip(right, entries["right"], strict=True)}
    found = costs(in_scores, in_scores.model.witness(entries), support([p]), None)
    level = min(least.value for least in bounds.values())
    if not found.at(p) < level:
        raise Shortfall("the Coq proof of the rule outranked misses its inequality")
    each = (
        f"pose proof ({bounds[a].lemma} s S P); lra" if a in right else "clear; spell; lra"
        for a in actions
    )
    near = f"({found.lemma} _ D ltac:(spell; lra))"
    steps = [
        f"assert (D : distribution {size} {vector(p)}) by (spell; lra).",
        f"apply (delta_max_le _ _ _ _ D), (outranked _ _ _ {best} ({level}) {allowed} D).",
        "- listed.",
        f"- generalize (least_risk_near _ _ _ _ {allowed} D {near}). spell. lra.",
        f"- intros s a S A P R. destruct A as {cases(len(actions))}; [{' | '.join(each)}].",
    ]
    return proof.script.lemma("zero", f": Rbar_le (delta_max {size} {real(eps)}) 0", steps)


def zero(proof: Proof, classes: int, eps: mpq) -> str | None:
    """The lemma delta_max K eps <= 0, if such a step gives it."""
    for step in proof.each("outranked"):
        if (step.entries["classes"], reading.rational(step.entries["eps"])) == (classes, eps):
            return outranked(proof, step)
    for step in proof.each("separable_tie"):
        if step.after.every(Zero)[-1] == Zero(classes, eps):
            return by_separable_tie(proof, step, eps)
    return None
