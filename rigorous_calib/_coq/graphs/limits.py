"""The limit of each node along a path of scores, as a node without variables or an infinity."""

from collections.abc import Sequence
from functools import cache, reduce
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.formulas.atoms.exp import Exp
from ..._trusted.formulas.atoms.log import Log
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.atoms.product import Product
from ..._trusted.formulas.graph import Atom, Node, add, constant, make, scale
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.intervals.ends import ONE, ZERO
from ..errors import Unexportable
from ..script import Fact, Script, listed, real
from .nodes import Nodes
from .terms import Terms

Along = tuple[mpq, mpq, mpq]  # (a, b, c) is a + b n + c/(n + 1), for n = 0, 1, ...
_NO_PROOF = "the cost of a witness along this ray has no Coq proof"
# The limits at minus and plus infinity. None is plus infinity.
_ENDS = {"exp": (0, None), "softplus": (0, None), "sigmoid": (0, 1)}


class Limit(NamedTuple):
    """The fact says that the term, a function of n, tends to the value."""

    term: str
    value: Node | int  # 1 and -1 are the infinities
    fact: Fact


def path(script: Script, entries: Sequence[Along]) -> str:
    terms = (f"along {' '.join(map(real, entry))} n" for entry in entries)
    return script.define("path", f"n := vector {listed(terms)}")


