"""Proves that a formula, as it is printed, equals its graph. It follows expansion/expansion.py."""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, cast

from gmpy2 import mpq

from ..._trusted.expansion.algebra import Algebra, plain
from ..._trusted.formulas import tree
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import (
    ATOMS,
    Atom,
    Node,
    add,
    constant,
    in_order,
    make,
    scale,
    subtract,
    variable,
)
from ..._trusted.formulas.tree import Formula, operands, unpacked
from ..._trusted.intervals.ends import finite
from ..._trusted.rewrites.atoms.norm import Norm
from .. import formulas
from ..errors import Undefined, Unexportable
from ..formulas import nested
from ..graphs import unary
from ..graphs.nodes import function
from ..graphs.terms import Terms
from ..script import Fact, listed, real

Indices = Mapping[str, int]


class Linked(NamedTuple):
    """The fact says source = node. There is none if Coq takes the two for the same term."""

    source: str
    node: Node
    fact: Fact | None = None

    @property
    def proof(self) -> str:
        return self.fact.name if self.fact else f"(eq_refl {self.source})"

    @property
    def facts(self) -> tuple[Fact, ...]:
        return (self.fact,) if self.fact else ()


class _Noting(Algebra):
    """Keeps the node that the last operation built, at which an identity may apply."""

    built: Node | None = None

    def rewritten(self, node: Node, args: Sequence[Node]) -> Node:
        self.built = node
        return node


def _to_the_right(function: str, entries: Sequence[Linked]) -> tuple[str, str]:
    """A term in the sources, and the proof that it is the same term in the nodes."""
    source = nested(function, [x.source for x in entries])
    return f"({source})", f"({nested(f'f_equal2 {function}', [x.proof for x in entries])})"


def _to_the_left(function: str, entries: Sequence[Linked]) -> tuple[str, str]:
    source = reduce(lambda a, b: f"({function} {a} {b})", (x.source for x in entries))
    return source, reduce(lambda a, b: f"(f_equal2 {function} {a} {b})", (x.proof for x in entries))


