"""Each statement of docs/certificate-format.md as a Coq theorem, with its proof."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import prod
from typing import NamedTuple

from gmpy2 import mpq

from .._trusted import reading
from .._trusted.claims.bound import read_bound
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ONE, ZERO
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from . import pairwise, rates, zeros
from .binary import Binary
from .ceilings import at_most, mixed, upper
from .comparison import Comparison
from .covers import covers
from .errors import Shortfall, Unexportable
from .floors import Floor, Line
from .formulas import Printer
from .moves.direction import Direction
from .moves.shift import Shift
from .script import cases, real, vector
from .steps import Proof
from .witnesses import costs, support

_RELATIONS = {"bound": "Rbar_le {1} {0}", "upper_bound": "Rbar_le {0} {1}", "equality": "{0} = {1}"}


class Part(NamedTuple):
    """One conjunct of a theorem."""

    claim: str
    proof: list[str]


def _admissible(proof: Proof, *counts: int) -> list[Part]:
    return [
        Part(f"admissible {n}", [f"exact {proof.admissible(n)}."]) for n in dict.fromkeys(counts)
    ]


def _one_count(proof: Proof) -> int:
    if proof.problem.classes == "all":
        raise Unexportable("a lower bound for every K has no Coq proof by these rules")
    return proof.problem.classes


def floors(proof: Proof) -> list[Floor]:
    return [*(Shift(proof, step) for step in proof.each("shift")), *covers(proof)]


def _from_floors(proof: Proof, used: Sequence[Floor], eps: str) -> list[str]:
    """Lines that leave a goal about one excess risk, with each floor as a hypothesis."""
    steps = ["apply le_delta_max. intros p s D S W."]
    steps.append(f"pose proof (least_risk_le _ _ _ {proof.admissible(_one_count(proof))} D S).")
    for i, cover in enumerate(used):
        claim = (
            f"{cover.start} <= {eps} "
            f"-> {cover.floor} {eps} (risk {cover.size} s p - least_risk {cover.size} p)"
        )
        steps.append(f"assert (C{i} : {claim}) by (intro; apply {cover.covered()}; trivial; lra).")
        steps.append(f"unfold {cover.floor} in C{i}.")
    return steps


def _bounded(proof: Proof, bound: Formula) -> str:
    """The lemma that the formula is under delta_max on (0, 1]."""
    with suppress(Unexportable):
        return pairwise.bounded(proof, bound)
    return proof.theorems.bounded(bound)


def _from_bounds(proof: Proof, eps: mpq, stated: mpq, reason: Unexportable | None) -> list[str]:
    """By a theorem for one of the formulas that the steps put under delta_max."""
    classes = proof.problem.classes
    for bound, _ in proof.steps[-1].after.bounds:
        if isinstance(bound, mpq) or (classes == "all" and tree.mentions(bound, "K")):
            continue
        name = proof.script.define("lower", f"(K : nat) (eps : R) := {Printer('K').text(bound)}")
        comparison = Comparison(
            proof.script, bound, 2 if classes == "all" else classes, Binary(proof), name
        )
        try:
            lemma = _bounded(proof, bound)
            if over := comparison.on_piece(Line(eps, eps, stated, ZERO), -1):
                return [
                    f"refine (Rbar_le_trans _ _ _ _ ({lemma} {real(eps)} ltac:(lra))).",
                    f"apply Rle_trans with (2 := {over} {real(eps)} ltac:(lra)). lra.",
                ]
            reason = Shortfall("the value of a lower bound has no Coq proof")
        except Unexportable as failure:
            reason = reason or failure
    raise reason or Unexportable("no step with a Coq proof gives the lower bound")


def _floor_at(proof: Proof, eps: mpq, stated: mpq) -> list[str]:
    if stated <= 0:
        return [f"apply (delta_max_nonneg _ _ _ {proof.admissible(_one_count(proof))}). lra."]
    for cover in (found := floors(proof)):
        if any(x.lo <= eps <= x.hi and x.offset + x.slope * eps >= stated for x in cover.lines):
            return [*_from_floors(proof, [cover], real(eps)), "lra."]
    reason = Shortfall("the Coq proof of the rule cover misses this lower bound")
    return _from_bounds(proof, eps, stated, reason if found else None)


def _ends(statement: Json) -> tuple[mpq | None, mpq | None]:
    lower, upper = (statement[key] for key in ("lower", "upper"))
    return None if lower in (None, "inf") else reading.rational(lower), upper and reading.rational(
        upper
    )


def _over_all_counts(proof: Proof, eps: mpq, lower: mpq | None, stated: mpq | None) -> list[Part]:
    """The infimum over those K at which the loss is admissible."""
    parts = []
    if lower is not None and lower > 0:
        claim = f"Rbar_le {real(lower)} (delta_max K {real(eps)})"
        parts.append(Part(*proof.theorems.stated(claim, _from_bounds(proof, eps, lower, None))))
    elif lower is not None:
        claim = f"(forall K, admissible K -> Rbar_le {real(lower)} (delta_max K {real(eps)}))"
        parts.append(Part(claim, ["intros K A. apply (delta_max_nonneg _ _ _ A). lra."]))
    if stated is not None:
        size, lemma = upper(proof, eps, stated, None)
        claim = f"Rbar_le (delta_max {size} {real(eps)}) {real(stated)}"
        parts += [*_admissible(proof, size), Part(claim, [f"exact {lemma}."])]
    return parts


def delta_max(proof: Proof, statement: Json) -> list[Part]:
    """An enclosure that says `positive` rests on a proof of calibration."""
    return _enclosure(proof, statement) + (_calibrated(proof) if "positive" in statement else [])


def _enclosure(proof: Proof, statement: Json) -> list[Part]:
    eps, (lower, stated) = reading.rational(statement["eps"]), _ends(statement)
    if proof.problem.classes == "all":
        return _over_all_counts(proof, eps, lower, stated)
    size = _one_count(proof)
    value, parts = f"(delta_max {size} {real(eps)})", _admissible(proof, size)
    if lower is not None:
        parts.append(Part(f"Rbar_le {real(lower)} {value}", _floor_at(proof, eps, lower)))
    if stated is not None:
        lemma = upper(proof, eps, stated, size).lemma
        parts.append(Part(f"Rbar_le {value} {real(stated)}", [f"exact {lemma}."]))
    return parts


def at(proof: Proof, statement: Json) -> list[Part]:
    eps, p = reading.rational(statement["eps"]), reading.rationals(statement["at"])
    size, (lower, stated), target = _one_count(proof), _ends(statement), proof.problem.target
    step = [
        x
        for x in proof.each("at")
        if reading.rationals(x.entries["p"]) == p and reading.rational(x.entries["eps"]) == eps
    ][-1]
    entries, actions, allowed = step.entries, target.actions(size), proof.admissible(size)
    view, in_scores = proof.view(step, size), proof.view(step, size, "scores")
    value, parts = f"(delta_max_at {size} {real(eps)} {vector(p)})", _admissible(proof, size)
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
    eps, (lower, stated) = reading.rational(statement["eps"]), _ends(statement)
    parts, binary = _admissible(proof, 2), Binary(proof)
    for side, end in ((1, lower), (-1, stated)):
        if end is None:
            continue
        found = binary.under(eps) if side > 0 else binary.over(eps, eps)
        if found is None or side * (found[0].offset + found[0].slope * eps - end) < 0:
            raise Shortfall("the Coq proof of the rule binary misses this bound")
        claim = " <= ".join([str(end), f"delta_binary {real(eps)}"][::side])
        parts.append(Part(claim, [f"pose proof ({found[1]} {real(eps)}). lra."]))
    return parts


def _counts(size: int, bound: Formula) -> list[int]:
    return [size] + [2] * tree.mentions(bound, "delta_binary")


def _range(lo: mpq, hi: mpq) -> str:
    return f"{lo} {'<=' if lo else '<'} eps <= {hi}"


def _bound_by_theorem(proof: Proof, claim: Json) -> list[Part]:
    bound, theorems = read_bound(claim["bound"], proof.problem.leaves), proof.theorems
    size, (lo, hi) = theorems.context.size, reading.rationals(claim["eps"])
    holds = f"forall eps, {_range(lo, hi)} -> Rbar_le (bound {size} eps) (delta_max {size} eps)"
    steps = [f"intros eps E. apply {_bounded(proof, bound)}. lra."]
    two = _admissible(proof, 2) if tree.mentions(bound, "delta_binary") and size != "2" else []
    return [Part(*theorems.stated(holds, steps)), *two]


def _bound_by_direction(proof: Proof, claim: Json) -> list[Part] | None:
    """For a bound that is written as a number times eps^2."""
    bound, size = read_bound(claim["bound"]), _one_count(proof)
    factors = tree.operands(bound) if tree.unpacked(bound)[0] == "*" else (bound,)
    weights = [x for x in factors if isinstance(x, mpq)]
    if [x for x in factors if not isinstance(x, mpq)] != [("^", "eps", 2)]:
        return None
    for step in proof.each("direction"):
        if 0 < prod(weights, start=ONE) <= (direction := Direction(proof, step)).constant:
            within = _range(*reading.rationals(claim["eps"]))
            holds = f"(forall eps, {within} -> Rbar_le (bound {size} eps) (delta_max {size} eps))"
            steps = [
                "intros eps E.",
                f"refine (Rbar_le_trans _ _ _ _ ({direction.parabola()} eps ltac:(lra))).",
                "pose proof (pow2_ge_0 eps). cbv [bound Rbar_le]. lra.",
            ]
            return [*_admissible(proof, size), Part(holds, steps)]
    return None


def _proved_bound(proof: Proof, claim: Json) -> list[Part]:
    if any(proof.each("direction")) and (parts := _bound_by_direction(proof, claim)):
        return parts
    if proof.problem.classes == "all" or not floors(proof):
        return _bound_by_theorem(proof, claim)
    try:
        return _bound_by_floors(proof, claim)
    except Shortfall:
        with suppress(Unexportable):
            return _bound_by_theorem(proof, claim)
        raise


def _bound_by_floors(proof: Proof, claim: Json) -> list[Part]:
    bound, (lo, hi), size = (
        read_bound(claim["bound"]),
        reading.rationals(claim["eps"]),
        _one_count(proof),
    )
    used = floors(proof)
    lines = [line for cover in used for line in cover.lines] + [Line(ZERO, hi, ZERO, ZERO)]
    cuts = sorted(
        {x for step in proof.each("compare") for x in reading.rationals(step.entries["cuts"])}
    )
    pieces = Comparison(proof.script, bound, size, Binary(proof)).under(lines, lo, hi, cuts)
    holds = f"(forall eps, {_range(lo, hi)} -> Rbar_le (bound {size} eps) (delta_max {size} eps))"
    steps = ["intros eps E.", *_from_floors(proof, used, "eps"), *pieces]
    return [*_admissible(proof, *_counts(size, bound)), Part(holds, steps)]


def _refuted_bound(proof: Proof, statement: Json) -> list[Part]:
    """delta_max is under the claimed bound at some eps, or else over it."""
    failure, bound = statement["failure"], read_bound(statement["bound"])
    is_over, size = "lower" in failure, failure["classes"]
    keys = "eps", "lower" if is_over else "upper", "claimed"
    eps, stated, claimed = (reading.rational(failure[key]) for key in keys)
    value, at = f"(delta_max {size} {real(eps)})", f"bound {size} {real(eps)}"
    if is_over:
        ends, apart = f"{real(stated)} {value}", f"{at} <= {claimed} < {stated}"
        side = proof.script.lemma(
            "lower", f": Rbar_le {ends}", _floor_for(proof, eps, stated, size)
        )
    else:
        ends, apart = f"{value} {real(stated)}", f"{stated} < {claimed} <= {at}"
        side = upper(proof, eps, stated, size).lemma
    comparison = Comparison(proof.script, bound, size, Binary(proof))
    piece = comparison.on_piece(Line(eps, eps, claimed, ZERO), 1 if is_over else -1)
    if piece is None:
        raise Shortfall("the value of the claimed bound has no Coq proof")
    cited = f"pose proof ({piece} {real(eps)} ltac:(lra))."
    relation = _RELATIONS[statement["claim"]].format(
        f"(delta_max {size} eps)", f"(bound {size} eps)"
    )
    holds = f"forall eps, {_range(*reading.rationals(statement['eps']))} -> {relation}"
    clash = [
        f"intros B. specialize (B {real(eps)} ltac:(lra)). {cited} generalize B {side}.",
        f"destruct {value}; try easy; cbv [Rbar_le]; try (intros E; injection E); lra.",
    ]
    return [
        *_admissible(proof, *_counts(size, bound)),
        Part(f"Rbar_le {ends}", [f"exact {side}."]),
        Part(apart, [cited, "lra."]),
        Part(f"~ ({holds})", clash),
    ]


def _floor_for(proof: Proof, eps: mpq, stated: mpq, size: int) -> list[str]:
    """At one class count of the problem."""
    if proof.problem.classes != "all":
        return _floor_at(proof, eps, stated)
    start = f"pose (K := {size}%nat). pose proof (two_or_more K eq_refl) as N. fold K."
    return [start, *_from_bounds(proof, eps, stated, None)]


def _positive(size: int | str, largest: mpq) -> str:
    return f"forall eps, 0 < eps <= {largest} -> Rbar_lt 0 (delta_max {size} eps)"


def _refuted_calibration(proof: Proof, failure: Json) -> list[Part]:
    eps, size = reading.rational(failure["eps"]), failure["classes"]
    under = zeros.zero(proof, size, eps) or upper(proof, eps, ZERO, size).lemma
    allowed = proof.admissible(size)
    zero = f"apply (Rbar_le_antisym _ _ {under}), (delta_max_nonneg _ _ _ {allowed}), Rle_refl."
    clash = f"intros B. exact (Rbar_lt_not_le _ _ (B {real(eps)} ltac:(lra)) {under})."
    return [
        *_admissible(proof, size),
        Part(f"delta_max {size} {real(eps)} = 0", [zero]),
        Part(f"~ ({_positive(size, proof.problem.target.largest_regret)})", [clash]),
    ]


def _calibrated(proof: Proof) -> list[Part]:
    if any(proof.each("direction", "cover")):
        with suppress(Unexportable):
            return _calibrated_by_steps(proof)
    theorems = proof.theorems
    steps = [f"exact {theorems.calibrated()}."]
    return [Part(*theorems.stated(_positive(theorems.context.size, ONE), steps))]


def _calibrated_by_steps(proof: Proof) -> list[Part]:
    """A floor that rises from 0 is over a line through 0, up to where that is cut off."""
    size = _one_count(proof)
    claim = f"({_positive(size, proof.problem.target.largest_regret)})"
    for step in proof.each("direction"):
        lemma = Direction(proof, step).calibrated()
        return [*_admissible(proof, size), Part(claim, [f"intros eps E. apply {lemma}, E."])]
    for cover in covers(proof):
        first = cover.lines[0]
        slope = first.slope if first.offset == 0 else first.offset / max(first.hi, ONE)
        if first.lo == 0 and first.offset >= 0 and slope > 0:
            low = f"{real(slope)} * Rmin eps {real(first.hi)}"
            steps = [
                f"intros eps E. apply Rbar_lt_le_trans with (Finite ({low})).",
                "{ cbv [Rbar_lt]. apply Rmin_case; lra. }",
                *_from_floors(proof, [cover], "eps"),
                f"pose proof (Rmin_l eps {real(first.hi)}). "
                f"pose proof (Rmin_r eps {real(first.hi)}). lra.",
            ]
            return [*_admissible(proof, size), Part(claim, steps)]
    raise Shortfall("the Coq proof of the rule cover does not stay over 0")


def claim(proof: Proof, statement: Json) -> list[Part]:
    name, verdict = statement["claim"], statement["verdict"]
    if verdict == "undecided":
        return _proved_bound(proof, statement["instead"])
    if name in _RELATIONS:
        return (_proved_bound if verdict == "proved" else _refuted_bound)(proof, statement)
    return (
        _calibrated(proof)
        if verdict == "proved"
        else _refuted_calibration(proof, statement["failure"])
    )


def _lower_claim(statement: Json) -> Json:
    """The claim with the bound that the theorem is about, if there is one."""
    if statement["kind"] != "rate" or reading.rational(statement["lower"]) == 0:
        return statement.get("instead", statement)
    if "instead" in statement:
        raise Unexportable("a rate with two bounds has no Coq proof")
    return {"bound": ["*", statement["lower"], statement["shape"]]}


def rate(proof: Proof, statement: Json) -> list[Part]:
    lower = {"eps": ["0", str(proof.problem.target.largest_regret)]} | _lower_claim(statement)
    parts = _proved_bound(proof, lower) if "bound" in lower else []
    return parts + ([Part(*rates.upper_end(proof, statement))] if statement["upper"] else [])


def family(proof: Proof, statement: Json) -> list[Part]:
    if statement["kind"] == "rate":
        return rate(proof, statement)
    if statement["verdict"] != "proved":
        raise Unexportable(
            "a claim that is not proved for all values of its parameters has no Coq proof"
        )
    return claim(proof, statement)


def bound_of(statement: Json, problem: Problem) -> Formula | None:
    """The bound that the theorem is about."""
    stated = _lower_claim(statement).get("bound")
    return stated and read_bound(stated, problem.leaves)


KINDS: dict[str, Callable[[Proof, Json], list[Part]]] = {
    "delta_max": delta_max,
    "at": at,
    "delta_binary": delta_binary,
    "claim": claim,
    "rate": rate,
    "family": family,
}
