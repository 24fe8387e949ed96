"""That a loss is convex by its form, in the scores or in their softmax.

Each proof is about the values a, b and c of a formula at two points and at their `blend l`.
"""

from contextlib import suppress
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.expansion.substitution import map_operands
from ..._trusted.formulas import tree
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.problem.problem import Problem
from .. import formulas
from ..calculus import context, shapes
from ..calculus.context import Context
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from ..expansion.linking import Linker
from ..graphs.nodes import Nodes
from ..graphs.terms import Terms
from ..pointwise.termwise import counted
from ..script import Script, conjunction, lines, real
from .syntax import (
    OPERATIONS,
    REDUCTIONS,
    Names,
    bracketed,
    function,
    is_constant,
    position,
    skipped,
    syntax,
)

_SAYS = {
    "fixed": "a = c /\\ b = c",
    "convex": "c <= blend l a b",
    "concave": "blend l a b <= c",
    "non-negative": "0 <= a /\\ 0 <= b /\\ 0 <= c",
    "non-positive": "a <= 0 /\\ b <= 0 /\\ c <= 0",
    "positive": "0 < a /\\ 0 < b /\\ 0 < c",
    "log-convex": "ln c <= blend l (ln a) (ln b)",
}
_AFFINE = frozenset({"convex", "concave"})
_FIXED = _AFFINE | {"fixed"}
_POSITIVE = frozenset({"positive", "non-negative"})
_OPPOSITES = {"convex": "concave", "non-negative": "non-positive", "fixed": "fixed"}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}
_SIGNS = {"exp": "exp_pos", "softplus": "softplus_range", "sigmoid": "sigmoid_range"}
_RELATIONS = {
    "s": "(fun a b c : R => c = blend l a b)",
    "q": "(fun a b c : R => c = blend l a b /\\ 0 < a < 1 /\\ 0 < b < 1 /\\ 0 < c < 1)",
}
_PLAINLY = "unfold blend in *; lra"

Traits = frozenset[str]
Reasons = dict[str, str]  # each trait of a result, with the tactic that shows it


class Shape(NamedTuple):
    """The proof is of `related`, with all the traits."""

    traits: Traits
    proof: str


def _says(trait: str) -> str:
    """The trait "root r" says that the power r of the formula is convex."""
    if trait in _SAYS:
        return _SAYS[trait]
    a, b, c = (f"(power {x} ({trait.split()[1]}))" for x in "abc")
    return f"{c} <= blend l {a} {b}"


def _roots(traits: Traits) -> list[str]:
    return [trait for trait in traits if trait not in _SAYS]


def _text(traits: Traits | Reasons) -> str:
    claims = (f"({_says(trait)})" for trait in sorted(traits))
    return f"(fun a b c : R => {conjunction(claims)})"


def _each(lemma: str) -> str:
    return f"generalize {' '.join(f'({lemma.format(x)})' for x in 'abc')}; lra"


def _of_power(p: mpq, u: Traits) -> Reasons:
    found: Reasons = {}
    is_rising, is_falling = {"convex", "non-negative"} <= u, {"concave", "positive"} <= u
    if p.denominator != 1:
        found["non-negative"] = _each(f"power_nonneg {{}} {real(p)}")
        if "positive" in u:
            found["positive"] = _each(f"power_positive {{}} {real(p)}")
        if is_rising and p > 1:
            found["convex"] = "apply chord_power; lra"
            found[f"root {1 / p}"] = "rewrite !root_of_power by lra; lra"
        if f"root {p}" in u:
            found["convex"] = "lra"
        if is_falling and p < 1:
            found["convex" if p < 0 else "concave"] = (
                f"apply chord_{'pole' if p < 0 else 'root'}; lra"
            )
    elif p == -1 and "positive" in u:
        found = dict.fromkeys(_POSITIVE, _each("Rinv_0_lt_compat {}"))
        found |= {"convex": "apply chord_inverse; lra"} if is_falling else {}
    elif p == 1:
        found = dict.fromkeys(u, "rewrite !pow_1; lra")
    elif p > 1 and "non-negative" in u:
        found["non-negative"] = _each(f"pow_le {{}} {p}")
        if is_rising:
            found["convex"] = f"apply (chord_whole {p - 2}); lra"
            found[f"root {1 / p}"] = "rewrite !root_of_whole by (numbers; lra); lra"
    elif p > 1 and p.numerator % 2 == 0:
        found["non-negative"] = f"parts; apply (even_nonneg {p / 2})"
        if u >= _AFFINE:
            found["convex"] = f"apply (chord_even {p / 2 - 1}); lra"
            roots = f"rewrite !(root_of_even {p / 2 - 1}) by (cbv [Nat.mul Nat.add]; numbers; lra)"
            found[f"root {1 / p}"] = f"{roots}; apply chord_abs; lra"
    return found


