"""The slope rule for a `curve`, which is a sum of terms that see the scores through one form.

The terms stay as they are in the graph that they came from. Their bound is found again by
bisection, and near a smooth minimum by the Interval library.
"""

from collections.abc import Sequence

from gmpy2 import mpq

from ..._trusted.calculus.atoms.curve import Composed
from ..._trusted.calculus.rules.curves import in_curves
from ..._trusted.expansion.algebra import Algebra
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, linear, subtract, walk
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.intervals.ends import ONE, ZERO, End, finite, is_finite
from ..._trusted.intervals.interval import Interval, point
from ..errors import Shortfall, Unexportable
from ..script import Fact, lines, real
from .chords import Chords, Tangents
from .terms import NOTHING, Known, Terms, total
from .unary import rounded

_MOST_PIECES = 300
_SMOOTH = ("exp", "log", "xlogx", "softplus", "sigmoid", "logsumexp", "power", "product")


def gathered(losses: Sequence[Node], curved: Sequence[Node], algebra: Algebra) -> dict[Node, Node]:
    """For each curve, the terms of the losses that it stands for."""
    found: dict[Node, Node] = {}
    for loss, result in zip(losses, curved, strict=True):
        curves = {x.args[0]: x for _, x in result.parts[1] if isinstance(x.atom, Composed)}
        groups: dict[Node, list[tuple[mpq, Node]]] = {}
        for weight, term in loss.parts[1]:
            (alone,) = in_curves([term], algebra)
            if isinstance(alone.atom, Composed):
                groups.setdefault(curves[alone.args[0]], []).append((weight, term))
        for curve, terms in groups.items():
            if found.setdefault(curve, linear(terms)) is not linear(terms):
                raise Unexportable("the rule curves has no Coq proof for this graph")
    return found


class _Along(Ranges):
    """Encloses the affine nodes that are a constant plus a multiple of the form."""

    def __init__(self, form: Node, values: Interval) -> None:
        super().__init__([])
        self.form = form
        self.within = values

    def as_multiple(self, node: Node) -> tuple[mpq, mpq]:
        offset, terms = node.parts
        weight, first = self.form.parts[1][0]
        return offset, next((w / weight for w, x in terms if x is first), ZERO)

    def enclose(self, node: Node) -> Interval:
        if not node.is_affine:
            return super().enclose(node)
        offset, multiple = self.as_multiple(node)
        return self.within * multiple + offset


