"""The rule `respell_pieces`: two formulas agree on each piece of one line, so the losses do."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.checker.facts import Facts
from ..._trusted.expansion.substitution import map_operands
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, linear, scale, subtract, variable, walk
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import INF, NEG_INF, ONE, ZERO, End, finite
from ..._trusted.intervals.interval import REALS, Interval
from ..._trusted.reading import Json
from ..._trusted.spelling.parts import change, part_at, with_part
from ..._trusted.spelling.rules.respell_pieces import leaves_of
from ..errors import Unexportable
from ..formulas import Printer
from ..graphs.nodes import Nodes
from ..graphs.terms import Terms, total
from ..script import Script, lines, listed, real
from .identities import standard
from .linking import Linked, Linker

Polynomial = dict[frozenset[tuple[Node, int]], mpq]  # each monomial, with its coefficient


def _is_whole(node: Node) -> bool:
    return isinstance(node.atom, Power) and node.atom.is_whole and node.atom.p > 0


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    found: Polynomial = {}
    for x, u in a.items():
        for y, v in b.items():
            key = frozenset((Counter(dict(x)) + Counter(dict(y))).items())
            found[key] = found.get(key, ZERO) + u * v
    return found


def _polynomial(node: Node) -> Polynomial:
    """With its products and whole powers multiplied out."""
    if node.is_linear:
        found: Polynomial = {frozenset(): node.parts[0]}
        for weight, x in node.parts[1]:
            for key, value in _polynomial(x).items():
                found[key] = found.get(key, ZERO) + weight * value
        return found
    if _is_whole(node):
        return reduce(_times, [_polynomial(node.args[0])] * int(node.atom.parameters[0]))
    if node.atom.name == "product":
        return reduce(_times, map(_polynomial, node.args))
    return {frozenset({(node, 1)}): ONE}


class _OnLine(Ranges):
    """Only the form is known to lie in the interval. Its first variable has the weight 1."""

    def __init__(self, form: Node, within: Interval) -> None:
        super().__init__([])
        self.form = form
        self.within = within

    def enclose(self, node: Node) -> Interval:
        if not node.is_affine:
            return super().enclose(node)
        multiple = next((w for w, x in node.parts[1] if x is variable(0)), ZERO)
        rest = linear([(1, node), (-multiple, self.form)]).rational
        return REALS if rest is None else self.within * multiple + rest


def _chosen(b: Linker, node: Node) -> Linked | None:
    """The branch that a step or a maximum takes throughout the piece, or else the standard form."""
    name = node.atom.name
    text = b.nodes.text(node)
    unfold = b.nodes.unfold(node)
    if name == "step":
        (u,) = node.args
        tactic = f"{unfold}; unfold step; destruct Rle_dec; lra"
        if (low := b.terms.least(u)).value >= 0:
            return b.through(text, b.number(1), tactic, low.facts)
        below = b.terms.positive(scale(-1, u))
        return None if below is None else b.through(text, b.number(0), tactic, below)
    for top in node.args if name == "max" else ():
        leads = [b.terms.least(subtract(top, v)) for v in node.args]
        if all(x.value >= 0 for x in leads):
            tactic = f"{unfold}; apply Rle_antisym; [each_argument | maxima]; lra"
            return b.through(text, b.leaf(top), tactic, total(leads).facts)
    if name == "softplus" and node.args[0].parts[1]:
        x = b.leaf(node.args[0])
        if x.node.parts[1][0][0] < 0:
            mirror = b.sum(x, b.call(node.atom, b.scaled(-1, x)))
            return b.through(text, mirror, "apply softplus_reflected")
    return standard(b, node)


class _OnPiece(Linker):
    """At a single point, the first variable is written in the others."""

    def __init__(self, script: Script, form: Node, lo: End, hi: End) -> None:
        box = _OnLine(form, Interval(lo, hi))
        super().__init__(Terms(Nodes(script, "s"), box, is_open=True), None, 0, _chosen)
        self._first = linear([(1, variable(0)), (-1, form)], finite(lo)) if lo == hi else None

    def score(self, i: int) -> Linked:
        if i or self._first is None:
            return self.leaf(variable(i))
        return self.equal("(s 0%nat)", self._first, "lra")

    def same(self, old: Formula, new: Formula) -> list[str]:
        a, b = (self.formula(x, {}) for x in (old, new))
        if any(_polynomial(subtract(a.node, b.node)).values()):
            raise Unexportable("the rule respell_pieces has no Coq proof for these formulas")
        steps = [*lines([*a.facts, *b.facts])]
        steps.append(f"refine (eq_trans {a.proof} (eq_trans _ (eq_sym {b.proof}))). clear.")
        for x in reversed(walk([a.node, b.node])):
            if x.atom.name == "product" or _is_whole(x):
                steps.append(f"{self.nodes.unfold(x)}.")
            if _is_whole(x):
                p, left = x.atom.parameters
                steps.append(
                    f"rewrite <- ?(whole_power {p - 1} {real(left)} {p}) by (numbers; lra)."
                )
        return [*steps, "field."]


def _numbered(formula: Formula, leaves: Sequence[Formula]) -> Formula:
    if formula in leaves:
        return "s", leaves.index(formula)
    return map_operands(formula, lambda x: _numbered(x, leaves))


def _same_part(script: Script, step: Json, old: Formula, new: Formula) -> str:
    """The lemma that the two are one function. The scores stand for their leaves."""
    weights = [ONE, *reading.rationals(step["along"])]
    form = linear((w, variable(i)) for i, w in enumerate(weights))
    cuts = reading.rationals(step["cuts"])
    proof = ["apply FunctionalExtensionality.functional_extensionality. intros s."]
    for lo, hi in pairwise([NEG_INF, *cuts, INF]):
        if hi is not INF:
            at = f"{Nodes(script, 's').text(form)} {real(finite(hi))}"
            proof.append(f"destruct (Rtotal_order {at}) as [? | [? | ?]].")
        for ends in [(lo, hi), (hi, hi)][: 1 + (hi is not INF)]:
            proof += ["{", *_OnPiece(script, form, *ends).same(old, new), "}"]
    claim = " = ".join(f"(fun s : nat -> R => {Printer('K').text(x)})" for x in (old, new))
    return script.lemma("part", f": {claim}", proof)


def respell(script: Script, step: Json, before: Facts) -> Formula:
    """The new formula of the loss. The script learns how to unfold the loss to it."""
    part, _, fact = change(step, before)
    loss = before.problem.loss
    path = step["at"]
    old, new = (part_at(x, path) for x in (loss, fact.problem.loss))
    leaves = list(dict.fromkeys([*leaves_of(part), *leaves_of(old)]))
    same = _same_part(script, step, _numbered(old, leaves), _numbered(new, leaves))
    text = Printer("K").text
    around = text(with_part(loss, path, f"(F (vector {listed(map(text, leaves))}))"))
    proof = f"{script.unfolding}. exact (f_equal (fun F : (nat -> R) -> R => {around}) {same})."
    claim = f"K s y : loss K s y = {text(fact.problem.loss)}"
    script.spelling = fact.problem.loss
    script.unfolding = f"rewrite {script.lemma('respelled', claim, proof)}"
    return fact.problem.loss
