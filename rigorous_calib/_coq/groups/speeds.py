"""How fast each node starts to change, as the scores set out from a point.

The speeds of the scores are linear in some numbers e_i >= 0, and in a common speed c. Each bound
on a speed is linear in the e_i too, and c must cancel.
"""

from collections.abc import Sequence
from functools import cache, reduce
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.formulas.atoms.exp import Exp
from ..._trusted.formulas.atoms.log import Log
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.atoms.product import Product
from ..._trusted.formulas.atoms.sigmoid import Sigmoid
from ..._trusted.formulas.graph import Node, add, constant, linear, make, scale, subtract
from ..._trusted.intervals.ends import ONE, ZERO, finite
from ..errors import Shortfall, Unexportable
from ..expansion.identities import standard
from ..expansion.linking import Linked, Linker
from ..graphs.nodes import Nodes, function
from ..graphs.terms import Terms
from ..script import Fact, conjunction, listed, real

Vector = tuple[mpq, ...]


class Start(NamedTuple):
    """The fact says `starts` of a node along the path, with this speed."""

    speed: str
    fact: Fact


class _AtPoint(Linker):
    """Links a node at rational scores to a node without variables, in the standard form."""

    def rebuilt(self, node: Node, scores: Sequence[mpq]) -> Linked:
        if node.is_variable or node.rational is not None:
            return self.number(scores[node.number] if node.is_variable else node.parts[0])
        args = [self.rebuilt(u, scores) for u in node.args]
        if node.is_linear:
            offset, terms = node.parts
            parts = [
                x if w == 1 else self.scaled(w, x) for (w, _), x in zip(terms, args, strict=True)
            ]
            return self.sum(*parts, *[self.number(offset)] * (offset != 0))
        if node.atom.name == "product":
            return reduce(lambda rest, x: self.product(x, rest), reversed(args))
        several = {"max": self.maximum, "logsumexp": self.logsumexp}
        return several[node.atom.name](*args) if len(args) > 1 else self.call(node.atom, args[0])