def _of_unary(formula: Formula, u: Traits) -> Reasons:
    op = unpacked(formula)[0]
    found = Reasons()
    if op == "*":
        found = {_OPPOSITES[trait]: _PLAINLY for trait in u & _OPPOSITES.keys()}
    elif op == "^":
        found = _of_power(formulas.exponent(formula), u)
    elif op in _SIGNS:
        found = dict.fromkeys(_POSITIVE, _each(f"{_SIGNS[op]} {{}}"))
        if "convex" in u and op != "sigmoid":
            found["convex"] = f"apply chord_{op}; lra"
        if "convex" in u and op == "exp":
            found["log-convex"] = "rewrite !ln_exp; lra"
    elif op == "abs":
        found["non-negative"] = _each("Rabs_pos {}")
        found |= {"convex": "apply chord_abs; lra"} if u >= _AFFINE else {}
    elif op == "log":
        found |= {"concave": "apply chord_ln; lra"} if u >= {"concave", "positive"} else {}
        found |= {"convex": "lra"} if "log-convex" in u else {}
    same = f"replace a with c by lra; replace b with c by lra; {_PLAINLY}"
    return found | (dict.fromkeys(_FIXED, same) if "fixed" in u else {})


def _of_product(u: Traits, v: Traits, mark: str) -> Reasons:
    """The first factor is the one whose values have the mark."""
    if "fixed" not in u:
        return _of_product(v, u, "'") if "fixed" in v else {}
    same = f"replace a{mark} with c{mark} by lra; replace b{mark} with c{mark} by lra"
    traits = v & _FIXED if v >= _AFFINE else frozenset()
    traits |= v & _OPPOSITES.keys() if "non-negative" in u else set()
    traits |= {_OPPOSITES[x] for x in v & _OPPOSITES.keys()} if "non-positive" in u else set()
    traits |= u & v & {"positive"}
    return dict.fromkeys(traits, f"{same}; unfold blend in *; parts; nra")


def _of_binary(op: str, u: Traits, v: Traits) -> Reasons:
    both = u & v
    either = u | v
    found = Reasons()
    if op == "*":
        return _of_product(u, v, "")
    if op == "+":
        found = dict.fromkeys(both - {"log-convex"}, _PLAINLY)
        found |= {x: f"apply (chord_root_sum {real(1 / mpq(x[5:]))}); lra" for x in _roots(both)}
        found |= {"positive": "lra"} if "positive" in either and "non-negative" in both else {}
        return found | ({"log-convex": "apply chord_log_sum; lra"} if "log-convex" in both else {})
    if op == "logsumexp":
        return {"convex": "apply chord_logsumexp; lra"} if "convex" in both else {}
    low, high = (either, both) if op == "max" else (both, either)
    signs = (low & _POSITIVE) | (high & {"non-positive"})
    found = dict.fromkeys(signs, f"parts; unfold R{op}; destruct Rle_dec; lra")
    bend = "convex" if op == "max" else "concave"
    found |= {bend: f"apply chord_{op}; lra"} if bend in both else {}
    same = "; ".join(f"replace {x}{m} with c{m} by lra" for x in "ab" for m in ("", "'"))
    return found | (dict.fromkeys(_FIXED, f"{same}; {_PLAINLY}") if "fixed" in both else {})


