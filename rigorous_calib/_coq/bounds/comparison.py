"""Compares a claimed bound with a line."""

from collections.abc import Sequence

from gmpy2 import mpq

from ..._trusted.formulas.graph import Node, linear, variable
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import ONE, ZERO, finite
from ..._trusted.intervals.interval import Interval
from ..errors import Shortfall
from ..expansion.linking import Linker
from ..graphs.chords import Chords
from ..graphs.nodes import Nodes
from ..graphs.terms import NOTHING, Known, total
from ..script import Script, lines, real
from .binary import Binary
from .floors import Line

_DEEPEST = 100  # cuts of a range of eps, one inside another
_MOST_PIECES = 2000
EPS = variable(0)


class _WithBinary(Chords):
    def __init__(self, nodes: Nodes, box: Ranges, binary: Binary) -> None:
        super().__init__(nodes, box)
        self.binary = binary

    def _binary_line(self, u: Node, weight: mpq) -> tuple[Line, str] | None:
        within = self.range(u)
        if not (within.lo >= 0 and within.hi <= 1):
            return None
        lo, hi = finite(within.lo), finite(within.hi)
        return self.binary.under((lo + hi) / 2) if weight > 0 else self.binary.over(lo, hi)

    def _by_atom(self, node: Node, weight: mpq, slopes: Sequence[mpq]) -> Known:
        if node.atom.name != "delta_binary":
            return super()._by_atom(node, weight, slopes)
        (u,) = node.args
        if (found := self._binary_line(u, weight)) is None:
            return NOTHING
        line, lemma = found
        sides = [line.text(self.text(u)), self.text(node)][:: 1 if weight > 0 else -1]
        tactic = f"refine ({lemma} {self.text(u)} _); lra"
        fact = self.script.fact(" <= ".join(sides), tactic, self.ends(u, ZERO, ONE))
        return total(
            [
                Known(weight * line.offset, (fact,)),
                self.weighted(weight * line.slope - slopes[0], u),
            ]
        )

    def slopes(self, node: Node, weight: mpq) -> list[mpq]:
        found = node.atom.name == "delta_binary" and self._binary_line(node.args[0], weight)
        return [weight * found[0].slope] if found else super().slopes(node, weight)


class Comparison:
    """`name` is that of the bound in Coq."""

    def __init__(
        self, script: Script, bound: Formula, classes: int, binary: Binary, name: str = "bound"
    ) -> None:
        self.name = name
        self.script = script
        self.bound = bound
        self.classes = classes
        self.binary = binary
        self.nodes = Nodes(script, "x")
        self._pieces = 0

    def on_piece(self, line: Line, side: int) -> str | None:
        """The lemma that the bound is under the line (side 1), or over it (side -1)."""
        terms = _WithBinary(self.nodes, Ranges([Interval(line.lo, line.hi)]), self.binary)
        linked = Linker(terms, self.classes, 1).formula(self.bound, {})
        known = terms.tight(
            linear([(side * line.slope, EPS), (-side, linked.node)], side * line.offset)
        )
        if not known.value >= 0:
            return None
        at = f"{self.name} {self.classes} (x 0%nat)"
        equation = [*lines(linked.facts), f"exact {linked.proof}."]
        graph = self.script.lemma("graph", f"x : {at} = {terms.text(linked.node)}", equation)
        sides = [f"{self.name} {self.classes} eps", line.text("eps")][::side]
        proof = [
            "change eps with ((fun _ : nat => eps) 0%nat). "
            "generalize (fun _ : nat => eps). intros x E.",
            f"rewrite {graph}.",
            *lines(known.facts),
            "lra.",
        ]
        claim = f"eps : {line.lo} <= eps <= {line.hi} -> {' <= '.join(sides)}"
        return self.script.lemma("piece", claim, proof)

    def under(
        self, lines: Sequence[Line], lo: mpq, hi: mpq, cuts: Sequence[mpq], depth: int = 0
    ) -> list[str]:
        """Lines of a proof that the bound is at most an excess risk, which is over each line."""
        self._pieces += 1
        if self._pieces > _MOST_PIECES or depth > _DEEPEST:
            raise Shortfall("the rule compare has no Coq proof for this bound")
        for line in lines:
            fits = line.lo <= lo and hi <= line.hi
            if fits and (lemma := self.on_piece(line._replace(lo=lo, hi=hi), 1)):
                return [f"pose proof ({lemma} eps ltac:(lra)). lra."]
        ends = sorted({x for line in lines for x in line[:2] if lo < x < hi})
        inner = ends or [x for x in cuts if lo < x < hi] or [(lo + hi) / 2]
        cut = inner[len(inner) // 2]
        below, above = (self.under(lines, a, b, cuts, depth + 1) for a, b in ((lo, cut), (cut, hi)))
        return [f"destruct (Rle_lt_dec eps {real(cut)}).", "{", *below, "}", "{", *above, "}"]
