"""The rule `shift`."""

from collections.abc import Sequence
from functools import partial

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.intervals.ends import ZERO, is_finite
from ..._trusted.reading import Json
from ..._trusted.targets.model import BEYOND
from ..._trusted.targets.moves import Pair, Term, pairs, speed
from ..._trusted.targets.rules.shift import exp_above, rise
from ..bounds.floors import Floor, Line
from ..errors import Shortfall
from ..graphs.nodes import canonical
from ..script import Fact, conjunction, lines, listed, real
from ..steps import Proof, Step
from .moving import SQUARES, Moving
from .slopes import arguments


class Shift(Floor):
    def __init__(self, proof: Proof, step: Step) -> None:
        self.moving = Moving(proof, step)
        eps = reading.rational(step.entries["eps"])
        needed = [x for x in pairs(proof.problem, self.moving.size) if max(x.regrets) >= eps]
        self._moves = dict(zip(needed, step.entries["moves"], strict=True))
        self._gains = {pair: self._gain(pair, eps) for pair in needed}
        least = min(gain for gain, _ in self._gains.values())
        top = proof.problem.target.largest_regret
        super().__init__(proof, eps, [Line(eps, top, least, ZERO)])

    def _rises(self, term: Term) -> str:
        """The lemma for any step e_i of each argument, less the level, with exp e_i <= c_i."""
        moving = self.moving
        slopes = self.moving.slopes
        script = self.moving.script
        olds, news = (arguments(x, term) for x in (slopes.nodes, moving.moved))
        old, new = (x.text(slopes.node_of[term]) for x in (slopes.nodes, moving.moved))
        span = range(len(olds))
        parts = " + ".join(f"c{i} * {slopes.nodes.text(canonical(term.slopes[i]))}" for i in span)
        if term.kind == "exp":
            rise = parts
            proof = ["refine (exp_step _ _ _ _ E0 _). lra."]
            steps = f"{news[0]} <= {olds[0]} + e0"
        else:
            base = f"({slopes.top(term)} + level)"
            tops = [slopes.as_logsumexp(term, x) for x in (slopes.nodes, moving.moved)]
            rise = f"{old} + {parts} - 1 + level"
            steps = conjunction(f"{news[i]} <= {olds[i]} + e{i} + level" for i in span)
            proof = [
                *lines([*tops, *slopes.each(term)]),
                f"rewrite <- {', <- '.join(f'?{x.name}' for x in slopes.each(term))}.",
                f"generalize (logsumexp_below {base} {news[0]} {listed(news[1:])})",
                *(
                    f"(exp_step ({news[i]} - {base}) ({olds[i]} - {slopes.top(term)}) _ _ E{i} "
                    "ltac:(clear - Z; lra))"
                    for i in span
                ),
                f"{tops[0].name} {tops[1].name}. clear. cbv [fold_right]. lra.",
            ]
        numbers = " ".join(f"e{i} c{i}" for i in span)
        bounds = "".join(f"exp e{i} <= c{i} -> " for i in span)
        claim = f"(s z : nat -> R) (level : R) {{{numbers}}} : {bounds}{steps} -> {new} <= {rise}"
        start = f"intros {' '.join(f'E{i}' for i in span)} Z."
        return script.lemma("rise", claim, [start, *proof])

    def _rise(self, move: Json, d: Sequence[mpq], term: Term) -> list[Fact]:
        moving = self.moving
        steps = [speed(u, d) for u in term.args]
        if term.kind in SQUARES:
            return [*moving.square(term, real(steps[0])), *moving.slopes.each(term)]
        level = reading.rational(move["levels"].get(str(term.number), "0"))
        level *= term.kind == "logsumexp"
        values = (moving.exp_below(real(x), x, exp_above(x)) for x in (x - level for x in steps))
        given = f"{self._rises(term)} s z {real(level)} {' '.join(values)} ltac:(clear - Z; lra)"
        return [moving.script.cited(given)]

    def _gain(self, pair: Pair, eps: mpq) -> tuple[mpq, str]:
        """At eps, with the tactic that gives it."""
        moving = self.moving
        move = self._moves[pair]
        on = self.moving.on(pair.taken)
        if on.region.box.is_empty:
            return BEYOND, f"destruct ({moving.for_pair(pair, 'False', ['lra.'])} s S P)"
        d = reading.rationals(move["by"])
        slope = reading.rational(move["slope"])
        changes = moving.moves.changes(d, partial(rise, move["levels"]))
        bounds = list(map(on.most, changes, move["weights"]))
        offset = min(x.value - slope * r for x, r in zip(bounds, pair.regrets, strict=True))
        if not is_finite(offset):
            raise Shortfall("the Coq proof of the rule shift shows no gain")
        rises = {term: self._rise(move, d, term) for term in moving.moves.terms.values()}
        sides = [
            [*known.facts, *(fact for _, term in row for fact in rises[term])]
            for known, row in zip(bounds, moving.moves.weights, strict=True)
        ]
        regret = f"(cost {pair.taken} y - cost {pair.better} y)"
        gain = f"{real(offset)} + {real(slope)} * {regret} - 0 * loss {moving.size} s y"
        claim = f"improvable {moving.size} s (fun y => {gain})"
        lemma = moving.for_pair(pair, claim, moving.improvable("1", d, sides))
        allowed = moving.proof.admissible(moving.size)
        cited = f"generalize (improves _ _ _ _ _ _ _ _ {allowed} D ({lemma} s S P))"
        return offset + slope * eps, f"{cited}; clear - G E; lra"

    def steps(self) -> list[str]:
        tactics = {pair[:2]: tactic for pair, (_, tactic) in self._gains.items()}
        return [f"intros p s D S W. unfold {self.floor}.", *self.moving.by_pairs(tactics)]