class Bisection:
    """Proves least <= node, piece by piece. The node is least where the form is `near`, if given.

    Without room between the two, the Interval library would fail.
    """

    def __init__(
        self,
        terms: Terms,
        form: Node,
        node: Node,
        least: mpq,
        near: mpq | None = None,
        has_room: bool = True,
    ) -> None:
        self.near = near
        self.has_room = has_room
        self.terms = terms
        self.form = form
        self.node = node
        self.least = least
        self.nodes = terms.nodes
        self.text = terms.text
        self.parts = [x for x in reversed(walk([node])) if not (x.is_linear or x.is_variable)]
        self.pieces = 0

    def _corners(self, box: _Along) -> list[mpq]:
        """The values of the form at which an affine argument, or a gap between two, is 0."""
        gaps = [x.args[0] for x in self.parts if x.atom.name in ("power", "step")]
        maxima = (x.args for x in self.parts if x.atom.name == "max")
        gaps += [subtract(u, v) for args in maxima for u in args for v in args]
        lines = (box.as_multiple(gap) for gap in gaps if gap.is_affine)
        return sorted({-offset / slope for offset, slope in lines if slope})

    def _plainly(self, node: Node, terms: Terms) -> tuple[str, Sequence[Fact]] | None:
        """A tactic that writes the node with the functions that Interval knows, if it is smooth."""
        u = node.args[0]
        unfold = self.nodes.unfold(node)
        for top in node.args if node.atom.name == "max" else ():
            leads = [terms.least(subtract(top, v)) for v in node.args]
            if all(lead.value >= 0 for lead in leads):
                shown = f"{unfold}; apply Rle_antisym; [maxima | each_argument]; lra"
                tactic = f"try replace {self.text(node)} with {self.text(top)} by ({shown})"
                return tactic, total(leads).facts
        if node.atom.name not in _SMOOTH:
            return None
        if isinstance(node.atom, Power) and node.atom.is_whole and node.atom.p > 0:
            lemma = f"whole_power {node.atom.p - 1} {real(node.atom.left)} {node.atom.p}"
            return f"{unfold}; rewrite <- ?({lemma}) by (numbers; lra)", ()
        at = self.text(u)
        low, high = (terms.weighted(side, u) for side in (ONE, -ONE))
        if isinstance(node.atom, Power) and low.value > 0:
            return f"{unfold}; rewrite ?(signed_pos _ _ {at}) by lra", low.facts
        if isinstance(node.atom, Power) and high.value > 0:
            mirror = f"?(signed_left _ _ {at}), ?(power_pos (- {at}))"
            return f"{unfold}; rewrite {mirror} by lra", high.facts
        is_guarded = node.atom.name in ("log", "xlogx", "power")
        return None if is_guarded and not low.value > 0 else (unfold, ())

    def _by_interval(self, box: _Along, terms: Terms) -> list[str] | None:
        steps = [step for x in self.parts if (step := self._plainly(x, terms))]
        if len(steps) < len(self.parts) or not (
            box.within.is_bounded and box[self.node].is_bounded
        ):
            return None
        form = self.text(self.form)
        ends = box.within
        in_t = []
        for u in dict.fromkeys(
            u for x in self.parts for u in x.args if u.is_affine and u.variables
        ):
            offset, multiple = box.as_multiple(u)
            if u.is_linear:
                in_t.append(
                    f"try replace {self.text(u)} with ({offset} + {real(multiple)} * t) by lra."
                )
        offset, parts = self.node.parts
        straight = box.as_multiple(linear((w, x) for w, x in parts if x.is_variable))[1]
        bent = self.text(linear([(w, x) for w, x in parts if not x.is_variable], offset))
        return [
            f"assert (exists t, t = {form} /\\ {ends.lo} <= t <= {ends.hi}) as (t & E & Piece)"
            f" by (exists {form}; lra).",
            f"enough ({self.least} <= {bent} + {real(straight)} * t) by lra.",
            *lines(fact for _, facts in steps for fact in facts),
            *(f"{tactic}." for tactic, _ in steps),
            "clear - E Piece.",
            *in_t,
            f"rewrite <- ?E. clear E. bisect t {self.terms.script.bits + 30}%positive.",
        ]

    def on(self, lo: End, hi: End) -> list[str]:
        self.pieces += 1
        if self.pieces > _MOST_PIECES:
            raise Shortfall("the rule curves has no Coq proof for this bound")
        box = _Along(self.form, Interval(lo, hi))
        whole = self.terms.whole or self.terms
        terms = Chords(self.nodes, box, whole=whole)
        known = terms.tight(self.node)
        if known.value < self.least and self.near is not None:
            at = _Along(self.form, point(finite(min(max(self.near, lo), hi))))
            known = Tangents(self.nodes, box, whole, at).tight(self.node)
        if known.value >= self.least:
            return [*lines(known.facts), "lra."]
        if self.has_room and (steps := self._by_interval(box, terms)) is not None:
            return steps
        cut = next((x for x in self._corners(box) if lo < x < hi), _inside(lo, hi))
        start = f"destruct (Rlt_le_dec {self.text(self.form)} {real(cut)})."
        return [start, "{", *self.on(lo, cut), "}", "{", *self.on(cut, hi), "}"]


def _inside(lo: End, hi: End) -> mpq:
    if is_finite(lo) and is_finite(hi):
        return (lo + hi) / 2
    if is_finite(lo):
        return lo + max(abs(lo), ONE)
    return hi - max(abs(hi), ONE) if is_finite(hi) else ZERO


def bound(terms: Terms, form: Node, group: Node, weight: mpq, slope: mpq, reached: End) -> Known:
    """Of weight * group - slope * form. `reached` is the checker's bound."""
    node = linear([(weight, group), (-slope, form)])
    plain = terms.least(node)
    if not is_finite(reached) or plain.value >= reached:
        return plain if is_finite(plain.value) else NOTHING
    unit = mpq(1, 2**terms.script.bits)
    least = rounded(reached, unit) - unit
    values = terms.box[form]
    steps = Bisection(terms, form, node, least).on(values.lo, values.hi)
    return Known(least, (terms.script.long_fact(f"{least} <= {terms.text(node)}", steps),))
