"""That a formula in t is positive, by enclosures. This needs no algebra, but cannot touch 0."""

from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula
from ..._trusted.intervals.ends import INF, ONE, finite, is_finite
from ..._trusted.intervals.interval import Interval
from ..errors import Unexportable
from ..expansion.linking import Linker
from ..graphs.chords import Chords
from ..graphs.nodes import Nodes
from ..script import lines, real
from . import shapes
from .context import Context
from .shapes import Span

_DEPTH = 7
_SAMPLES = 64


def _terms(nodes: Nodes, span: Span) -> Chords:
    return Chords(nodes, Ranges([Interval(span.lo, span.hi), Interval(ONE, INF)]), is_open=True)


def _by_halves(nodes: Nodes, node: Node, span: Span, depth: int) -> list[str]:
    terms = _terms(nodes, span)
    facts = terms.positive(node)
    if facts is None and (known := terms.tight(node)).value > 0:
        facts = known.facts
    if facts is not None:
        return [*lines(facts), "lra."]
    if depth > _DEPTH:
        raise Unexportable("a sign was not found")
    # The pieces are open, so they overlap.
    start = span.middle - finite(span.hi - span.lo) / 16
    below = _by_halves(nodes, node, Span(span.lo, span.middle), depth + 1)
    above = _by_halves(nodes, node, Span(start, span.hi), depth + 1)
    cut = f"destruct (Rlt_le_dec (x 0%nat) {real(span.middle)})."
    return [cut, "{", *below, "}", "{", *above, "}"]


def positive(context: Context, formula: Formula, span: Span) -> str | None:
    """A proof term in t and T."""
    if not (is_finite(span.lo) and is_finite(span.hi)) or tree.mentions(formula, "parameter"):
        return None
    samples = (span.lo + (span.hi - span.lo) * mpq(i, _SAMPLES) for i in range(1, _SAMPLES))
    if not all(shapes.value(formula, float(finite(t))) > 0 for t in samples):
        return None
    nodes = Nodes(context.script, "x")
    with suppress(Unexportable):
        linked = Linker(_terms(nodes, span), None, 1).formula(formula, {})
        shown = f"refine (eq_ind_r (fun t => 0 < t) _ {linked.proof})."
        proof = ["intros T N.", *lines(linked.facts), shown, "clear - T N."]
        proof += _by_halves(nodes, linked.node, span, 0)
        premise = f"{span.lo} < x 0%nat < {span.hi} -> 1 < x 1%nat"
        lemma = context.script.lemma(
            "sign", f"(x : nat -> R) : {premise} -> 0 < {linked.source}", proof
        )
        return f"({lemma} (at_count {context.size} t) T (count_above _ {context.two}))"
    return None