class Linker:
    """`identity` gives the equation for a node that the certificate rewrites, or else None.

    If no class count is given, K is variable 1. Any other variable of a formula is variable 0.
    """

    def __init__(
        self,
        terms: Terms,
        classes: int | None,
        dim: int,
        identity: Callable[["Linker", Node], Linked | None] = lambda *_: None,
        on_simplex: bool = False,
    ) -> None:
        self.terms = terms
        self.script = terms.script
        self.nodes = terms.nodes
        self.classes = classes
        self.dim = dim
        self.on_simplex = on_simplex
        self.has_target = False
        self._identity = identity
        self._done: dict[str, Linked] = {}
        self._rewritten: dict[Node, Linked | None] = {}

    def leaf(self, node: Node) -> Linked:
        return Linked(self.nodes.text(node), node)

    def number(self, value: mpq | int) -> Linked:
        return self.leaf(constant(value))

    def equal(self, source: str, node: Node, tactic: str, needs: Sequence[Fact] = ()) -> Linked:
        fact = self.script.fact(f"{source} = {self.nodes.text(node)}", tactic, needs)
        return Linked(source, node, fact)

    def through(
        self, source: str, other: Linked, tactic: str, needs: Sequence[Fact] = ()
    ) -> Linked:
        """The tactic shows that the source is the other one's."""
        tactic = f"refine (eq_trans _ {other.proof}); {tactic}"
        return self.equal(source, other.node, tactic, [*needs, *other.facts])

    def _step(
        self,
        term: tuple[str, str],
        args: Sequence[Linked],
        build: Callable[[Algebra], Node],
        tactic: Callable[[Node], str],
    ) -> Linked:
        """The tactic shows that the operation, at the nodes of its arguments, is the built node."""
        source, congruence = term
        if source not in self._done:
            algebra = _Noting()
            node = build(algebra)
            needs = [fact for x in args for fact in x.facts]
            steps = f"refine (eq_trans {congruence} _); " * bool(needs) + tactic(node)
            self._done[source] = self._rewrite(
                self.equal(source, node, steps, needs), algebra.built
            )
        return self._done[source]

    def _rewrite(self, linked: Linked, built: Node | None) -> Linked:
        if built is not None and built not in self._rewritten:
            self._rewritten[built] = self._identity(self, built)
        if built is None or (found := self._rewritten[built]) is None or not linked.node.parts[1]:
            return linked
        node = scale(linked.node.parts[1][0][0], found.node)
        tactic = f"refine (eq_trans {linked.proof} _); rewrite {found.proof}; field"
        return self.equal(linked.source, node, tactic, [*linked.facts, *found.facts])

    def sum(self, *entries: Linked, closed: bool = False) -> Linked:
        """A sum over classes is closed: it is nested to the right, and ends in 0."""
        entries += (self.number(0),) * closed
        term = (_to_the_right if closed else _to_the_left)("Rplus", entries)
        return self._step(
            term, entries, lambda _: add(*(x.node for x in entries)), lambda _: "field"
        )

    def negative(self, x: Linked) -> Linked:
        term = f"(- {x.source})", f"(f_equal Ropp {x.proof})"
        return self._step(term, [x], lambda _: scale(-1, x.node), lambda _: "field")

    def scaled(self, weight: mpq | int, x: Linked) -> Linked:
        factors = [self.number(weight), x]
        term = _to_the_left("Rmult", factors)
        return self._step(term, factors, lambda _: scale(weight, x.node), lambda _: "field")

    def _unfold(self, atom: str, nodes: Sequence[Node]) -> str:
        tops = [x for node in nodes for _, x in node.parts[1] if x.atom.name == atom]
        return self.nodes.unfold(*tops)

    def product(self, *factors: Linked) -> Linked:
        nodes = [x.node for x in factors]
        return self._step(
            _to_the_left("Rmult", factors),
            factors,
            lambda algebra: algebra.multiply(*nodes),
            lambda node: f"{self._unfold('product', [node, *nodes])}; field",
        )

    def maximum(self, *entries: Linked) -> Linked:
        nodes = [x.node for x in entries]
        return self._step(
            _to_the_right("Rmax", entries),
            entries,
            lambda algebra: algebra.maximum(nodes),
            lambda node: f"{self._unfold('max', [node, *nodes])}; clear; same_maximum",
        )

    def logsumexp(self, *entries: Linked) -> Linked:
        proofs = nested("f_equal2 cons", [*(x.proof for x in entries), "(eq_refl [])"])
        source = f"(logsumexp {listed(x.source for x in entries)})"
        return self._step(
            (source, f"(f_equal logsumexp ({proofs}))"),
            entries,
            lambda algebra: algebra.logsumexp([x.node for x in entries]),
            lambda node: (
                f"{self.nodes.unfold(node)}; same_logsumexp"
                if len(entries) > 1
                else "apply logsumexp_one"
            ),
        )

    def norm(self, p: mpq, *entries: Linked) -> Linked:
        proofs = nested("f_equal2 cons", [*(x.proof for x in entries), "(eq_refl [])"])
        name = f"p_norm {real(p)} {real(1 / p)}"
        return self._step(
            (f"({name} {listed(x.source for x in entries)})", f"(f_equal ({name}) ({proofs}))"),
            entries,
            lambda _: make(Norm(p), in_order(x.node for x in entries)),
            lambda node: f"{self.nodes.unfold(node)}; same_norm",
        )

    def call(self, atom: Atom, x: Linked, rewrites: bool = True) -> Linked:
        name = function(atom)
        return self._step(
            (
                f"({name} {x.source})" if rewrites else f"(({name} {x.source}))",
                f"(f_equal ({name}) {x.proof})",
            ),
            [x],
            lambda algebra: algebra.call(atom, x.node) if rewrites else plain(atom, x.node),
            lambda node: "reflexivity" if node.rational is None else self._constant(atom, x.node),
        )

    def _constant(self, atom: Atom, u: Node) -> str:
        """The tactic for an atom whose value at a constant is rational."""
        t = finite(self.terms.range(u).lo)
        if not isinstance(atom, Power):
            known = "?exp_0, ?ln_1, ?sigmoid_zero"
            return f"cbv [step xlogx]; rewrite {known}; try destruct Rle_dec; lra"
        (lemma,) = unary.power_value(self.script, abs(t), atom.p).lemmas
        if t >= 0:
            return f"rewrite signed_right, {lemma}; lra"
        mirror = f"replace (- {real(t)}) with {real(-t)} by lra"
        return f"rewrite signed_left by lra; {mirror}; rewrite {lemma}; lra"

    def signed_power(self, x: Linked, p: mpq) -> Linked:
        if p == 1:
            return self.through(f"(signed_power (-1) 1 {x.source})", x, "apply signed_one")
        return self.call(Power.of(p), x)

    def _power(self, x: Linked, p: mpq) -> Linked:
        source = f"({formulas.power(x.source, p)})"
        if p == 0:
            return Linked(source, constant(1))
        lemma = "fractional_power" if p.denominator != 1 else "reciprocal" if p == -1 else None
        whole = f"apply ({'whole' if p > 0 else 'inverse'}_power {abs(p) - 1}); numbers; clear; lra"
        return self.through(source, self.signed_power(x, p), f"apply {lemma}" if lemma else whole)

    def _raised(self, formula: Formula, bound: Indices) -> Linked:
        p = formulas.exponent(formulas.at_count(formula, self.classes))
        x, written = (self.formula(part, bound) for part in operands(formula))
        lemma = (
            f"real_power_whole ({p})"
            if p.denominator == 1
            else f"real_power_fraction ({p // 1}) {real(p)}"
        )
        tactic = f"rewrite ({lemma}) by (generalize {written.proof}; clear; lra); "
        tactic += "reflexivity" if p != -1 else "apply (f_equal Rinv), Rmult_1_r"
        return self.through(
            f"(real_power {x.source} {written.source})", self._power(x, p), tactic, written.facts
        )

    def _minimum(self, entries: Sequence[Linked]) -> Linked:
        source = f"({nested('Rmin', [x.source for x in entries])})"
        other = self.scaled(-1, self.maximum(*(self.scaled(-1, x) for x in entries)))
        return self.through(source, other, "rewrite <- ?min_as_max; field")

    def _softmax(self, i: int) -> Linked:
        if self.on_simplex:
            return self.leaf(variable(i))
        scores = [self.leaf(variable(k)) for k in range(self.dim)]
        gaps = [self.sum(x, self.scaled(-1, scores[i])) for x in scores]
        other = self.call(ATOMS["exp"](), self.scaled(-1, self.logsumexp(*gaps)))
        at = f"{self.nodes.at} {i}"
        return self.through(f"(q {self.dim} {at})", other, f"exact (q_as_exp {self.dim - 1} {at})")

    def score(self, i: int) -> Linked:
        """On the simplex it is log q_i plus logsumexp(s), which is one more variable."""
        if not self.on_simplex:
            return self.leaf(variable(i))
        log = self.call(ATOMS["log"](), self.leaf(variable(i)))
        other = self.sum(log, self.leaf(variable(self.dim)))
        return self.through(f"(s {i}%nat)", other, f"exact (score_as_log {self.dim - 1} s {i})")

    def sigmoids(self, formula: Formula, bound: Indices) -> tuple[Linked, Linked] | None:
        """u and v of sigmoid(u) - sigmoid(v), whose log is written in another way for a target."""
        match formula:
            case ("+", ("sigmoid", above), ("*", -1, ("sigmoid", below))) if self.has_target:
                u, v = (self.formula(cast(Formula, x), bound) for x in (above, below))
                return u, v
        return None

    def apart(self, u: Linked, v: Linked) -> Fact:
        needs = self.positive(subtract(u.node, v.node))
        tactic = f"generalize {u.proof} {v.proof}; lra"
        return self.script.fact(f"{v.source} < {u.source}", tactic, [*needs, *u.facts, *v.facts])

    def _log_between(self, u: Linked, v: Linked) -> Linked:
        share = self.scaled(-1, self.call(ATOMS["exp"](), self.sum(v, self.scaled(-1, u))))
        tails = (
            self.scaled(-1, self.call(ATOMS["softplus"](), x)) for x in (self.scaled(-1, u), v)
        )
        other = self.sum(self.call(ATOMS["log"](), self.sum(self.number(1), share)), *tails)
        source = f"(ln (sigmoid {u.source} - sigmoid {v.source}))"
        apart = self.apart(u, v)
        return self.through(
            source, other, f"exact (log_between_sigmoids _ _ {apart.name})", [apart]
        )

    def members(self, formula: Formula, bound: Indices) -> list[Indices]:
        """The indices for each term of a reduction."""
        name, skip = unpacked(formula)[1:3]
        skipped = bound.get(skip, skip)
        return [{**bound, name: k} for k in range(self.dim) if k != skipped]

    def formula(self, formula: Formula, bound: Indices) -> Linked:
        if isinstance(formula, str):
            if formula == "K" and self.classes is not None:
                return self.number(self.classes)
            return self.leaf(variable(formula == "K"))
        if not isinstance(formula, tuple):
            return self.number(formula)
        op, *rest = unpacked(formula)
        if self.on_simplex and op == "logsumexp" and rest[1:] == [None, ("s", rest[0])]:
            return self.leaf(variable(self.dim))
        if op == "log" and (ends := self.sigmoids(rest[0], bound)):
            return self._log_between(*ends)
        if op in tree.REDUCTIONS:
            return self.reduction(formula, bound)
        if op in ("s", "q", "same", "entry"):
            return self.of_class(op, rest, bound)
        if (inner := formulas.negated(formula)) is not None:
            return self.negative(self.formula(inner, bound))
        if formulas.is_raised(formula):
            return self._raised(formula, bound)
        if op == "^":
            return self._power(self.formula(rest[0], bound), formulas.exponent(formula))
        return self._operation(op, [self.formula(x, bound) for x in rest])

    def reduction(self, formula: Formula, bound: Indices) -> Linked:
        op, body = unpacked(formula)[0], unpacked(formula)[3]
        entries = [self.formula(body, inner) for inner in self.members(formula, bound)]
        if op == "sum":
            return self.sum(*entries, closed=True)
        return self.maximum(*entries) if op == "largest" else self.logsumexp(*entries)

    def of_class(self, op: str, rest: list, bound: Indices) -> Linked:
        i = bound.get(rest[0], rest[0])
        if op == "same":
            return self.number(int(i == bound.get(rest[1], rest[1])))
        if op == "entry":
            return self.formula(rest[1 + i], bound)
        return self.score(i) if op == "s" else self._softmax(i)

    def _operation(self, op: str, args: list[Linked]) -> Linked:
        if op == "abs":
            other = self.maximum(args[0], self.scaled(-1, args[0]))
            return self.through(f"(Rabs {args[0].source})", other, "apply abs_as_max")
        if op == "min":
            return self._minimum(args)
        several = {"+": self.sum, "*": self.product, "max": self.maximum}
        return several[op](*args) if op in several else self.call(ATOMS[op](), args[0])

    def positive(self, *nodes: Node) -> list[Fact]:
        found = list(map(self.terms.positive, nodes))
        if None in found:
            raise Undefined("no Coq proof was found that each log, root and division is defined")
        return [fact for facts in found for fact in facts or ()]


def require_same(linked: Sequence[Linked], nodes: Sequence[Node]) -> None:
    if [x.node for x in linked] != list(nodes):
        raise Unexportable("the rule rewrite has no Coq proof for this graph")
