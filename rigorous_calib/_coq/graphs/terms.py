"""Lower bounds on the terms of the slope rule, each with the lines of a proof that give it.

An enclosure of a node is the bound on a term without slopes. Each bound follows by linear
arithmetic from its facts, and from the hypotheses that describe the box.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.formulas.atoms.logsumexp import LogSumExp
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, constant, linear, make, scale
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.unary import Unary
from ..._trusted.intervals import elementary
from ..._trusted.intervals.ends import NEG_INF, ONE, ZERO, End, finite, is_finite
from ..._trusted.intervals.interval import Interval, point
from ..formulas import nested
from ..script import Fact, conjunction, lines, listed, real
from . import norms, signs, unary
from .nodes import Nodes, applied


class Known(NamedTuple):
    value: End
    facts: tuple[Fact, ...] = ()

    def times(self, weight: mpq) -> "Known":
        """For a weight that is not negative."""
        return Known(self.value * weight, self.facts) if weight else Known(ZERO)


NOTHING = Known(NEG_INF)


def total(parts: Iterable[Known], offset: End = ZERO) -> Known:
    listed = list(parts)
    value = sum((part.value for part in listed), offset)
    return Known(value, tuple(dict.fromkeys(x for part in listed for x in part.facts)))


def best(*options: Known) -> Known:
    return max(options, key=lambda option: option.value)


class Terms:
    """On one box. `whole` is for the score set, if the box is only a part of it."""

    def __init__(
        self, nodes: Nodes, box: Ranges, is_open: bool = False, whole: "Terms | None" = None
    ) -> None:
        self.nodes = nodes
        self.script = nodes.script
        self.text = nodes.text
        self.box = box
        self.is_open = is_open
        self.whole = whole
        self.least = cache(self._least)
        self.positive = cache(self._positive)
        self.over_arguments = cache(self._over_arguments)
        self._shares = cache(self._exponentials)

    def _least(self, node: Node) -> Known:
        if node.is_affine:
            return Known(self.box[node].lo)
        offset, terms = node.parts
        if offset == 0 and len(terms) == 1 and abs(terms[0][0]) == 1:
            weight, x = terms[0]
            return self.term(x, weight, [ZERO] * len(x.args))
        return total((self.weighted(w, x) for w, x in terms), offset)

    def weighted(self, weight: mpq, node: Node) -> Known:
        return self.least(scale(1 if weight > 0 else -1, node)).times(abs(weight))

    def range(self, node: Node) -> Interval:
        return Interval(self.least(node).value, -self.weighted(-ONE, node).value)

    def ends(self, node: Node, lo: End, hi: End) -> list[Fact]:
        """The facts for those ends of the node's range at which lo and hi are finite."""
        signs = [ONE] * is_finite(lo) + [-ONE] * is_finite(hi)
        return [fact for sign in signs for fact in self.weighted(sign, node).facts]

    def _positive(self, node: Node) -> tuple[Fact, ...] | None:
        """Facts that give 0 < node."""
        if (known := self.least(node)).value > 0:
            return known.facts
        return self.whole.positive(node) if self.whole else signs.strictly_positive(self, node)

    def claim(self, least: End, node: Node, weight: mpq, slopes: Sequence[mpq]) -> str:
        tilts = [f" - {real(a)} * {self.text(u)}" for a, u in zip(slopes, node.args, strict=True)]
        return f"{least} <= {real(weight)} * {self.text(node)}{''.join(tilts)}"

    def term(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        """Of weight * node - slopes . arguments."""
        found = self._by_atom(node, weight, slopes) if weight else NOTHING
        if is_finite(found.value) or (weight and not any(slopes)):
            return found
        apart = [self.weighted(-a, u) for a, u in zip(slopes, node.args, strict=True)]
        return total([self.weighted(weight, node), *apart])

    def _by_atom(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        name = node.atom.name
        self.nodes.name(node)  # refuses an atom that has no Coq proof
        if isinstance(node.atom, Unary):
            return self._unary(node, node.atom, weight, slopes[0])
        if name == "product":
            return self._product(node, weight, slopes)
        if name in ("norm", "logsumexp") and weight < 0 and any(slopes):
            return self._at_corners(node, weight, slopes)
        if name == "norm":
            return self._norm(node, weight, slopes)
        if name == "max" and weight < 0:
            return self._by_cases(node, weight, slopes)
        if any(slopes):
            is_convex = weight > 0 and min(slopes) >= 0 and name in ("max", "logsumexp")
            return self._mixture(node, weight, slopes) if is_convex else NOTHING
        if name == "step":
            return self._step(node, weight)
        if name not in ("max", "logsumexp"):
            return NOTHING
        return (self._lower(node) if weight > 0 else self._upper(node)).times(abs(weight))

    def _unary(self, node: Node, atom: Unary, weight: mpq, slope: mpq) -> Known:
        (u,) = node.args
        within = self.range(u)
        sign = None
        needs: tuple[Fact, ...] | None = ()
        if atom.name == "log" or (isinstance(atom, Power) and atom.p < 0):
            is_left = isinstance(atom, Power) and within.hi <= 0
            sign, needs = (
                ("t < 0", self.positive(scale(-1, u))) if is_left else ("0 < t", self.positive(u))
            )
            within &= Interval(NEG_INF, ZERO) if is_left else Interval(ZERO, within.hi)
        elif atom.name == "xlogx":
            needs = self.least(u).facts if within.lo >= 0 else self.positive(u)
        if needs is None:
            return NOTHING
        tilt = unary.tilted(self.script, atom, weight, slope, within, sign)
        if not is_finite(tilt.least):
            return NOTHING
        tactic = f"refine ({tilt.lemma} {self.text(u)} _); lra"
        claim = self.claim(tilt.least, node, weight, [slope])
        fact = self.script.fact(claim, tactic, [*needs, *self.ends(u, tilt.lo, tilt.hi)])
        return Known(tilt.least, (fact,))

    def _norm(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        if not any(slopes):
            root, same = norms.written_out(self, node)
            return total([self.weighted(weight, root), Known(ZERO, (same,))])
        fact = weight > 0 and norms.hoelder(self, node, [a / weight for a in slopes])
        return Known(ZERO, (fact,)) if fact else NOTHING

    def _at_corners(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        """A convex atom with a negative weight is least at a corner."""
        ranges = list(map(self.range, node.args))
        if not all(x.is_bounded for x in ranges):
            return NOTHING
        ends = [(finite(x.lo), finite(x.hi)) for x in ranges]
        numbers = Terms(Nodes(self.script, "(vector [])"), Ranges([]))
        parts = []
        names = []
        for corner in product(*ends):
            value = make(node.atom, map(constant, corner))
            tilt = sum((a * t for a, t in zip(slopes, corner, strict=True)), ZERO)
            parts.append(total([numbers.weighted(weight, value)], -tilt))
            names.append(numbers.nodes.name(value))
        least = min(x.value for x in parts)
        function = applied(node.atom, []).removesuffix(" []")
        args = [f"t{i}" for i in range(len(ends))]
        rows = list(zip(slopes, args, ends, strict=True))
        box = listed(f"({a}, {t}, ({lo}, {hi}))" for a, t, (lo, hi) in rows)
        convex = (
            f"(jointly_norm {function[7:]} ltac:(lra))"
            if node.atom.parameters
            else "jointly_logsumexp"
        )
        given = (
            f"{box} _ {real(-finite(least))} (jointly_scaled {real(-weight)} {convex} ltac:(lra))"
        )
        tilts = "".join(f" - {real(a)} * {t}" for a, t, _ in rows)
        premise = conjunction(f"{lo} <= {t} <= {hi}" for _, t, (lo, hi) in rows)
        claim = f"{least} <= {real(weight)} * {applied(node.atom, args)}{tilts}"
        proof = [
            "intros T.",
            *lines(total(parts).facts),
            f"generalize (at_corners {given}).",
            f"cbv [each cornered map fold_right fst snd {' '.join(dict.fromkeys(names))}] in *.",
            "intros C. specialize (C ltac:(clear - T; lra) ltac:(parts; lra)). clear - C. lra.",
        ]
        lemma = self.script.lemma("corners", f"{' '.join(args)} : {premise} -> {claim}", proof)
        needs = [fact for u in node.args for fact in self.ends(u, ZERO, ZERO)]
        tactic = f"refine ({lemma} {' '.join(map(self.text, node.args))} _); lra"
        return Known(
            least, (self.script.fact(self.claim(least, node, weight, slopes), tactic, needs),)
        )

    def _step(self, node: Node, weight: mpq) -> Known:
        (u,) = node.args
        values = self.box[node] if u.is_affine else node.atom.range([self.range(u)])
        needs = self.weighted(weight, u).facts
        tactic = f"{self.nodes.unfold(node)}; unfold step; destruct Rle_dec; lra"
        claim = self.claim(values.least(weight), node, weight, [ZERO])
        return Known(values.least(weight), (self.script.fact(claim, tactic, needs),))

    def _product(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        ranges = list(map(self.range, node.args))
        names = [f"t{i}" for i in range(len(ranges))]
        if all(x.is_bounded for x in ranges):
            least, proof = _at_corners(names, ranges, weight, slopes)
        elif any(slopes):
            return NOTHING
        else:
            least, proof = _factor_by_factor(names, ranges, weight)
        if not is_finite(least):
            return NOTHING
        ends = [y for t, x in zip(names, ranges, strict=True) for y in unary.within(t, x.lo, x.hi)]
        tilts = "".join(f" - {real(a)} * {t}" for a, t in zip(slopes, names, strict=True))
        claim = f"{least} <= {real(weight)} * {nested('Rmult', names)}{tilts}"
        statement = f"{' '.join(names)} : {conjunction(ends)} -> {claim}"
        lemma = self.script.lemma("product", statement, f"intros T. {proof}")
        needs = [
            y for u, x in zip(node.args, ranges, strict=True) for y in self.ends(u, x.lo, x.hi)
        ]
        tactic = f"refine ({lemma} {' '.join(map(self.text, node.args))} _); lra"
        return Known(
            least, (self.script.fact(self.claim(least, node, weight, slopes), tactic, needs),)
        )

    def _by_cases(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        """A maximum is one of its arguments."""
        tilts = [(-a, u) for a, u in zip(slopes, node.args, strict=True)]
        cases = []
        for i, u in enumerate(node.args):
            apart = [self.weighted(a + weight * (i == j), x) for j, (a, x) in enumerate(tilts)]
            cases.append(best(self.least(linear([(weight, u), *tilts])), total(apart)))
        least = min(case.value for case in cases)
        if not is_finite(least):
            return NOTHING
        tactic = f"{self.nodes.unfold(node)}; each_argument; lra"
        claim = self.claim(least, node, weight, slopes)
        return Known(least, (self.script.fact(claim, tactic, total(cases).facts),))

    def _exponentials(self, node: Node) -> Fact:
        """That the softmax of the arguments of a logsumexp adds up to 1."""
        first, *rest = args = list(map(self.text, node.args))
        shares = nested("Rplus", [*(f"(exp ({u} - {self.text(node)}))" for u in args), "0"])
        return self.script.fact(f"{shares} = 1", f"exact (logsumexp_total {first} {listed(rest)})")

    def _over_arguments(self, node: Node) -> Fact:
        """That a max is at least each argument, and a logsumexp is more."""
        top = self.text(node)
        args = list(map(self.text, node.args))
        if node.atom.name == "max":
            tactic = f"{self.nodes.unfold(node)}; clear; maxima; lra"
            return self.script.fact(conjunction(f"{u} <= {top}" for u in args), tactic)
        positive = "".join(f"pose proof (exp_pos ({u} - {top})); " for u in args)
        tactic = f"{positive}parts; apply Rminus_lt, exp_below_one; lra"
        claim = conjunction(f"{u} < {top}" for u in args)
        return self.script.fact(claim, tactic, [self._shares(node)])

    def _over_mixture(self, node: Node, shares: Sequence[mpq]) -> Known:
        """Of node - shares . arguments, for a distribution. For logsumexp it is Gibbs' bound."""
        if node.atom.name == "max" or max(shares) == 1:
            return Known(ZERO, (self.over_arguments(node),))
        entropy: End = ZERO
        cited = []
        for share, u in zip(shares, node.args, strict=True):
            gap = f"({self.text(u)} - {self.text(node)})"
            if not share:
                cited.append(f"exp_pos {gap}")
                continue
            log = unary.value(self.script, "ln", share, elementary.log(share))
            entropy += log.range.least(-share)
            cited += [*log.lemmas, f"exp_line {real(share)} {gap} ltac:(lra)"]
        whole = self._shares(node)
        tactic = f"clear - {whole.name}; " + "".join(f"pose proof ({x}); " for x in cited) + "lra"
        claim = self.claim(entropy, node, ONE, shares)
        return Known(entropy, (self.script.fact(claim, tactic, [whole]),))

    def _mixture(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        mass = sum(slopes, ZERO)
        mixture = self._over_mixture(node, [a / mass for a in slopes])
        return total([mixture.times(mass), self.weighted(weight - mass, node)])

    def _lower(self, node: Node) -> Known:
        lows = list(map(self.least, node.args))
        found = best(*lows)
        if node.atom.name == "max" and linear((1, u) for u in node.args).rational == 0:
            found = best(found, Known(ZERO))
        found = total([found, Known(ZERO, (self.over_arguments(node),))])
        if node.atom.name == "max" or sum(is_finite(low.value) for low in lows) < 2:
            return found
        unit = mpq(1, 2**self.script.bits)
        sizes = [
            unary.rounded(finite(elementary.exp(x.value - found.value).lo), unit) for x in lows
        ]
        shares = [size / sum(sizes, ZERO) for size in sizes]
        mixed = [low.times(share) for low, share in zip(lows, shares, strict=True)]
        return best(found, total([self._over_mixture(node, shares), *mixed]))

    def _upper(self, node: Node) -> Known:
        """Of minus a logsumexp."""
        highs = [self.weighted(-ONE, u) for u in node.args]
        if not all(is_finite(high.value) for high in highs):
            return NOTHING
        ends = [-finite(high.value) for high in highs]
        term = f"logsumexp {listed(map(real, ends))}"
        top = unary.enclosed(self.script, term, LogSumExp().range(list(map(point, ends))))
        tactic = f"apply Rle_trans with ({term}); [apply logsumexp_le; "
        tactic += f"repeat apply Forall2_cons; try apply Forall2_nil; lra | apply {top.lemmas[0]}]"
        claim = f"{self.text(node)} <= {top.range.hi}"
        return Known(-top.range.hi, (self.script.fact(claim, tactic, total(highs).facts),))


def _at_corners(
    names: Sequence[str], ranges: Sequence[Interval], weight: mpq, slopes: Sequence[mpq]
) -> tuple[End, str]:
    ends = [(finite(x.lo), finite(x.hi)) for x in ranges]
    least = min(
        weight * prod(corner, start=ONE) - sum(a * t for a, t in zip(slopes, corner, strict=True))
        for corner in product(*ends)
    )
    cuts = [f"at_ends {t} {real(lo)} {real(hi)}; " for t, (lo, hi) in zip(names, ends, strict=True)]
    return least, f"{''.join(cuts)}clear; lra."


def _factor_by_factor(
    names: Sequence[str], ranges: Sequence[Interval], weight: mpq
) -> tuple[End, str]:
    values = ranges[-1]
    proof = ""
    for i in reversed(range(len(names) - 1)):
        values = ranges[i] * values
        ends = unary.within(f"({nested('Rmult', names[i:])})", values.lo, values.hi)
        proof += f"assert ({conjunction(ends)}) by nra. "
    return values.least(weight), f"{proof}lra."
