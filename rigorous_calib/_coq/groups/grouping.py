"""A distribution and scores that are equal within groups, and the upper bound that they give."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.formulas.graph import Node, linear
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.intervals.interval import REALS, point
from ..._trusted.problem.target import Point
from ..errors import Unexportable
from ..expansion.linking import Linked, Linker
from ..graphs.nodes import Nodes
from ..graphs.terms import Terms
from ..pointwise.termwise import confinement, fixed_sum, score_range
from ..script import lines, listed, real, vector
from ..steps import Proof
from .convexity import Sagging, sagging
from .syntax import GroupLinker, TieLinker, syntax

MOST_CLASSES = 100_000  # Coq's naturals are unary

Shares = Sequence[tuple[mpq, int]]  # the weight and the number of some points of a ceiling


class Grouping:
    """`identity` is as for a Linker. The lemmas name the scores of the groups s."""

    def __init__(
        self,
        proof: Proof,
        counts: Sequence[int],
        identity: Callable[[Linker, Node], Linked | None] = lambda *_: None,
    ) -> None:
        self.proof = proof
        self.script = proof.script
        self.problem = proof.problem
        self.counts = counts
        self.classes = sum(counts)
        self.size = len(counts)
        if self.classes > MOST_CLASSES:
            raise Unexportable(f"over {MOST_CLASSES} classes are too many for Coq")
        self.nodes = Nodes(self.script, "s")
        self.whole = Terms(self.nodes, Ranges([REALS] * self.size))
        self._linker = GroupLinker(self.whole, self.classes, self.size, identity)
        self._linker.counts = counts
        self.formula = self.script.define("formula", f"(K : nat) := {syntax(self.problem.loss)}")
        self.listed = f"({listed(map(str, counts))}%positive)"
        self.given = f"({self.formula} {self.classes}) {self.listed}"
        self.range = score_range(self.problem, proof.is_open).predicate
        self.total = fixed_sum(self.problem)
        self.confinement = confinement(self.script, self.problem, proof.is_open)
        proved = self.script.lemma(
            "written",
            f"K : written K ({self.formula} K)",
            f"intros s y. now {self.script.unfolding}.",
        )
        self.written = f"({proved} {self.classes}%nat)"

    def loss(self, group: int) -> Linked:
        return self._linker.loss(self.problem.loss, group)

    def risk(self, p: Point, level: mpq | None = None) -> tuple[Node, str]:
        """Its node, and the lemma that it is `pooled_risk`: at any scores, or at a tie of all."""
        linker = self._linker
        at = "s"
        parts = []
        equations = []
        if level is not None:
            linker = TieLinker(self.whole, self.classes, self.size)
            at = vector([level] * self.size)
            linker.counts = self.counts
            linker.level = level
        for g in (g for g in range(self.size) if p[g]):
            linked = linker.loss(self.problem.loss, g)
            equation = f"pooled_loss {self.given} {at} {g} = {self.nodes.text(linked.node)}"
            proof = [*lines(linked.facts), f"written_out. exact {linked.proof}."]
            equations.append(self.script.lemma("graph", f"(s : nat -> R) : {equation}", proof))
            parts.append((self.counts[g] * p[g], linked.node))
        node = linear(parts)
        cited = " ".join(f"({x} s)" for x in equations)
        claim = f"(s : nat -> R) : {self.pooled_risk(p, at)} = {self.nodes.text(node)}"
        return node, self.script.lemma("graph", claim, f"generalize {cited}. by_groups. lra.")

    def pooled_risk(self, p: Point, scores: str) -> str:
        return f"pooled_risk {self.given} {vector(p)} {scores}"

    def confined(self, scores: str) -> str:
        over = f"{self.size} (over_groups {self.listed})"
        return f"confined {over} {self.range} {self.total} {scores}"

    def at(self, scores: Sequence[mpq]) -> tuple[Terms, list[str]]:
        """The terms at these scores, and lines that give their values."""
        name = self.script.define("witness", f":= {vector(scores)[1:-1]}")
        values = [f"assert ({name} {g}%nat = {x}) by reflexivity." for g, x in enumerate(scores)]
        return Terms(Nodes(self.script, name), Ranges(list(map(point, scores)))), values

    @cached_property
    def sagging(self) -> Sagging:
        return sagging(self.script, self.problem, self.classes)

    def pooled(self, p: Point) -> list[str]:
        """Lines that give pooled scores z, with Z: z is confined, and Better: s is no better."""
        chart, lemma = self.sagging
        total, side = (self.total, "now right") if chart == "plain" else ("None", "now left")
        kept = "S" if chart == "plain" else "(conj (proj1 S) I)"
        given = f"{self.range} {total} {vector(p)} s {self.written} T chart_{chart} {lemma}"
        return [
            f"apply {self.confinement} in S.",
            f"destruct (pooling {given} ltac:(clear; intros a b t; lra) ltac:({side}) P {kept})"
            " as (z & Z & Better).",
        ]

    def ceiling(
        self, p: Point, pair: tuple[int, int], eps: mpq, value: mpq, near: Sequence[str]
    ) -> str:
        """The lemma delta_max K eps <= value. `pair` has the better and the predicted group.

        The lines find the scores for a slack. T says that G is a grouping, and P that p is a
        distribution.
        """
        size = self.classes
        allowed = self.proof.admissible(self.classes)
        given = f"{self.range} {self.total} {vector(p)} {pair[0]} {pair[1]} _ _ {self.written} T"
        weights = f"confined {self.size} (over_groups {self.listed}) (Rle 0) (Some 1) {vector(p)}"
        proof = [
            f"destruct (some_grouping {size} {self.listed}) as [G T]; [now vm_compute|].",
            f"assert (P : {weights}) by (by_groups; lra).",
            f"apply (grouped_ceiling {given} {allowed} (fun s => proj2 ({self.confinement} _ s)));",
            "  [cbv [length]; lia | split; [exact P | by_groups; lra] | intros slack Slack].",
            *near,
        ]
        claim = f": Rbar_le (delta_max {size} {real(eps)}) {real(value)}"
        return self.script.lemma("ceiling", claim, proof)

    def as_mixture(self, p: Point, parts: Sequence[tuple[mpq, Point]]) -> str:
        """A line that ends the proof, by the risks of s at the parts of p."""

        def risk(x: Point) -> str:
            return f"risk {self.classes} s (fun k => {vector(x)} (G k))"

        names = "".join(
            f"generalize ({risk(x)}); intro. " for x in dict.fromkeys([p, *(x for _, x in parts)])
        )
        if len(parts) < 2:
            return f"{names}clear. by_groups. lra."
        (a, first), (b, second) = parts
        mixed = f"{risk(p)} = {real(a)} * {risk(first)} + {real(b)} * {risk(second)}"
        listed = f"do {self.size} (destruct g as [|g]; [cbv [vector nth]; lra|])"
        each = (
            f"intros k _; generalize (G k); intros g; {listed}; destruct g; cbv [vector nth]; lra"
        )
        return (
            f"assert (M : {mixed}) by (unfold risk; rewrite <- sum_linear; apply sum_ext; {each}). "
            f"revert M. {names}clear. by_groups. lra."
        )

    def with_scores(self, name: str) -> str:
        """A line that takes these scores, and leaves a goal about any s, of which S holds."""
        plainly = f"unfold {name}; by_groups; lra"
        return f"exists {name}. split; [{plainly}|]. split; [{plainly}|]. intros s S."


class Near(NamedTuple):
    """Lines for `Grouping.ceiling`, which find wrong scores of this excess risk at p."""

    groups: Grouping
    p: Point
    excess: mpq
    lines: list[str]
