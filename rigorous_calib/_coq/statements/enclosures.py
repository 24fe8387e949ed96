"""The statements lower <= value <= upper as Coq theorems."""

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.intervals.ends import ONE
from ..._trusted.reading import Json
from ..bounds.binary import Binary
from ..bounds.ceilings import at_most, mixed, upper
from ..bounds.lower import floor_at, from_bounds
from ..errors import Shortfall
from ..pointwise.witnesses import costs, support
from ..script import cases, real, vector
from ..steps import Proof
from .parts import Part, admissible_for, one_count


def _ends(statement: Json) -> tuple[mpq | None, mpq | None]:
    """None stands for an infinite end."""
    lower, upper = (
        None if statement[key] in (None, "inf") else reading.rational(statement[key])
        for key in ("lower", "upper")
    )
    return lower, upper


def _over_all_counts(proof: Proof, eps: mpq, lower: mpq | None, stated: mpq | None) -> list[Part]:
    """The infimum over those K at which the loss is admissible."""
    parts = []
    if lower is not None and lower > 0:
        claim = f"Rbar_le {real(lower)} (delta_max K {real(eps)})"
        parts.append(Part(*proof.theorems.stated(claim, from_bounds(proof, eps, lower, None))))
    elif lower is not None:
        claim = f"(forall K, admissible K -> Rbar_le {real(lower)} (delta_max K {real(eps)}))"
        parts.append(Part(claim, ["intros K A. apply (delta_max_nonneg _ _ _ A). lra."]))
    if stated is not None:
        size, lemma = upper(proof, eps, stated, None)
        claim = f"Rbar_le (delta_max {size} {real(eps)}) {real(stated)}"
        parts += [*admissible_for(proof, size), Part(claim, [f"exact {lemma}."])]
    return parts


def enclosure(proof: Proof, statement: Json) -> list[Part]:
    eps = reading.rational(statement["eps"])
    lower, stated = _ends(statement)
    if proof.problem.classes == "all":
        return _over_all_counts(proof, eps, lower, stated)
    size = one_count(proof)
    value = f"(delta_max {size} {real(eps)})"
    parts = admissible_for(proof, size)
    if lower is not None:
        parts.append(Part(f"Rbar_le {real(lower)} {value}", floor_at(proof, eps, lower)))
    if stated is not None:
        lemma = upper(proof, eps, stated, size).lemma
        parts.append(Part(f"Rbar_le {value} {real(stated)}", [f"exact {lemma}."]))
    return parts


def at(proof: Proof, statement: Json) -> list[Part]:
    eps = reading.rational(statement["eps"])
    p = reading.rationals(statement["at"])
    size = one_count(proof)
    lower, stated = _ends(statement)
    target = proof.problem.target
    step = [
        x
        for x in proof.each("at")
        if reading.rationals(x.entries["p"]) == p and reading.rational(x.entries["eps"]) == eps
    ][-1]
    entries = step.entries
    actions = target.actions(size)
    allowed = proof.admissible(size)
    view, in_scores = proof.view(step, size), proof.view(step, size, "scores")
    value = f"(delta_max_at {size} {real(eps)} {vector(p)})"
    parts = admissible_for(proof, size)
    start = f"assert (D : distribution {size} {vector(p)}) by (spell; lra)."
    wrong = [a for a in actions if any(target.regret(p, a, b) >= eps for b in actions)]
    pattern = cases(len(actions))
    if statement["lower"] is not None:
        steps = [start, "apply le_inf. intros d (s & S & (a & b & A & B & P & G) & ->)."]
        tactics = dict.fromkeys(actions, f"exfalso; destruct B as {pattern}; spell_in G; lra")
        if wrong and lower is not None:
            right = costs(in_scores, in_scores.model.witness(entries["right"]), support([p]), None)
            near = f"({right.lemma} _ D ltac:(spell; lra))"
            steps.append(
                f"generalize (least_risk_near _ _ _ _ {allowed} D {near}) (least_risk_le _ "
                f"_ _ {allowed} D S)."
            )
            for a, boxes in zip(wrong, entries["wrong"], strict=True):
                least = view.least(p, boxes, a)
                if lower > 0 and not least.value - right.at(p) >= lower:
                    raise Shortfall("the Coq proof of the rule at misses this lower bound")
                tactics[a] = (
                    f"generalize ({least.lemma} s S P); " * (lower > 0)
                    + "cbv [Rbar_le]; spell; lra"
                )
        steps.append(f"destruct A as {pattern}; [{' | '.join(tactics.values())}].")
        parts.append(Part(f"Rbar_le {'p_infty' if lower is None else real(lower)} {value}", steps))
    if stated is not None:
        a = entries["predicted"]
        b = next(b for b in actions if target.regret(p, a, b) >= eps)
        _, bayes, lemma = mixed(proof, size, [(ONE, p, view.least(p, entries["least"]))])
        found = costs(in_scores, in_scores.model.witness(entries), support([p]), a)
        if not found.at(p) - bayes <= stated:
            raise Shortfall("the Coq proof of the rule at misses this upper bound")
        shown = at_most(a, b, f"({found.lemma} _ D ltac:(spell; lra))")
        parts.append(
            Part(
                f"Rbar_le {value} {real(stated)}",
                [start, f"pose proof {lemma} as L. spell_in L.", shown],
            )
        )
    return parts


def delta_binary(proof: Proof, statement: Json) -> list[Part]:
    eps = reading.rational(statement["eps"])
    lower, stated = _ends(statement)
    parts = admissible_for(proof, 2)
    binary = Binary(proof)
    for side, end in ((1, lower), (-1, stated)):
        if end is None:
            continue
        found = binary.under(eps) if side > 0 else binary.over(eps, eps)
        if found is None or side * (found[0].offset + found[0].slope * eps - end) < 0:
            raise Shortfall("the Coq proof of the rule binary misses this bound")
        claim = " <= ".join([str(end), f"delta_binary {real(eps)}"][::side])
        parts.append(Part(claim, [f"pose proof ({found[1]} {real(eps)}). lra."]))
    return parts