class _Shapes:
    """The proofs may name l, L : 0 <= l <= 1, K, N : 2 <= K and Count : number K = ..."""

    def __init__(self, script: Script, classes: int, variable: str) -> None:
        self.script = script
        self.classes = classes
        self.variable = variable

    def _step(self, premises: list[Traits], reasons: Reasons, values: list[str]) -> str:
        """A proof that the values have these traits, if the arguments have those."""
        marks = ["", "'"][: len(premises)]
        points = [" ".join(x + mark for x in "abc") for mark in marks]
        given = "".join(f"{_text(u)} {x} -> " for u, x in zip(premises, points, strict=True))
        claim = f"forall {' '.join(points)}, {given}{_text(reasons)} {' '.join(values)}"
        tactics = [f"solve [{reasons[trait]}]" for trait in sorted(reasons)] or ["exact I"]
        proof = "".join(f"split; [{x}|]. " for x in tactics[:-1]) + f"{tactics[-1]}."
        lemma = self.script.lemma(
            "shape", f"l (L : 0 <= l <= 1) : {claim}", f"cbv beta. intros. {proof}"
        )
        return f"({lemma} l L)"

    def _constant(self, formula: Formula) -> Shape:
        terms = Terms(Nodes(self.script, "(vector [])"), Ranges([]))
        linked = Linker(terms, self.classes, 0).formula(formula, {})
        ends = terms.range(linked.node)
        traits = _FIXED
        traits |= {"non-negative"} if ends.lo >= 0 else set()
        traits |= {"non-positive"} if ends.hi <= 0 else set()
        traits |= {"positive", "log-convex"} if ends.lo > 0 else set()
        facts = [*linked.facts, *terms.ends(linked.node, ends.lo, ends.hi)]
        value = f"({formulas.Printer('K').text(formula)})"
        claim = f"l K (Count : number K = {self.classes}) : {_text(traits)} {value} {value} {value}"
        proof = [
            *lines(facts),
            "rewrite ?Count.",
            f"generalize {linked.proof}. unfold blend, Rdiv, Rminus. lra.",
        ]
        lemma = self.script.lemma("shape", claim, proof)
        return Shape(traits, f"(related_const {_text(traits)} _ ({lemma} l K Count))")

    def _by_calculus(self, formula: Formula, leaf: Formula, names: Names) -> Shape:
        """For a function of one probability."""
        f = shapes.replaced(formula, {leaf: "t"})
        relation = _RELATIONS["q"]
        supports = Calculus(Context(self.script, self.classes)).supports(f, shapes.PROPER)
        index = position(unpacked(leaf)[1], names)
        at = f"(@related_score K {relation} {relation} {index} (fun _ _ _ X => X))"
        traits = frozenset({"convex"})
        chord = f"chord_supported l a b c {supports} (conj L X)"
        given = f"{_text(traits)} {context.function(f)} {at} (fun a b c X => {chord})"
        return Shape(traits, f"(related_unary {given})")

    def of(self, formula: Formula, names: Names) -> Shape:
        found = self._by_form(bracketed(formula), names)
        leaves = {x for x in tree.subformulas(formula) if tree.indices(x)}
        is_single = (
            len(leaves) == 1 and tree.mentions(formula, "s") and not tree.mentions(formula, "K")
        )
        if self.variable == "q" and is_single and not found.traits & _AFFINE:
            with suppress(Unexportable):
                return self._by_calculus(formula, leaves.pop(), names)
        return found

    def _by_form(self, formula: Formula, names: Names) -> Shape:
        op, *rest = unpacked(formula)
        if is_constant(formula):
            return self._constant(formula)
        if op == "same":
            traits = _FIXED | {"non-negative"}
            at = [position(x, names) for x in rest]
            proof = "ltac:(clear; cbv [blend]; intros; lra)"
            return Shape(traits, f"(related_same {_text(traits)} {' '.join(at)} {proof})")
        if op == "s":
            traits = _AFFINE | (_POSITIVE if self.variable == "q" else set())
            proof = "ltac:(clear; cbv beta; intros; lra)"
            given = f"{_RELATIONS[self.variable]} {_text(traits)} {position(rest[0], names)}"
            return Shape(traits, f"(@related_score K {given} {proof})")
        if op in REDUCTIONS:
            return self._reduction(op, skipped(rest[1], names), self.of(rest[2], (rest[0], *names)))
        if op in OPERATIONS and formulas.negated(formula) is None:
            u, v = (self.of(x, names) for x in rest)
            reasons = _of_binary(op, u.traits, v.traits)
            f = OPERATIONS[op]
            step = self._step([u.traits, v.traits], reasons, [f"({f} {x} {x}')" for x in "abc"])
            return Shape(
                frozenset(reasons),
                f"(related_binary {_text(reasons)} {f} {u.proof} {v.proof} {step})",
            )
        f = function(formula)
        u = self.of(rest[op == "*"], names)
        reasons = _of_unary(formula, u.traits)
        step = self._step([u.traits], reasons, [f"({f} {x})" for x in "abc"])
        return Shape(frozenset(reasons), f"(related_unary {_text(reasons)} {f} {u.proof} {step})")

    def _reduction(self, op: str, skip: str, u: Shape) -> Shape:
        name = {"sum": "+", "largest": "max"}.get(op, op)
        traits = u.traits
        while not traits <= _of_binary(name, traits, traits).keys():
            traits &= _of_binary(name, traits, traits).keys()
        reasons = {x: y for x, y in _of_binary(name, traits, traits).items() if x in traits}
        f = OPERATIONS.get(name, "(fun a b => ln (exp a + exp b))")
        weaker = self._step([u.traits], dict.fromkeys(traits, "lra"), list("abc"))
        kept = self._step([traits, traits], reasons, [f"({f} {x} {x}')" for x in "abc"])
        given = f"{_text(traits)} {REDUCTIONS[op]} {skip} N {u.proof} {weaker} {kept}"
        return Shape(traits, f"(related_reduce {given})")


