"""Lemmas about the risk at one distribution: the rules of docs/rules/boxes.md."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.calculus.rules.curves import _Listing as CurveListing
from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import Node, subtract, variable
from ..._trusted.intervals.ends import INF, ZERO, End, finite, is_finite
from ..._trusted.pointwise.boxes import Box
from ..._trusted.pointwise.model import Model
from ..._trusted.pointwise.slopes import Risk
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..._trusted.rewrites.replay import Replay
from ..._trusted.targets.model import BEYOND, TargetModel
from ..._trusted.targets.regions import Walls
from ..expansion.definedness import defined
from ..expansion.identities import Identities
from ..expansion.linking import Linked, Linker, require_same
from ..expansion.respelling import normal_linker, same_loss
from ..graphs import curves
from ..graphs.nodes import Nodes, canonical
from ..graphs.terms import Known, Terms, total
from ..script import Script, conjunction, lines, real, vector


class Least(NamedTuple):
    """A lemma: for all s in the score set, and that predict the action if one is given,
    value <= risk K s p."""

    value: End
    lemma: str


def in_canonical_order(node: Node, slopes: Sequence[mpq]) -> tuple[Node, list[mpq]]:
    pairs = zip(map(canonical, node.args), slopes or [ZERO] * len(node.args), strict=True)
    return canonical(node), [a for _, a in sorted(pairs, key=lambda pair: pair[0].key)]


class View:
    """A graph of the loss at one class count, with the lemma that it is the loss."""

    def __init__(
        self, script: Script, model: Model, step: Json, is_open: bool, in_scores: "View | None"
    ) -> None:
        self.in_scores = in_scores or self
        self.script = script
        self.model = model
        self.graph = model.graph
        self.problem = model.problem
        self.classes = model.classes
        self.stated = self.problem.as_stated.loss
        self.dim = len(model.box().counts)
        self.on_simplex = self.graph.view == "simplex"
        self._wall = reading.rationals(step["wall"]) if "wall" in step else None
        self.nodes = Nodes(script, f"(q {self.dim} s)" if self.on_simplex else "s")
        if self.on_simplex:
            shift = f"(ln (sum (classes {self.dim}) (fun k => exp (s k))))"
            self.nodes.spare[variable(self.dim)] = shift
        self.whole = Terms(self.nodes, model.box(), is_open or self.on_simplex)
        self.identities = Identities(step)
        self.linker = Linker(self.whole, self.classes, self.dim, self.identities, self.on_simplex)
        self.linker.has_target = not self.problem.is_zero_one
        self.losses = self.graph.sorted_losses[: model.size]
        self.curves: dict[Node, Node] = {}

    def with_curves(self, model: Model, step: Json) -> "View":
        """Its slopes name the nodes of the model's graph, but its lemmas stay about this one."""
        view = copy(self)
        algebra = Replay(CurveListing(step["nodes"]), step["rewrites"])
        view.curves = curves.gathered(self.graph.sorted_losses, model.graph.sorted_losses, algebra)
        view.model = model
        return view

    def _orders(self, predicted: int) -> list[tuple[int, int]]:
        """The pairs (a, b) with s_a <= s_b, if that action is predicted."""
        if not isinstance(self.model, TargetModel):
            return [(k, predicted) for k in range(self.dim)]
        walls = () if self.decoders else self.model.walls(predicted)
        forms = filter(None, map(self.model.box().as_difference, walls))
        return [(a, b) for _, _, a, b in forms]

    def hypotheses(self, predicted: int | None = None) -> list[str]:
        """Lines that spell out S, and P if there is a prediction, for the variables of the view."""
        found = []
        if predicted is not None:
            decoding = self if self.decoders else self.in_scores
            found.append(f"spell_in P. {decoding.as_decoder()} in P.")
        found.append("spell_in S.")
        if self.on_simplex:
            at = f"q {self.dim} s"
            last = self.dim - 1
            found += [
                f"assert (0 < {at} {k}) by exact (q_pos {last} s {k})." for k in range(self.dim)
            ]
            found.append(f"pose proof (q_total {last} s) as T. spell_in T.")
            found += [
                f"assert ({at} {a} <= {at} {b}) by (apply (q_le {last}); lra)."
                for a, b in ([] if predicted is None else self._orders(predicted))
            ]
        return found

    def _equation(self, kind: str, left: str, linked: Linked) -> str:
        claim = f"s : scores {self.classes} s -> {left} = {self.nodes.text(linked.node)}"
        proof = ["intros S.", *self.hypotheses(), *lines(linked.facts), f"exact {linked.proof}."]
        return self.script.lemma(kind, claim, proof)

    @cached_property
    def _stated_linker(self) -> Linker:
        if self.stated == self.problem.loss:
            return self.linker
        return normal_linker(self.in_scores.whole, self.classes, self.dim)

    def _as_stated(self, y: int, linked: Linked) -> Linked:
        """The script may know the loss in the spelling that some first steps have given it."""
        if self.stated == self.problem.loss:
            return linked
        known = self.script.spelling or self.stated
        source = f"(loss {self.classes} s {y})"
        unfold = self.script.unfolding
        if known == self.problem.loss:
            return self.linker.through(source, linked, f"{unfold}; reflexivity")
        same = same_loss(self._stated_linker, known, self.problem.loss, y)
        return self.linker.through(source, linked, f"{unfold}; exact {same.name}", [same])

    def _walled(self, loss: Linked, ratio: mpq, price: mpq) -> Linked:
        """With the penalty that keeps q to what bounded scores reach, which is 0 at those."""
        b = self.linker
        scores = self.problem.scores
        span = range(self.dim)
        q = [b.leaf(variable(k)) for k in span]
        width = real(finite(scores.hi - scores.lo))
        tops = b.maximum(*q), b.scaled(ratio, b.maximum(*(b.scaled(-1, x) for x in q)))
        breach = b.sum(*tops)
        value = self.script.lemma(
            "value", f": exp {width} <= {ratio}", "interval with (i_prec 160)."
        )
        ratios = [
            self.script.cited(f"q_ratio {self.dim - 1} s {i} {j} _ _ {value} ltac:(lra)")
            for i in span
            for j in span
        ]
        walled = b.sum(loss, b.scaled(price, b.maximum(b.number(0), breach)))
        names = " ".join(x.name for x in ratios)
        tactic = f"rewrite (Rmax_left 0 {breach.source}); [|clear - {names}; each_argument]; lra"
        return b.through(loss.source, walled, tactic, ratios)

    @cached_property
    def equations(self) -> list[str]:
        """For each y, the lemma that loss K s y is its node."""
        linked = [self.linker.formula(self.problem.loss, {"y": y}) for y in range(self.classes)]
        linked = [self._walled(x, *self._wall) for x in linked] if self._wall else linked
        require_same(linked, self.losses)
        linked = [self._as_stated(y, x) for y, x in enumerate(linked)]
        return [
            self._equation("graph", f"loss {self.classes} s {y}", x) for y, x in enumerate(linked)
        ]

    @cached_property
    def decoders(self) -> list[str]:
        """Likewise for each action, if the graph holds a decoder."""
        nodes = self.graph.sorted_losses[self.classes :]
        stated = self.problem.to_json()["decoder"] if nodes else []
        linked = [self.linker.formula(tree.from_json(x, "K y"), {}) for x in stated]
        require_same(linked, nodes)
        return [
            self._equation("graph", f"decoder {self.classes} s {a}", x)
            for a, x in enumerate(linked)
        ]

    def as_decoder(self, at: str = "s", proof: str = "S") -> str:
        """A tactic that writes the decoder's formulas as their nodes."""
        equations = ", ".join(f"?({x} {at} {proof})" for x in self.decoders)
        return f"rewrite {equations}" if equations else "unfold decoder"

    def as_graph(self, at: str = "s", proof: str = "S") -> str:
        """A line that writes each loss in the goal as its node."""
        return f"spell. rewrite {', '.join(f'?({x} {at} {proof})' for x in self.equations)}."

    def _boxes(self, box: Box, entries: Iterator[Json], leaf: Callable) -> tuple[End, list[str]]:
        """The least bound in a tree of boxes, and the lines that prove it of a goal."""
        if box.is_empty:
            return INF, ["exfalso. lra."]
        entry = next(entries)
        if "cut" not in entry:
            known = leaf(box, entry)
            return known.value, [*lines(known.facts), "lra."]
        a, b = entry["cut"]
        level = reading.rational(entry["at"])
        first, second = (f"{self.nodes.at} {k}%nat" if k < self.dim else "0" for k in (a, b))
        proof = [f"destruct (Rlt_le_dec ({first} - {second}) {real(level)})."]
        least: End = INF
        for half in _halves(box, a, b, level):
            value, part = self._boxes(half, entries, leaf)
            least = min(least, value)
            proof += ["{", *part, "}"]
        return least, proof

    def _leaf(self, risk: Risk, weights: Sequence[mpq], box: Box, entry: Json) -> Known:
        terms = Terms(self.nodes, box, whole=self.whole)
        split = risk.split(tuple(weights), box, risk.numbers(entry, box))
        parts = [Known(box.difference(a, b).least(weight)) for weight, a, b in split.differences]
        for term in split.terms:
            listed, weight, slopes = term
            if (node := canonical(listed)) in self.curves:
                reached = risk.paid(term, box)
                group = self.curves[node]
                parts.append(curves.bound(terms, node.args[0], group, weight, slopes[0], reached))
            else:
                parts.append(terms.term(node, weight, in_canonical_order(listed, slopes)[1]))
        return total(parts, split.constant)

    def _behind(
        self, model: TargetModel, walls: Walls, p: Point, proof: Json
    ) -> tuple[End, list[str]]:
        """As in targets/model.py. Each wall is a hypothesis."""

        def leaf(box: Box, entry: Json) -> Known:
            multipliers = reading.rationals(entry.get("walls", ["0"] * len(walls)))
            slopes = {key: x for key, x in entry.items() if key not in ("walls", "empty")}
            weights = (ZERO,) * len(p) if "empty" in entry else p
            known = self._leaf(model.lagrangian(walls), (*weights, *multipliers), box, slopes)
            return (
                known._replace(value=INF if known.value > 0 else -INF)
                if "empty" in entry
                else known
            )

        if type(proof) is not dict:
            return self._boxes(model.box(), iter(proof), leaf)
        top = model.graph.nodes[proof["max"]]
        text = self.nodes.text(canonical(top))
        unfold = self.nodes.unfold(canonical(top))
        cases = " \\/ ".join(f"{text} <= {self.nodes.text(canonical(u))}" for u in top.args)
        pattern = "[? | " * (len(top.args) - 1) + "?" + "]" * (len(top.args) - 1)
        steps = [f"assert ({cases}) as {pattern} by ({unfold}; clear; each_argument; lra)."]
        least: End = INF
        for u, case in zip(top.args, proof["cases"], strict=True):
            value, part = self._behind(model, (*walls, subtract(top, u)), p, case)
            least = min(least, value)
            steps += ["{", *part, "}"]
        return least, steps

    def on_boxes(
        self, p: Point, proof: Json, predicted: int | None = None
    ) -> tuple[End, list[str]]:
        """For the 0-1 target: a lower bound on the risk, and lines that prove it of its node."""
        leaf = partial(self._leaf, self.model.risk, p)
        return self._boxes(self.model.box(predicted), iter(proof), leaf)

    def least(self, p: Point, proof: Json, predicted: int | None = None) -> Least:
        if isinstance(self.model, TargetModel):
            value, steps = self._behind(self.model, self.model.walls(predicted), p, proof)
            value = min(value, BEYOND)
        else:
            value, steps = self.on_boxes(p, proof, predicted)
        if not is_finite(value):
            return Least(value, "")
        size = self.classes
        is_wrong = predicted is not None
        premises = f"scores {size} s -> " + f"predicts {size} s {predicted} -> " * is_wrong
        start = [f"intros S{' P' * is_wrong}.", self.as_graph(), *self.hypotheses(predicted)]
        claim = f"s : {premises}{value} <= risk {size} s {vector(p)}"
        return Least(value, self.script.lemma("least", claim, start + steps))

    def defined(self) -> str:
        """The lemma that each loss is defined on the score set."""
        linker = self._stated_linker
        found = [defined(linker, self.stated, {"y": y}) for y in range(self.classes)]
        facts = lines(fact for _, facts in found for fact in facts)
        claim = conjunction(f"defined {self.classes} s {y}" for y in range(self.classes))
        shown = f"parts; [{' | '.join(f'exact {proof}' for proof, _ in found)}]."
        proof = ["intros S.", *self.hypotheses(), *facts, shown]
        return self.script.lemma("defined", f"s : scores {self.classes} s -> {claim}", proof)


def _halves(box: Box, a: int, b: int, level: mpq) -> list[Box]:
    """Both parts of a cut. The checker leaves out those that are empty."""
    found = box.halves(a, b, level)
    empty = copy(box)
    empty.bounds = [[(-INF, 0)]]
    if len(found) == 2:
        return found
    return (
        [*found, empty]
        if found and found[0].bounds[a][b] < (level, 0)
        else [empty, *found, empty][:2]
    )
