"""Proves that each log, root and division in a formula is defined."""

from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import scale
from ..._trusted.formulas.tree import Formula, operands, unpacked
from .. import formulas
from ..script import Fact
from .linking import Indices, Linked, Linker


def _sign(linker: Linker, x: Linked, need: str) -> Fact:
    low = linker.terms.least(x.node)
    if need == "non-negative" and low.value >= 0:
        needs = list(low.facts)
    else:
        is_negative = need == "non-zero" and linker.terms.range(x.node).hi <= 0
        needs = linker.positive(scale(-1, x.node) if is_negative else x.node)
    sign = formulas.SIGNS[need].format
    shown = sign(linker.nodes.text(x.node))
    tactic = f"refine (eq_ind_r (fun t => {sign('t')}) (_ : {shown}) {x.proof}); lra"
    return linker.script.fact(sign(x.source), tactic, [*needs, *x.facts])


def _has_power(linker: Linker, formula: Formula, bound: Indices) -> Fact:
    """For an exponent that depends on K."""
    fixed = formulas.at_count(formula, linker.classes)
    x, written = (linker.formula(part, bound) for part in operands(formula))
    needs = [_sign(linker, x, need)] if (need := formulas.need(fixed)) else []
    whole = formulas.exponent(fixed) // 1
    tactic = f"apply (has_power_at ({whole})); generalize {written.proof}; lra"
    claim = f"has_power {x.source} {written.source}"
    return linker.script.fact(claim, tactic, [*needs, *written.facts])


def defined(linker: Linker, formula: Formula, bound: Indices) -> tuple[str, list[Fact]]:
    """A proof of what Printer.needs writes, and the facts that it names."""
    if not formulas.may_be_undefined(formula):
        return "I", []
    op = unpacked(formula)[0]
    inner = operands(formula)
    if op == "entry":
        index = unpacked(formula)[1]
        return defined(linker, inner[bound.get(index, index)], bound)
    if op in tree.REDUCTIONS:
        parts = [defined(linker, inner[0], x) for x in linker.members(formula, bound)]
        parts.append(("I", []))
    else:
        parts = [defined(linker, x, bound) for x in inner if formulas.may_be_undefined(x)]
    if op == "log" and (ends := linker.sigmoids(inner[0], bound)):
        fact = linker.apart(*ends)
        parts.append((f"(sigmoid_lt _ _ {fact.name})", [fact]))
    elif formulas.is_raised(formula):
        fact = _has_power(linker, formula, bound)
        parts.append((fact.name, [fact]))
    elif need := formulas.need(formula):
        fact = _sign(linker, linker.formula(inner[0], bound), need)
        parts.append((fact.name, [fact]))
    proof = formulas.nested("conj", [name for name, _ in parts])
    return f"({proof})", [fact for _, facts in parts for fact in facts]
