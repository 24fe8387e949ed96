"""What the rules `shift` and `direction` share."""

from collections.abc import Sequence
from functools import cache, cached_property, partial

from gmpy2 import mpq

from ..._trusted.intervals import elementary
from ..._trusted.intervals.ends import finite
from ..._trusted.targets.moves import Pair, Term
from ..graphs.nodes import Nodes
from ..script import Fact, cases, conjunction, lines, real, reals
from ..steps import Proof, Step
from .slopes import OnRegion, Slopes, arguments
from .sorting import Sorting

SQUARES = {"square": "square_rise", "squared hinge": "squared_hinge_rise"}


class Moving:
    """Lemmas that compare the scores s with z, which is s moved."""

    def __init__(self, proof: Proof, step: Step) -> None:
        self.proof = proof
        self.script = proof.script
        self.entries = step.entries
        self.size = int(proof.problem.classes)
        self.view = proof.view(step, self.size, "scores")
        self.slopes = Slopes(self.view)
        self.moves = self.slopes.moves
        self.moved = Nodes(self.script, "z")
        self.on = cache(partial(OnRegion, self.slopes))

    @cached_property
    def _sorting(self) -> tuple[str, list[str]]:
        sorting = Sorting(self.view)
        return sorting.lemma(), sorting.equations()

    def exp_below(self, exponent: str, size: mpq, bound: mpq) -> str:
        """The lemma that exp of a closed term of that size is at most the bound."""
        room = 1 - finite(elementary.exp(size).hi) / bound
        bits = 20 + room.denominator.bit_length() - room.numerator.bit_length()
        proof = f"interval with (i_prec {bits})." if size else "rewrite exp_0. lra."
        return self.script.lemma("value", f": exp {exponent} <= {bound}", proof)

    def square(self, term: Term, step: str) -> list[Fact]:
        (u,), (v,) = (arguments(x, term) for x in (self.view.nodes, self.moved))
        old, new = (x.text(self.slopes.node_of[term]) for x in (self.view.nodes, self.moved))
        base = u if term.kind == "square" else f"Rmax {u} 0"
        claim = f"{new} <= {old} + 2 * {base} * {step} + {step} * {step}"
        return [self.script.fact(claim, f"apply ({SQUARES[term.kind]} {u} {v}); lra")]

    def improvable(self, t: str, d: Sequence[mpq], sides: Sequence[Sequence[Fact]]) -> list[str]:
        """Lines that prove it, with the facts for each class, once S and P are spelled out."""
        if self.proof.problem.scores.recedes(d, [1] * len(d)):
            new = [f"{same} z Sz" for same in self.view.equations]
            allowed = f"clear P; spell; {'lra' if t == '1' else 'nra'}"
            start = (
                f"assert (Sz : scores {self.size} z) by ({allowed}). exists z. split; [exact Sz|]."
            )
        else:
            sorting, equations = self._sorting
            new = [f"{same} z" for same in equations]
            start = f"apply (improvable_unsorted _ _ _ z ({sorting} z))."
        names = (" ".join(dict.fromkeys(x.name for x in side)) or "I" for side in sides)
        each = (
            f"rewrite ({old} s Ss), ({moved}); generalize {cited}; clear - S P Z; lra"
            for old, moved, cited in zip(self.view.equations, new, names, strict=True)
        )
        moves = conjunction(f"z {k}%nat = s {k}%nat + {t} * {real(x)}" for k, x in enumerate(d))
        return [
            f"assert (exists z, {moves}) as [z Z] by (exists (nudged s {t} {reals(d)}); "
            "repeat split).",
            start,
            *lines(fact for side in sides for fact in side),
            f"spell. parts; [{' | '.join(each)}].",
        ]

    def for_pair(self, pair: Pair, claim: str, proof: Sequence[str]) -> str:
        premises = f"scores {self.size} s -> predicts {self.size} s {pair.taken}"
        start = [
            "intros S P. pose proof S as Ss. pose proof P as Ps.",
            *self.view.hypotheses(pair.taken),
        ]
        return self.script.lemma("move", f"s : {premises} -> {claim}", [*start, *proof])

    def by_pairs(self, tactics: dict[tuple[int, int], str]) -> list[str]:
        """Lines that take W apart. The other pairs have too small a regret."""
        actions = self.proof.problem.target.actions(self.size)
        pattern = cases(len(actions))
        none = "exfalso; clear - D G E; spell_in D; spell_in G; lra"
        each = " | ".join(tactics.get((a, b), none) for a in actions for b in actions)
        return [
            "destruct W as (a & b & A & B & P & G).",
            f"destruct A as {pattern}, B as {pattern}; [{each}].",
        ]
