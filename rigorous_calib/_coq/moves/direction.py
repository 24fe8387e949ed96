"""The rule `direction`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.formulas.graph import constant, linear
from ..._trusted.intervals import elementary
from ..._trusted.intervals.ends import ONE, ZERO, finite, is_finite
from ..._trusted.targets.moves import Pair, Term, derivative, pairs, speed
from ..errors import Shortfall
from ..graphs.nodes import canonical
from ..graphs.terms import Known, total
from ..script import Fact, lines, listed, real
from ..steps import Proof, Step
from .moving import SQUARES, Moving
from .slopes import arguments


class _Descent(NamedTuple):
    """The numbers of `descends`, with a function that proves it for weaker ones."""

    rate: mpq
    bend: mpq
    growth: mpq
    lemma: Callable[[mpq, mpq, mpq], str]


class Direction:
    def __init__(self, proof: Proof, step: Step) -> None:
        self.moving = Moving(proof, step)
        self.script = proof.script
        self.constant = reading.rational(step.entries["constant"])
        self.allowed = proof.admissible(self.moving.size)
        needed = pairs(proof.problem, self.moving.size)
        self._moves = dict(zip(needed, step.entries["moves"], strict=True))

    def _second_order(self, term: Term, d: Sequence[mpq]) -> tuple[mpq, list[Fact]]:
        """The coefficient of t^2, which for an exponential multiplies the term itself."""
        moving = self.moving
        slopes = self.moving.slopes
        speeds = [speed(u, d) for u in term.args]
        node = slopes.node_of[term]
        olds, news = (arguments(x, term) for x in (slopes.nodes, moving.moved))
        old, new = slopes.nodes.text(node), moving.moved.text(node)
        linear_part = slopes.nodes.text(canonical(derivative(term, speeds)))
        lo = min(speeds)
        hi = max(speeds)
        e = real(speeds[0])
        needs = slopes.each(term)
        if not any(speeds):
            same = (f"replace {v} with {u} by lra" for u, v in zip(olds, news, strict=True))
            tactic = f"{slopes.nodes.unfold(node)}; {'; '.join(f'try {x}' for x in same)}; lra"
            return ZERO, [self.script.fact(f"{new} <= {old}", tactic)]
        if term.kind in SQUARES:
            bend = lo * lo
            needs = [*needs, *moving.square(term, f"(t * {e})")]
        elif term.kind == "exp":
            most = mpq(finite(elementary.exp(abs(lo)).hi) // 1 + 1)
            value = moving.exp_below(f"(Rabs {e})", abs(lo), most)
            lemma = f"exp_second_order {olds[0]} {news[0]} {e} t _ {value}"
            claim = f"{new} <= {old} + t * ({e} * {old}) + t * t * ({e} * {e} * {most} * {old})"
            return lo * lo * most, [self.script.fact(claim, f"apply ({lemma}); lra")]
        else:
            bend = (hi - lo) ** 2 / 8
            entries = [f"({u}, {real(x)})" for u, x in zip(olds, speeds, strict=True)]
            nudged = [f"({u} + t * {real(x)})" for u, x in zip(olds, speeds, strict=True)]
            mean = "".join(f"({real(x)} * {slopes.share(term, i)} + " for i, x in enumerate(speeds))
            spread = f"({real(hi)} - {real(lo)})"
            claim = (
                f"logsumexp {listed(news)} <= {slopes.top(term)} + t * {mean}0{')' * len(olds)}"
                f" + t * t * ({spread} * {spread} / 8)"
            )
            tactic = (
                f"apply Rle_trans with (logsumexp {listed(nudged)}); [apply logsumexp_le; "
                "repeat apply Forall2_cons; try apply Forall2_nil; clear - Z; lra | "
                f"apply (logsumexp_second_order {real(lo)} {real(hi)} t {entries[0]} "
                f"{listed(entries[1:])}); clear; cbv [each fold_right snd]; lra]"
            )
            tops = [slopes.as_logsumexp(term, x) for x in (slopes.nodes, moving.moved)]
            needs = [*needs, self.script.fact(claim, tactic), *tops]
        claim = f"{new} <= {old} + t * {linear_part} + t * t * {real(bend)}"
        times = "; ".join(f"pose proof (f_equal (Rmult t) {x.name})" for x in slopes.each(term))
        kept = " ".join(x.name for x in needs)
        return bend, [self.script.fact(claim, f"clear - {kept}; {times}; lra", needs)]

    def _times(self, factor: str, node: str, known: Known) -> Fact:
        """That factor * node is at least 0."""
        tactic = "apply Rmult_le_pos; [clear - T; nra | lra]"
        return self.script.fact(f"0 <= {factor} * ({node})", tactic, known.facts)

    def _descent(self, pair: Pair) -> _Descent | None:
        """None if no scores predict the action."""
        moving = self.moving
        move = self._moves[pair]
        on = self.moving.on(pair.taken)
        if on.region.box.is_empty:
            return None
        d = reading.rationals(move["by"])
        text = moving.slopes.nodes.text
        moves = moving.moves
        factor = moves.slopes[move["factor"]] if "factor" in move else constant(1)
        rate = on.terms.least(canonical(factor))
        terms = moves.terms.values()
        orders = {term: self._second_order(term, d) for term in terms}
        growth = max([ZERO, *(orders[term][0] for term in terms if term.kind == "exp")])
        rows = zip(moves.changes(d, derivative), pair.regrets, move["weights"], strict=True)
        sides = []
        bends = []
        for (fall, regret, weights), row in zip(rows, moves.weights, strict=True):
            excess = linear([(ONE, fall), (regret, factor)])
            if not (known := on.most(excess, weights)).value >= 0 or not rate.value > 0:
                raise Shortfall("the Coq proof of the rule direction does not show the fall")
            falls = self._times("t", f"- {text(canonical(excess))}", known)
            sides.append([falls, *(fact for _, term in row for fact in orders[term][1])])
            bends.append(sum((w * orders[x][0] for w, x in row if x.kind != "exp"), ZERO))

        def lemma(least: mpq, bend: mpq, growth: mpq) -> str:
            rests = [[]] * len(sides) if not growth else self._rests(d, bend, growth, bends)
            spare = [self._times("t * t", f"{bend} - {real(x)}", Known(ZERO)) for x in bends] * (
                not growth
            )
            both = [[*a, *b, *spare] for a, b in zip(sides, rests, strict=True)]
            numbers = f"{real(least)} {real(bend)} {real(growth)}"
            claim = f"descends {moving.size} s {pair.taken} {pair.better} {numbers}"
            start = [
                *lines(rate.facts),
                f"exists {text(canonical(factor))}. split; [lra|].",
                "clear - S Ss P Ps. intros t T U.",
            ]
            return moving.for_pair(pair, claim, start + moving.improvable("t", d, both))

        return _Descent(finite(rate.value), max(bends), growth, lemma)

    def _rest(self, y: int) -> Known:
        """A lower bound on loss y without its exponentials."""
        moving = self.moving
        row = [(-w, x.slopes[0]) for w, x in moving.moves.weights[y] if x.kind == "exp"]
        found = moving.view.whole.least(canonical(linear([(1, moving.view.losses[y]), *row])))
        if not is_finite(found.value):
            raise Shortfall("the rule direction has no Coq proof for these exponentials")
        return found

    def _rests(
        self, d: Sequence[mpq], bend: mpq, growth: mpq, bends: Sequence[mpq]
    ) -> list[list[Fact]]:
        """For each class, that the terms of second order are at most bend + growth * loss."""
        moving = self.moving
        text = self.moving.slopes.nodes.text
        found = []
        for y, row in enumerate(moving.moves.weights):
            rising = [(w, x) for w, x in row if x.kind == "exp"]
            parts = [(-w * self._second_order(x, d)[0], x.slopes[0]) for w, x in rising]
            room = linear([(growth, moving.view.losses[y]), *parts], bend - bends[y])
            signs = [moving.view.whole.least(canonical(x.slopes[0])) for _, x in rising]
            found.append(
                [self._times("t * t", text(canonical(room)), total([self._rest(y), *signs]))]
            )
        return found

    def _empty(self, pair: Pair) -> str:
        return f"destruct ({self.moving.for_pair(pair, 'False', ['lra.'])} s S P)"

    def parabola(self) -> str:
        """The lemma that delta_max is at least the constant times eps^2."""
        size = self.moving.size
        c = real(self.constant)
        tactics = {}
        for pair in self._moves:
            if (found := self._descent(pair)) is None:
                tactics[pair[:2]] = self._empty(pair)
                continue
            if 4 * self.constant * found.bend > found.rate**2:
                raise Shortfall("the Coq proof of the rule direction misses its constant")
            given = f"{c} eps {self.allowed} D ({found.lemma(*found[:3])} s S P)"
            tactics[pair[:2]] = f"apply (descent_gains _ _ _ _ _ _ _ {given}); clear - G E; lra"
        claim = f"eps : 0 < eps -> Rbar_le ({c} * eps ^ 2) (delta_max {size} eps)"
        start = "intros E. apply le_delta_max. intros p s D S W."
        return self.script.lemma("parabola", claim, [start, *self.moving.by_pairs(tactics)])

    def calibrated(self) -> str:
        """The lemma that delta_max is positive."""
        size = self.moving.size
        descents = {pair: self._descent(pair) for pair in self._moves}
        found = [x for x in descents.values() if x]
        rate = min(x.rate for x in found)
        growth = max(x.growth for x in found)
        lowest = min(finite(self._rest(y).value) for y in range(size)) if growth else ZERO
        bend = max(x.bend for x in found) - growth * min(lowest, ZERO)
        tactics = {
            pair[:2]: f"exists {pair.taken}%nat, {pair.better}%nat; "
            f"exact (conj G ({x.lemma(rate, bend, growth)} s S P))"
            if x
            else self._empty(pair)
            for pair, x in descents.items()
        }
        numbers = f"{real(rate)} {real(bend)} {real(growth)}"
        start = f"intros E. apply (descent_calibrates _ {numbers} _ {self.allowed}); [lra|]."
        proof = [start, "intros p s D S W.", *self.moving.by_pairs(tactics)]
        claim = f"eps : 0 < eps -> Rbar_lt 0 (delta_max {size} eps)"
        return self.script.lemma("calibrated", claim, proof)
