"""The slopes of the terms of a loss, and what is known of them on the region of an action."""

from collections.abc import Sequence
from functools import cache

from gmpy2 import mpq

from ..._trusted.formulas.atoms.exp import Exp
from ..._trusted.formulas.graph import Node, linear, scale, subtract
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.reading import Json
from ..._trusted.rewrites.standard import STANDARD
from ..._trusted.targets.moves import Moves, Region, Term
from ..errors import Unexportable
from ..expansion.identities import standard
from ..expansion.linking import Linked, Linker
from ..graphs.nodes import Nodes, canonical
from ..graphs.terms import Known, Terms, total
from ..pointwise.views import View
from ..script import Fact, lines, listed, real


def arguments(nodes: Nodes, term: Term) -> list[str]:
    return [nodes.text(canonical(u)) for u in term.args]


class Slopes:
    """Each fact is about the scores s."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.script = view.script
        self.nodes = view.nodes
        self.moves = Moves(view.model)
        self.node_of = {term: canonical(node) for node, term in self.moves.terms.items()}
        self._numbered = {str(term.number): term for term in self.node_of}
        self._linker = Linker(view.whole, view.classes, view.dim, standard)
        self.slope = cache(self._slope)

    def top(self, term: Term) -> str:
        return f"logsumexp {listed(arguments(self.nodes, term))}"

    def share(self, term: Term, i: int) -> str:
        return f"exp ({arguments(self.nodes, term)[i]} - {self.top(term)})"

    def as_logsumexp(self, term: Term, nodes: Nodes) -> Fact:
        node = self.node_of[term]
        args = arguments(Nodes(self.script, "x"), term)
        is_softplus = len(node.args) == 1
        proof = "apply softplus_as_logsumexp" if is_softplus else "same_logsumexp"
        claim = f"x : {self.nodes.name(node)} x = logsumexp {listed(args)}"
        lemma = self.script.lemma("term", claim, f"{self.nodes.unfold(node)}. {proof}.")
        written = f"{nodes.text(node)} = logsumexp {listed(arguments(nodes, term))}"
        return self.script.fact(written, f"exact ({lemma} {nodes.at})")

    def _cited(self, left: str, linked: Linked, tactic: str = "reflexivity") -> Fact:
        """That left is the node. The tactic shows that it is the source."""
        claim = f"{left} = {self.nodes.text(linked.node)}"
        proof = [*lines(linked.facts), f"refine (eq_trans _ {linked.proof}). {tactic}."]
        lemma = self.script.lemma("slope", f"(s : nat -> R) : {claim}", proof)
        return self.script.fact(claim, f"exact ({lemma} s)")

    def _slope(self, term: Term, i: int) -> Fact:
        """That a slope, as the lemmas write it, is its node in the standard form."""
        b = self._linker
        texts = arguments(self.nodes, term)
        args = [b.leaf(canonical(u)) for u in term.args]
        if term.kind == "logsumexp":
            gaps = b.logsumexp(*(b.sum(v, b.scaled(-1, args[i])) for v in args))
            linked = b.call(Exp(), b.scaled(-1, gaps))
            left = self.share(term, i)
            tactic = f"exact (share_by_gaps {texts[i]} {texts[0]} {listed(texts[1:])})"
        elif term.kind == "exp":
            linked = b.leaf(self.node_of[term])
            left = f"exp {texts[0]}"
            tactic = "reflexivity"
        else:
            inner = args[0] if term.kind == "square" else b.maximum(args[0], b.number(0))
            linked = b.scaled(2, inner)
            left = linked.source
            tactic = "reflexivity"
        if linked.node is not canonical(term.slopes[i]):
            raise Unexportable("a slope of this loss has no Coq proof")
        return self._cited(left, linked, tactic)

    def each(self, term: Term) -> list[Fact]:
        return [self.slope(term, i) for i in range(len(term.slopes))]

    def _ratio(self, region: Region, term: Term, i: int, j: int, ratio: mpq) -> Fact:
        """That share j is at most the ratio times share i."""
        lead = subtract(term.args[j], term.args[i])
        logs = linear(part for part in lead.parts[1] if not part[1].variables)
        rests = [logs, *(subtract(lead, wall) for wall in region.walls)]
        rest = next(x for x in rests if not x.variables and STANDARD.exp(x).rational == ratio)
        value = self._linker.call(Exp(), self._linker.leaf(canonical(rest)))
        tactic = f"apply (exp_step _ _ {self.nodes.text(canonical(rest))}); lra"
        claim = f"{self.share(term, j)} <= {real(ratio)} * {self.share(term, i)}"
        return self.script.fact(claim, tactic, [self._cited(value.source, value)])

    def _order(self, high: Term, i: int, low: Term, j: int) -> Fact:
        """That slope j of the one term is at most slope i of the other, by their levels."""
        above, below = arguments(self.nodes, high), arguments(self.nodes, low)
        if high.kind == "logsumexp":
            sides = (
                f"(proj{k + 1} (shares_of_two {' '.join(x)}))" for k, x in ((i, above), (j, below))
            )
            claim = f"{self.share(low, j)} <= {self.share(high, i)}"
            return self.script.fact(claim, f"rewrite {', '.join(sides)}; apply sigmoid_le; lra")
        if high.kind == "exp":
            return self.script.fact(f"exp {below[0]} <= exp {above[0]}", "apply exp_le; lra")
        if high.kind == "square":
            return self.script.fact(f"{below[0]} <= {above[0]}", "lra")
        claim = f"Rmax {below[0]} 0 <= Rmax {above[0]} 0"
        return self.script.fact(claim, "apply Rle_max_compat_r; lra")

    def facts(self, region: Region, name: str) -> list[Fact]:
        """Those that give a named fact of the region, with its walls and the score set."""
        first, *rest = name.split()
        term = self._numbered.get(first.partition(".")[0])
        if term is None:
            return []
        args = arguments(self.nodes, term)
        if rest[0] == "sum":
            shares = "".join(f"({self.share(term, i)} + " for i in range(len(args)))
            tactic = f"exact (logsumexp_total {args[0]} {listed(args[1:])})"
            return [self.script.fact(f"{shares}0{')' * len(args)} = 1", tactic), *self.each(term)]
        if rest[0] == "line":
            above = self.script.fact(f"{args[0]} <= Rmax {args[0]} 0", "apply Rmax_l")
            return [above, *self.each(term)]
        number, _, index = rest[1].partition(".")
        low = self._numbered[number]
        i = int(first.partition(".")[2])
        j = int(index)
        if low is term:
            scaled = linear([(1, region.facts[name]), (1, term.slopes[j])])
            ratio = scaled.parts[1][0][0] / term.slopes[i].parts[1][0][0] if scaled.args else ONE
            fact = self._ratio(region, term, i, j, ratio)
        else:
            fact = self._order(term, i, low, j)
        return [fact, self.slope(term, i), self.slope(low, j)]


class OnRegion:
    """Upper bounds on nodes, for the scores that predict one action."""

    def __init__(self, slopes: Slopes, action: int) -> None:
        self.slopes = slopes
        self.action = action
        self.region = Region(slopes.moves, action)
        self._fact = cache(self._named)
        self._bound = cache(self._least)
        self.terms = Terms(slopes.nodes, self.region.box, whole=slopes.view.whole)

    def _cited(self, claim: str, facts: Sequence[Fact]) -> Fact:
        """As a lemma, since several moves need it. Ss and Ps say that s is in the region."""
        view = self.slopes.view
        size = self.slopes.view.classes
        statement = f"s : scores {size} s -> predicts {size} s {self.action} -> {claim}"
        proof = ["intros S P.", *view.hypotheses(self.action), *lines(facts), "lra."]
        return view.script.cited(f"{view.script.lemma('region', statement, proof)} s Ss Ps")

    def _named(self, name: str) -> tuple[Fact, ...]:
        facts = self.slopes.facts(self.region, name)
        node = canonical(self.region.facts[name])
        return (self._cited(f"0 <= {self.terms.text(node)}", facts),) if facts else ()

    def _least(self, node: Node) -> Known:
        found = self.terms.least(node)
        claim = f"{found.value} <= {self.terms.text(node)}"
        return Known(found.value, (self._cited(claim, found.facts),)) if found.facts else found

    def most(self, node: Node, weights: Json) -> Known:
        """Its value bounds minus the node from below."""
        used = [(-mpq(w), self.region.facts[name]) for name, w in weights.items()]
        rest = canonical(linear([(-1, node), *used]))
        curved = [(w, x) for w, x in rest.parts[1] if not x.is_variable]
        parts = [self._bound(scale(1 if w > 0 else -1, x)).times(abs(w)) for w, x in curved]
        parts.append(self.terms.least(subtract(rest, linear(curved))))
        return total([*parts, *(Known(ZERO, self._fact(name)) for name in weights)])