class Speeds:
    """`at` has the terms at the point. The path is `way`, and Way g says how score g starts."""

    def __init__(self, at: Terms, scores: Sequence[mpq], has_common_speed: bool) -> None:
        self.at = at
        self.script = at.script
        self.scores = scores
        self.along = Nodes(self.script, "(way r)")
        self._has_common_speed = has_common_speed
        self._numbers = _AtPoint(Terms(at.nodes, at.box), None, 0, standard)
        self.start = cache(self._start)
        self.rate = cache(self._rate)
        self.parts = cache(self._parts)
        self.leaders = cache(self._leaders)

    def _rate(self, node: Node) -> mpq:
        """The multiple of c in the speed."""
        if node.is_variable:
            return mpq(self._has_common_speed)
        rates = list(map(self.rate, node.args))
        if node.is_linear:
            return sum((w * x for (w, _), x in zip(node.parts[1], rates, strict=True)), ZERO)
        if len(set(rates)) > 1 or (rates[0] and node.atom.name not in ("max", "logsumexp")):
            raise Unexportable("that a common shift keeps this loss has no Coq proof")
        return rates[0]

    def _claim(self, node: Node, speed: str) -> str:
        return f"starts (fun r => {self.along.text(node)}) {self.at.text(node)} {speed}"

    def _named(self, node: Node, speed: str, proof: str, needs: Sequence[Fact]) -> Start:
        """The proof is of a speed that is equal to this one, by arithmetic."""
        tactic = f"apply (starts_same _ _ _ ({proof})); [reflexivity | reflexivity | clear; lra]"
        return Start(speed, self.script.fact(self._claim(node, speed), tactic, needs))

    def _parts(self, node: Node) -> list[tuple[Node, Node]]:
        """The derivative by each argument that moves, as a node, with that argument."""
        name = node.atom.name
        u, *_ = node.args
        if name == "logsumexp":
            return [(make(Exp(), [subtract(v, node)]), v) for v in node.args]
        if name == "product":
            rest = node.args[1] if len(node.args) == 2 else make(Product(), node.args[1:])
            return [(rest, u), (u, rest)]
        if isinstance(node.atom, Power):
            p, left = node.atom.parameters
            if p == 2:
                return [(scale(p, u if left else make(Max(), [u, constant(0)])), u)]
            return [(scale(p, make(Power(p - 1, -left), [u])), u)]
        sigmoid = make(Sigmoid(), [u])
        slopes = {
            "exp": node,
            "softplus": sigmoid,
            "sigmoid": make(Product(), [sigmoid, linear([(-1, sigmoid)], 1)]),
            "log": make(Power(-ONE, -1), [u]),
            "xlogx": add(make(Log(), [u]), constant(1)),
        }
        if name not in slopes:
            raise Unexportable(f"the derivative of {name} has no Coq proof")
        return [(slopes[name], u)]

    def _derivative(self, node: Node) -> Fact:
        ((slope, u),) = self.parts(node)
        name = node.atom.name
        needs: Sequence[Fact] | None = ()
        lemma = {"exp": "is_derive_exp", "log": "ln_slope"}.get(name, f"{name}_slope")
        tactic = f"apply {lemma}"
        if name in ("log", "xlogx") or (isinstance(node.atom, Power) and node.atom.p <= 1):
            needs = self.at.positive(u)
            needs = self.at.positive(scale(-1, u)) if needs is None and name == "power" else needs
        if needs is None:
            raise Shortfall("a derivative at the scores has no Coq proof")
        if isinstance(node.atom, Power):
            square = (
                f"apply square_slope; {'idtac' if node.atom.left else self.at.nodes.unfold(slope)}"
            )
            tactic = square if node.atom.p == 2 else "apply signed_slope"
        if name == "sigmoid":
            tactic = f"replace {self.at.text(slope)} with (bell {self.at.text(u)}); [{tactic}|]"
            tactic += (
                f"; cbv [bell {self.at.nodes.name(slope)} {self.at.nodes.name(slope.args[0])}]"
            )
        claim = f"is_derive ({function(node.atom)}) {self.at.text(u)} {self.at.text(slope)}"
        return self.script.fact(claim, f"{tactic}; lra", needs)

    def _leaders(self, node: Node) -> tuple[list[Node], list[Fact]]:
        """The arguments of a maximum that are largest at the point, and the facts that say so."""
        text = self.at.text
        values = {u: self.at.range(u) for u in node.args}
        top = max(node.args, key=lambda u: values[u].lo)
        found = [u for u in node.args if values[u].hi >= values[top].lo]
        facts = [fact for u in node.args for fact in self.at.ends(u, ZERO, ZERO)]
        for u in found:
            if u is not top and not (values[u].is_exact and values[top].is_exact):
                one, other = (self._numbers.rebuilt(x, self.scores) for x in (u, top))
                if one.node is not other.node:
                    raise Shortfall("a tie in a maximum has no Coq proof")
                tactic = f"exact (eq_trans {one.proof} (eq_sym {other.proof}))"
                claim = f"{text(u)} = {text(top)}"
                facts.append(self.script.fact(claim, tactic, [*one.facts, *other.facts]))
        return found, facts

    def _maximum(self, node: Node) -> Start:
        starts = list(map(self.start, node.args))
        leaders, needs = self.leaders(node)
        speed = f"speed_{self.at.nodes.name(node)}"
        speeds = [self.start(u).speed for u in leaders]
        proof = [f"pose proof {starts[-1].fact.name} as M."]
        for x in reversed(starts[:-1]):
            proof.append(f"apply (starts_max {x.fact.name}) in M as (? & M & ?).")
        above = conjunction(f"{x} <= {speed}" for x in speeds)
        among = " \\/ ".join(f"{speed} = {x}" for x in speeds)
        proof.append("eexists. split; [exact M|]. clear M. intros _. by_maxima.")
        # The idle quantifier hides the cases from each `lra` that does not need them.
        claim = (
            f"exists {speed}, {self._claim(node, speed)} /\\ forall _ : nat, {above} /\\ ({among})"
        )
        kept = " ".join(dict.fromkeys(x.name for x in (*needs, *(x.fact for x in starts))))
        name = f"start_{speed}"
        line = (
            f"assert ({claim}) as ({speed} & {name} & tied_{speed}). "
            f"{{ clear - {kept} Values. {' '.join(proof)} }}"
        )
        return Start(speed, Fact(name, line, (*needs, *(x.fact for x in starts))))

    def relative(self, node: Node) -> str:
        """The speed without its multiple of c."""
        speed = self.start(node).speed
        rate = self.rate(node)
        return f"({speed} - {real(rate)} * c)" if rate else speed

    def _start(self, node: Node) -> Start:
        text = self.at.text
        if node.is_variable:
            return Start(f"(d {node.number}%nat)", self.script.cited(f"Way {node.number}%nat"))
        if not node.variables:
            return self._named(node, "0", f"starts_constant {text(node)}", [])
        if node.atom.name == "max":
            return self._maximum(node)
        if node.is_linear:
            offset, terms = node.parts
            starts = [(w, self.start(x)) for w, x in terms]
            proofs = [
                x.fact.name if w == 1 else f"(starts_scaled {real(w)} {x.fact.name})"
                for w, x in starts
            ]
            proofs += [f"(starts_constant {real(offset)})"] * (offset != 0)
            speed = " + ".join(f"{real(w)} * {x.speed}" for w, x in starts)
            proof = reduce(lambda a, b: f"(starts_plus {a} {b})", proofs)
            return self._named(node, f"({speed})", proof, [x.fact for _, x in starts])
        parts = self.parts(node)
        needs = [self.start(u).fact for _, u in parts]
        speed = " + ".join(f"{text(slope)} * {self.relative(u)}" for slope, u in parts)
        if node.atom.name == "product":
            return self._named(
                node, f"({speed})", f"starts_times {needs[0].name} {needs[1].name}", needs
            )
        if node.atom.name != "logsumexp":
            derivative = self._derivative(node)
            proof = f"starts_unary _ _ {needs[0].name} {derivative.name}"
            return self._named(node, f"({speed})", proof, [*needs, derivative])
        common = f"({real(self.rate(node))} * c)"
        first, *rest = (
            f"((fun r : R => {self.along.text(u)}), {text(u)}, {self.start(u).speed})"
            for u in node.args
        )
        each = "".join(f"(conj {x.name} " for x in needs) + "I" + ")" * len(needs)
        shares = "; ".join(
            f"replace {text(slope)} with (exp ({text(u)} - {text(node)})) by "
            f"({self.at.nodes.unfold(slope)}; apply f_equal; "
            "lra)"
            for slope, u in dict.fromkeys(parts)
        )
        tactic = (
            f"apply (starts_same _ _ _ (starts_logsumexp {common} {first} {listed(rest)} {each})); "
            f"[reflexivity | reflexivity | clear; {shares}; cbv [fold_right map fst snd "
            f"{self.at.nodes.name(node)}]; lra]"
        )
        speed = f"({speed} + {common})"
        return Start(speed, self.script.fact(self._claim(node, speed), tactic, needs))


