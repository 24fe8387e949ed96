"""That a loss is admissible at one K, by interval arithmetic on its formula, at any size of K."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, cast

from gmpy2 import mpq

from ..._trusted.expansion.substitution import map_operands
from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import Node, linear
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula, operands, unpacked
from ..._trusted.intervals.ends import NEG_INF, ONE, ZERO, End, finite, is_finite
from ..._trusted.intervals.interval import Interval
from ..._trusted.problem.problem import Problem
from .. import formulas
from ..errors import Unexportable
from ..expansion import definedness
from ..expansion.linking import Linker
from ..formulas import Printer, nested
from ..graphs.nodes import Nodes
from ..graphs.terms import Terms
from ..script import Fact, Script, conjunction, lines, listed, real
from .admissible import even_score


class Range(NamedTuple):
    lo: End
    hi: End
    is_open: tuple[bool, bool] = (False, False)

    def text(self, t: str, count: str = "") -> str:
        """Of a sum of `count` terms."""
        below, above = ("<" if x else "<=" for x in self.is_open)
        low = f"{count}({self.lo}) {below} {t}"
        high = f"{t} {above} {count}({self.hi})"
        return conjunction([low] * is_finite(self.lo) + [high] * is_finite(self.hi))

    @property
    def predicate(self) -> str:
        return f"(fun t : R => {self.text('t')})"


def score_range(problem: Problem, is_open: bool) -> Range:
    return Range(problem.scores.lo, problem.scores.hi, (is_open, is_open))


def fixed_sum(problem: Problem) -> str:
    return "None" if problem.scores.total is None else f"(Some {real(problem.scores.total)})"


def confinement(script: Script, problem: Problem, is_open: bool) -> str:
    """The lemma that `scores K s` just says `confined`."""
    given = f"{score_range(problem, is_open).predicate} {fixed_sum(problem)}"
    claim = f"K s : scores K s <-> confined K (sum (classes K)) {given} s"
    return script.lemma("confinement", claim, "as_confined K.")


class Ranged(NamedTuple):
    """Proofs that a formula is in the range, and that it is defined."""

    range: Range
    inside: str
    defined: str = "I"


class _Within(Terms):
    def __init__(self, nodes: Nodes, ranges: list[Range]) -> None:
        super().__init__(nodes, Ranges([Interval(x.lo, x.hi) for x in ranges]))
        self.ranges = ranges

    def _positive(self, node: Node) -> tuple[Fact, ...] | None:
        is_touching = node.is_affine and self.box[node].lo == 0
        if is_touching and any(self.ranges[x.number].is_open[w < 0] for w, x in node.parts[1]):
            return ()
        return super()._positive(node)


def _is_inlined(formula: Formula) -> bool:
    return isinstance(formula, mpq) or unpacked(formula)[0] in ("+", "*")


def _leaves(formula: Formula) -> Iterator[Formula]:
    for x in operands(formula)[: 1 if unpacked(formula)[0] == "^" else None]:
        is_inlined = isinstance(x, mpq) or (_is_inlined(x) and _is_inlined(formula))
        yield from _leaves(x) if is_inlined else [x]


def _with_variables(formula: Formula, free: list[Formula]) -> Formula:
    return map_operands(
        formula, lambda x: ("s", free.index(x)) if x in free else _with_variables(x, free)
    )


def _renamed(formula: Formula, k: str) -> Formula:
    """With y for the index k."""
    if not isinstance(formula, tuple):
        return formula
    named = ("y" if i == k else i for i in tree.indices(formula))
    return (formula[0], *named, *(_renamed(x, k) for x in operands(formula)))


def _floor(formula: Formula, cited: list[str]) -> Formula:
    """A maximum or a logsumexp with a positive weight is at least its term of y."""
    op, *rest = unpacked(formula)
    if op == "+" or (op == "*" and len(rest) == 2 and isinstance(rest[0], mpq) and rest[0] > 0):
        return map_operands(formula, lambda x: _floor(x, cited))
    match formula:
        case ("log", ("sum", str(k), None, ("exp", body))):
            op = "logsumexp"
        case ("largest" | "logsumexp", str(k), None, body):
            pass
        case _:
            return formula
    term = f"(fun {formulas.index(k)} => {Printer('K').text(cast(Formula, body))})"
    cited.append(f"(own_le_{op} K {term} y I_y)")
    return _renamed(cast(Formula, body), k)


class _Walk:
    """The proofs may name K, N : 2 <= K, Count : number K = ..., s, S and I_k : k < K."""

    def __init__(self, script: Script, classes: int, scores: Range) -> None:
        self.script = script
        self.classes = classes
        self.scores = scores
        self.printer = Printer("K")
        self.of = cache(self._of)

    def _of(self, formula: Formula) -> Ranged:
        op, *rest = unpacked(formula)
        if op == "K":
            size = mpq(self.classes)
            return Ranged(Range(size, size), "(conj (Req_le_sym _ _ Count) (Req_le _ _ Count))")
        if op == "s":
            return Ranged(self.scores, f"(score_among _ S I_{rest[0]})")
        if op == "q":
            return Ranged(Range(ZERO, ONE, (True, True)), f"(q_proper K s _ N I_{rest[0]})")
        if op == "same":
            return Ranged(Range(ZERO, ONE), f"(same_range {self.printer.text(formula)[5:]})")
        return self._reduction(formula) if op in tree.REDUCTIONS else self._operation(formula)

    def _reduction(self, formula: Formula) -> Ranged:
        op, k, skip, body = unpacked(formula)[:4]
        if op == "logsumexp":
            whole = self.of(("log", ("sum", k, skip, ("exp", body))))
            return whole._replace(defined=self.of(("sum", k, skip, body)).defined)
        inner = self.of(body)
        index = formulas.index
        among = "(among_classes K N)" if skip is None else f"(among_others K {index(skip)} N)"
        each = f"fun {index(k)} I_{k} =>"
        term = f"(fun {index(k)} => {self.printer.text(body)})"
        needs = f"(fun {index(k)} => {self.printer.needs(body)})"
        defined = f"(each_among {needs} {among} ({each} {inner.defined}))"
        defined = defined if formulas.may_be_undefined(formula) else "I"
        given = f"{term} {among} ({each} {inner.inside})"
        lo, hi, is_open = inner.range
        if op == "largest":
            return Ranged(inner.range, f"(largest_among {inner.range.predicate} {given})", defined)
        found = Range(min(lo, lo * self.classes), max(hi, hi * self.classes), is_open)
        counted = f"(fun n t : R => {inner.range.text('t', 'n * ')})"
        steps = "ltac:(clear - Count; cbv beta; rewrite Count; parts; intros; lra)"
        proof = f"(sum_among {inner.range.predicate} {found.predicate} {counted} {given} {steps})"
        return Ranged(found, proof, defined)

    def _operation(self, formula: Formula) -> Ranged:
        """Its leaves become variables. Sums of products are taken whole, so that leaves cancel."""
        free = list(dict.fromkeys(_leaves(formula)))
        args = list(map(self.of, free))
        general = _with_variables(formula, free)
        terms = _Within(Nodes(self.script, "s"), [x.range for x in args])
        linker = Linker(terms, self.classes, len(free))
        linked = linker.formula(general, {})
        defined, needs = definedness.defined(linker, general, {})
        ends = terms.range(linked.node)
        gaps = [(1, ends.lo), (-1, ends.hi)]
        strict = [
            terms.positive(linear([(side, linked.node)], -side * end)) if is_finite(end) else None
            for side, end in gaps
        ]
        found = Range(ends.lo, ends.hi, (strict[0] is not None, strict[1] is not None))
        facts = [*linked.facts, *needs, *terms.ends(linked.node, ends.lo, ends.hi)]
        facts += [fact for x in strict for fact in x or ()]
        premises = "".join(f"{x.range.text(f'(s {i}%nat)')} -> " for i, x in enumerate(args))
        claim = f"({found.text(linked.source)}) /\\ ({self.printer.needs(general)})"
        proof = [
            "intros.",
            *lines(facts),
            f"split; [generalize {linked.proof}; lra | exact {defined}].",
        ]
        lemma = self.script.lemma("range", f"(s : nat -> R) : {premises}{claim}", proof)
        at = f"(vector {listed(map(self.printer.text, free))})"
        cited = " ".join([lemma, at, *(x.inside for x in args)])
        parts = [self.of(x).defined for x in operands(formula) if formulas.may_be_undefined(x)]
        parts += [f"(proj2 ({cited}))"] * bool(formulas.need(formula))
        return Ranged(found, f"(proj1 ({cited}))", f"({nested('conj', parts or ['I'])})")


def counted(classes: int) -> str:
    """Lines that name the class count K, so that Coq never writes the classes out."""
    return (
        f"set (K := {classes}%nat). pose proof (two_or_more K eq_refl) as N. "
        f"assert (Count : number K = {classes}) by (apply (f_equal IZR); now vm_compute). "
        "revert N Count. generalize K. clear K. intros K N Count."
    )


def admissible(script: Script, problem: Problem, is_open: bool) -> str:
    """The lemma `admissible K`."""
    classes = problem.classes
    scores = score_range(problem, is_open)
    if classes == "all" or not problem.is_symmetric:
        raise Unexportable("no Coq proof was found that the loss is admissible")
    walk = _Walk(script, classes, scores)
    written = problem.loss
    cited = list[str]()
    found, whole = walk.of(written), walk.of(problem.as_stated.loss)
    if found.range.lo is NEG_INF:
        found = walk.of(written := _floor(written, cited))
    if found.range.lo is NEG_INF:
        raise Unexportable(
            f"no Coq proof was found that the loss is bounded below at K = {classes}"
        )
    same = confinement(script, problem, is_open)
    even = even_score(problem.scores, classes)
    bound = found.range.text(f"({walk.printer.text(written)})")
    proof = [
        counted(classes),
        f"split; [exists (fun _ => {real(even)}); apply {same}, confined_evenly|].",
        "1, 2: rewrite ?Count; lra.",
        f"exists {real(finite(found.range.lo))}. intros s S. apply {same} in S.",
        f"apply (each_among _ (among_classes K N)). intros y I_y. split; [exact {whole.defined}|].",
        f"assert (B : {bound}) by exact {found.inside}.",
        f"generalize B {' '.join(cited)}. clear. {script.unfolding}. lra.",
    ]
    return script.lemma("admissible", f": admissible {classes}", proof)