def _as_scores(formula: Formula) -> Formula:
    op, *rest = unpacked(formula)
    return ("s", *rest) if op == "q" else map_operands(formula, _as_scores)


class Sagging(NamedTuple):
    """The lemma says `sags`, in the chart that is named `plain` or `exp`."""

    chart: str
    lemma: str


def sagging(script: Script, problem: Problem, classes: int) -> Sagging:
    in_q = formulas.in_probabilities(problem.loss)
    for variable, loss in (("s", problem.loss), ("q", in_q)):
        if tree.mentions(loss, "q" if variable == "s" else "s"):
            continue
        loss = _as_scores(loss)
        shape = _Shapes(script, classes, variable).of(loss, ("y",))
        if "convex" not in shape.traits:
            continue
        lemma = (
            f"(@sags_in_scores K {syntax(loss)})"
            if variable == "s"
            else f"(@sags_in_shares K {syntax(loss)} N)"
        )
        unfold = script.unfolding
        rewrite = "rewrite ?(cross_entropy K _ _ N); " * (variable == "q")
        proof = [
            counted(classes),
            f"apply {lemma}; [intros s y; {unfold}; {rewrite}reflexivity|]. intros l L.",
            f"assert (C : related K {_RELATIONS[variable]} {_text(shape.traits)} {syntax(loss)}).",
            f"{{ exact {shape.proof}. }}",
            "intros s z m e E X. generalize (C s z m e E X). clear. cbv beta. tauto.",
        ]
        chart, ways = (
            ("plain", "(fun t => t) (fun t => t)") if variable == "s" else ("exp", "exp ln")
        )
        return Sagging(chart, script.lemma("sagging", f": sags {classes} {ways}", proof))
    raise Unexportable("that this loss is convex has no Coq proof")