class Below(NamedTuple):
    """The facts show that the sum of weight * e_i is at most some speed, without its c."""

    weights: Vector
    facts: tuple[Fact, ...] = ()


def _sum(parts: Sequence[tuple[mpq, Below]], size: int) -> Below:
    weights = tuple(sum((w * x.weights[i] for w, x in parts), ZERO) for i in range(size))
    return Below(weights, tuple(dict.fromkeys(fact for _, x in parts for fact in x.facts)))


class Bounds:
    """Lower bounds on the speeds, which follow the argument of each maximum that a ray does.

    Score g has the speed basis[g] . e + c. The ray is a list of values of the e_i.
    """

    def __init__(self, speeds: Speeds, basis: Sequence[Vector], ray: Vector) -> None:
        self.speeds = speeds
        self.basis = basis
        self.ray = ray
        self.size = len(ray)
        self.below = cache(self._below)

    def _form(self, weights: Vector) -> str:
        return "".join(f"{real(w)} * e{i} + " for i, w in enumerate(weights)) + "0"

    def _times(self, sign: mpq, factor: Node, u: Node) -> Below:
        """Of sign * factor * the speed of u."""
        at = self.speeds.at
        script = self.speeds.script
        ends = at.range(scale(sign, factor))
        if ends.lo < 0 < ends.hi or not ends.is_bounded:
            raise Shortfall("the sign of a derivative has no Coq proof")
        side = ONE if ends.lo >= 0 else -ONE
        lo, hi = sorted([side * finite(ends.lo), side * finite(ends.hi)])
        inner = self.below(side, u)
        weights = tuple(min(lo * w, hi * w) for w in inner.weights)
        pairs = enumerate(zip(weights, inner.weights, strict=True))
        entries = listed(f"({real(a)}, {real(w)}, e{i})" for i, (a, w) in pairs)
        c = f"({real(sign * side)} * {at.text(factor)})"
        speed = f"({real(side)} * {self.speeds.relative(u)})"
        needs = [*inner.facts, *at.ends(factor, ZERO, ZERO)]
        kept = " ".join(dict.fromkeys(x.name for x in needs))
        tactic = (
            f"clear - Values Signs {kept}; "
            f"apply (times_speed {c} {real(lo)} {real(hi)} {speed} {entries}); "
            "cbv [each fold_right fst snd]; lra"
        )
        pad = (
            "".join(f"({real(w)} * e{i} + " for i, w in enumerate(weights)) + "0" + ")" * self.size
        )
        return Below(weights, (script.fact(f"{pad} <= {c} * {speed}", tactic, needs),))

    def _of_maximum(self, sign: mpq, node: Node) -> Below:
        start = self.speeds.start(node)
        options = [self.below(sign, u) for u in self.speeds.leaders(node)[0]]
        if sign > 0:
            found = max(
                options, key=lambda x: sum(w * e for w, e in zip(x.weights, self.ray, strict=True))
            )
        else:
            weights = tuple(map(min, zip(*(x.weights for x in options), strict=True)))
            found = Below(weights, tuple(fact for x in options for fact in x.facts))
        claim = f"{self._form(found.weights)} <= {real(sign)} * {self.speeds.relative(node)}"
        kept = " ".join(dict.fromkeys(x.name for x in found.facts))
        tactic = f"generalize (tied_{start.speed} O); clear - Signs {kept}; lra"
        return Below(found.weights, (self.speeds.script.fact(claim, tactic, found.facts),))

    def _below(self, sign: mpq, node: Node) -> Below:
        """Of sign * the speed of the node."""
        if node.is_variable:
            return Below(tuple(sign * x for x in self.basis[node.number]))
        if not node.variables:
            return Below((ZERO,) * self.size)
        if node.is_linear:
            parts = [(abs(w), self.below(sign if w > 0 else -sign, x)) for w, x in node.parts[1]]
            return _sum(parts, self.size)
        if node.atom.name == "max":
            return self._of_maximum(sign, node)
        moving = [(slope, u) for slope, u in self.speeds.parts(node) if u.variables]
        return _sum([(ONE, self._times(sign, slope, u)) for slope, u in moving], self.size)