class Limits:
    def __init__(self, script: Script, entries: Sequence[Along]) -> None:
        self.script = script
        self.entries = entries
        self.name = path(script, entries)
        self.nodes = Nodes(script, f"({self.name} n)")
        self.constants = Terms(Nodes(script, "(vector [])"), Ranges([]))
        self.of = cache(self._of)

    def _text(self, value: Node | int) -> str:
        if isinstance(value, int):
            return "p_infty" if value > 0 else "m_infty"
        return f"(Finite {self.constants.text(value)})"

    def _limit(self, term: str, value: Node | int, tactic: str, needs: Sequence[Fact]) -> Limit:
        claim = f"is_lim_seq (fun n => {term}) {self._text(value)}"
        return Limit(f"({term})", value, self.script.fact(claim, tactic, needs))

    def _near(self, term: str, value: Node | int, proof: str, *needs: Fact) -> Limit:
        """The proof is of a term and a limit that are equal to these, by arithmetic."""
        same = "reflexivity" if isinstance(value, int) else "apply f_equal; field"
        tactic = f"apply (tends_same _ _ ({proof})); [intro; cbv beta; field | {same}]"
        return self._limit(term, value, tactic, needs)

    def _affine(self, node: Node) -> Limit:
        offset, terms = node.parts
        a, b, c = (sum((w * self.entries[x.number][i] for w, x in terms), ZERO) for i in range(3))
        value = constant(offset + a) if b == 0 else 1 if b > 0 else -1
        side = "left" if b == 0 else "right; left" if b > 0 else "right; right"
        lemma = f"tends_along {real(offset + a)} {real(b)} {real(c)} {self._text(value)}"
        proof = f"{lemma} ltac:({side}; split; [lra | reflexivity])"
        same = f"intro; cbv [{self.name} vector nth along]; lra"
        tactic = f"apply (tends_same _ _ ({proof})); [{same} | reflexivity]"
        return self._limit(self.nodes.text(node), value, tactic, [])

    def _scaled(self, weight: mpq, x: Limit) -> Limit:
        if isinstance(x.value, int):
            value: Node | int = x.value * (1 if weight > 0 else -1)
            side = f"{'left' if weight > 0 else 'right'}; split; [lra | reflexivity]"
        else:
            value = scale(weight, x.value)
            side = "apply f_equal; field"
        tactic = f"apply (tends_scaled _ _ {x.fact.name}); {side}"
        return self._limit(f"{real(weight)} * {x.term}", value, tactic, [x.fact])

    def _plus(self, x: Limit, y: Limit) -> Limit:
        infinite = {v for v in (x.value, y.value) if isinstance(v, int)}
        if len(infinite) == 2:
            raise Unexportable(_NO_PROOF)
        value = infinite.pop() if infinite else add(finite_node(x), finite_node(y))
        proof = f"tends_plus _ {x.fact.name} {y.fact.name} eq_refl"
        return self._near(f"{x.term} + {y.term}", value, proof, x.fact, y.fact)

    def _times(self, x: Limit, y: Limit) -> Limit:
        value = make(Product(), [finite_node(x), finite_node(y)])
        tactic = f"exact (is_lim_seq_mult' _ _ _ _ {x.fact.name} {y.fact.name})"
        return self._limit(f"{x.term} * {y.term}", value, tactic, [x.fact, y.fact])

    def _maximum(self, x: Limit, y: Limit) -> Limit:
        both = f"{x.fact.name} {y.fact.name}"
        values = x.value, y.value
        value = 1 if 1 in values else y.value if x.value == -1 else x.value
        tactic = f"apply (tends_max _ {both}); cbv [Rbar_le]; auto using Rle_refl"
        if 1 not in values and -1 not in values:
            value = make(Max(), [finite_node(x), finite_node(y)])
            tactic = f"exact (tends_finite_max {both})"
        return self._limit(f"Rmax {x.term} {y.term}", value, tactic, [x.fact, y.fact])

    def _rising(self, atom: Atom, x: Limit) -> Limit:
        if isinstance(x.value, int):
            end = _ENDS[atom.name][x.value > 0]
            value = 1 if end is None else constant(end)
        else:
            value = make(atom, [x.value])
        tactic = f"exact (tends_{atom.name} {x.fact.name})"
        return self._limit(f"{atom.name} {x.term}", value, tactic, [x.fact])

    def _log(self, x: Limit) -> Limit:
        needs = () if x.value == 1 else self.constants.positive(finite_node(x))
        if needs is None:
            raise Unexportable(_NO_PROOF)
        value = 1 if x.value == 1 else make(Log(), [finite_node(x)])
        tactic = f"refine (tends_ln {x.fact.name} _); cbv [Rbar_lt]; lra"
        return self._limit(f"ln {x.term}", value, tactic, [x.fact, *needs])

    def _power(self, p: mpq, x: Limit) -> Limit:
        """Of the power that is 0 left of 0."""
        term = f"power {x.term} {real(p)}"
        given = f"{real(p)} {x.fact.name}"
        if x.value == 1:
            side = f"{'left' if p > 0 else 'right'}; split; [lra | reflexivity]"
            tactic = f"apply (tends_power_far {real(p)} _ {x.fact.name}); {side}"
            return self._limit(term, 1 if p > 0 else constant(0), tactic, [x.fact])
        below = self.constants.weighted(-ONE, constant(-1) if x.value == -1 else finite_node(x))
        if below.value > 0 or (below.value == 0 and p > 0):
            tactic = f"apply (tends_power_left {given}); cbv [Rbar_lt Rbar_le]; lra"
            return self._limit(term, constant(0), tactic, [x.fact, *below.facts])
        if (needs := self.constants.positive(finite_node(x))) is None:
            raise Unexportable(_NO_PROOF)
        tactic = f"refine (tends_power_inside {given} _); lra"
        return self._limit(term, make(Power(p, 0), [finite_node(x)]), tactic, [x.fact, *needs])

    def _composed(self, node: Node) -> Limit:
        """The limit of the node's definition, written out in simpler functions."""
        name = node.atom.name
        args = list(map(self.of, node.args))
        if name in _ENDS:
            return self._rising(node.atom, args[0])
        if name in ("max", "product"):
            both = self._maximum if name == "max" else self._times
            return reduce(lambda rest, x: both(x, rest), reversed(args))
        if name == "log":
            return self._log(args[0])
        if name == "xlogx":
            return self._times(args[0], self._log(args[0]))
        if name == "logsumexp":
            terms = [self._rising(Exp(), x) for x in args] + [self.of(constant(0))]
            return self._log(reduce(lambda rest, x: self._plus(x, rest), reversed(terms)))
        if not isinstance(node.atom, Power):
            raise Unexportable(_NO_PROOF)
        (x,) = args
        p = node.atom.p
        mirror = self._scaled(-ONE, x)
        mirror = self._near(f"- {x.term}", mirror.value, mirror.fact.name, mirror.fact)
        if not node.atom.left:
            found = self._power(p, x)
            same = "[intro; apply fractional_power | reflexivity]"
            tactic = f"apply (tends_same _ _ {found.fact.name}); {same}"
            return self._limit(self.nodes.text(node), found.value, tactic, [found.fact])
        return self._plus(
            self._power(p, x), self._scaled(mpq(node.atom.left), self._power(p, mirror))
        )

    def _of(self, node: Node) -> Limit:
        term = self.nodes.text(node)
        if node.is_affine:
            return self._affine(node)
        if not node.is_linear:
            found = self._composed(node)
            return self._limit(term, found.value, f"exact {found.fact.name}", [found.fact])
        offset, terms = node.parts
        straight = add(constant(offset), *(scale(w, x) for w, x in terms if x.is_variable))
        bent = (self._scaled(w, self.of(x)) for w, x in terms if not x.is_variable)
        found = reduce(self._plus, bent, self.of(straight))
        return self._near(term, found.value, found.fact.name, found.fact)


def finite_node(x: Limit) -> Node:
    if isinstance(x.value, int):
        raise Unexportable(_NO_PROOF)
    return x.value
