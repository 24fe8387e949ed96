"""That Condition 7 holds, or fails by the rule `against_condition7`."""

from functools import reduce

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.expansion.substitution import map_operands
from ..._trusted.formulas import tree
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, add, constant, scale
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.intervals.ends import ZERO, finite, is_finite
from ..._trusted.intervals.interval import REALS, Interval, point
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..calculus.derivatives import Derivatives
from ..errors import Shortfall, Unexportable
from ..expansion.linking import Linker
from ..formulas import Printer, may_be_undefined
from ..graphs.nodes import Nodes
from ..graphs.terms import Terms
from ..script import Script, lines, real
from ..theorems.harmonic import condition7
from .parts import Part

_NO_PROOF = "the rule against_condition7 has no Coq proof for a loss of this form"
_EVERYWHERE = "(fun _ => t)"
# The condition is about phi, so the theorem also says what phi has to do with the loss.
_LOSS_OF_PHI = Part(
    "(forall K s y, loss K s y = sum (others K y) (fun k => phi (s k)))", ["reflexivity."]
)


def margin(problem: Problem) -> Formula:
    """phi, for the loss sum(phi(s[k]) for k != y)."""
    op, *rest = unpacked(problem.loss)
    if op != "sum" or rest[1] != "y" or may_be_undefined(problem.loss):
        raise Unexportable(_NO_PROOF)

    def in_t(formula: Formula) -> Formula:
        return "t" if formula == ("s", rest[0]) else map_operands(formula, in_t)

    phi = in_t(rest[2])
    if any(map(tree.indices, tree.subformulas(phi))) or tree.mentions(phi, "K"):
        raise Unexportable(_NO_PROOF)
    return phi


def _no_signs(formula: Formula, need: str) -> str:
    raise Unexportable(_NO_PROOF)


class _Margin:
    def __init__(self, script: Script, phi: Formula) -> None:
        self.script = script
        self.phi = phi
        self.nodes = Nodes(script, "x")
        self.along = Nodes(script, _EVERYWHERE)
        self.whole = Terms(self.nodes, Ranges([REALS]))
        self.node, self.equation = self.graph(phi)

    def graph(self, formula: Formula) -> tuple[Node, str]:
        """The node of a formula in t, and the lemma that they are equal."""
        linked = Linker(self.whole, 2, 1).formula(formula, {})
        claim = f"(x : nat -> R) : {linked.source} = {self.nodes.text(linked.node)}"
        return linked.node, self.script.lemma(
            "graph", claim, [*lines(linked.facts), f"exact {linked.proof}."]
        )

    def on(self, formula: Formula, where: Interval, side: int) -> tuple[mpq, str]:
        """A lower bound on side * the formula at a point or everywhere, and its lemma about t."""
        node, equation = self.graph(formula)
        known = Terms(self.nodes, Ranges([where])).least(scale(side, node))
        if not is_finite(known.value):
            raise Unexportable(_NO_PROOF)
        premise = f"x 0%nat = {where.lo}" if where.is_exact else "True"
        shown = f"{known.value} <= {real(side)} * {self.nodes.text(node)}"
        lemma = self.script.lemma(
            "height",
            f"(x : nat -> R) : {premise} -> {shown}",
            ["intros T.", *lines(known.facts), "lra."],
        )
        text = "phi t" if formula is self.phi else Printer("K").argument(formula)
        claim = f"t : {premise.replace('x 0%nat', 't')} -> {known.value} <= {real(side)} * {text}"
        same = (
            f"replace ({text}) with {self.along.text(node)} "
            f"by exact (eq_sym ({equation} {_EVERYWHERE}))"
        )
        return known.value, self.script.lemma(
            "height", claim, f"{same}. exact ({lemma} {_EVERYWHERE})."
        )

    def _same(self, node: Node, proof: str, tactic: str) -> str:
        claim = f": convex (fun t => {self.along.text(node)})"
        return self.script.lemma(
            "convex", claim, f"apply (convex_same _ {proof}). intro t. cbv beta. {tactic}."
        )

    def convex(self, node: Node) -> str:
        """The lemma that a node is convex, by its form."""
        offset, terms = node.parts
        if node.is_affine:
            claim = f": convex (fun t => {self.along.text(node)})"
            return self.script.lemma("convex", claim, "apply convex_affine. intro. cbv beta. lra.")
        if node.is_linear:
            proof = self.convex(
                add(constant(offset), *(scale(w, x) for w, x in terms if x.is_variable))
            )
            for w, x in terms:
                if w < 0 and not x.is_variable:
                    raise Unexportable(_NO_PROOF)
                if not x.is_variable:
                    proof = f"(convex_plus {real(w)} {proof} {self.convex(x)} ltac:(lra))"
            return self._same(node, proof, "lra")
        args = list(map(self.convex, node.args))
        if node.atom.name == "max":
            return self._same(
                node,
                reduce(lambda rest, x: f"(convex_max {x} {rest})", reversed(args)),
                "reflexivity",
            )
        if node.atom.name in ("exp", "softplus"):
            return self._same(
                node, f"(convex_rising supported_{node.atom.name} {args[0]})", "reflexivity"
            )
        if isinstance(node.atom, Power) and node.atom.p > 1:
            return self._power(node, node.atom, args[0])
        raise Unexportable(_NO_PROOF)

    def _power(self, node: Node, atom: Power, inner: str) -> str:
        (u,) = node.args
        rising = f"(supported_power {real(atom.p)} ltac:(lra))"
        right = f"(convex_rising {rising} {inner})"
        if u.is_affine and atom.left >= 0:
            left = f"(convex_rising {rising} {self.convex(scale(-1, u))})"
            proof = f"(convex_plus {atom.left} {right} {left} ltac:(lra))"
            mirror = "apply (f_equal2 Rplus eq_refl), f_equal, (f_equal2 power); lra"
            return self._same(node, proof, mirror)
        low = self.whole.least(u)
        if not low.value >= 0:
            raise Unexportable(_NO_PROOF)
        sign = self.script.lemma(
            "sign", f"x : 0 <= {self.nodes.text(u)}", [*lines(low.facts), "lra."]
        )
        return self._same(
            node, right, f"symmetry. exact (signed_right _ _ _ ({sign} {_EVERYWHERE}))"
        )


def _parted(phi: _Margin, p: mpq, level: mpq, u: mpq, written: str) -> tuple[Interval, list[str]]:
    """An enclosure of `parted p 0 level written`, and the lines that give it."""
    values = point(ZERO)
    cited = []
    for weight, sign, t in ((1 - p, "+", level + u), (mpq(1), "-", level - u)):
        (lo, low), (hi, high) = (phi.on(phi.phi, point(t), side) for side in (1, -1))
        values += Interval(lo, -hi) * weight
        cited += [
            f"pose proof ({x} ({real(level)} {sign} {written}) ltac:(lra))." for x in (low, high)
        ]
    return values, cited


def _failure(phi: _Margin, step: Json) -> list[str]:
    p, shift, level = (reading.rational(step[key]) for key in ("p", "shift", "level"))
    u, r = reading.rationals(step["bracket"])
    sides = [(u - r, f"({real(u)} - {real(r)})"), (u + r, f"({real(u)} + {real(r)})")]
    places = [(level, u, real(u)), *((level, *x) for x in sides), (level, ZERO, "0")]
    found = [_parted(phi, p, *x) for x in [*places, (ZERO, ZERO, "0"), (ZERO, shift, real(shift))]]
    middle, left, right, tied, origin, moved = (values for values, _ in found)
    least = 2 * finite(middle.lo) - finite(max(left.hi, right.hi))
    if not (middle.hi <= min(left.lo, right.lo) and tied.hi - least < origin.lo - moved.hi):
        raise Shortfall("the Coq proof of the rule against_condition7 misses its inequality")
    convex = f"(convex_parted {real(p)} {real(level)} Convex ltac:(lra))"
    return [
        *(line for _, cited in found for line in cited),
        f"apply (against_condition7 {real(p)} {real(level)} {real(shift)} {real(least)}); "
        "[lra | | unfold parted; lra].",
        f"apply (convex_bracket _ {real(u)} {real(r)} _ {convex}); unfold parted; lra.",
    ]


def _conjecture(phi: _Margin) -> list[Part]:
    """The other hypotheses of Conjecture 5.15, if phi is smooth by its form and has them."""
    try:
        slope = Derivatives("(fun _ => True)", _no_signs).of(phi.phi)
        rise, rises = phi.on(slope.d, point(ZERO), 1)
        least, bounded = phi.on(phi.phi, REALS, 1)
    except Unexportable:
        return []
    if rise <= 0:
        return []
    smooth = f"(proj1 ({slope.proof} t I))"
    at_zero = f"(is_derive_unique phi 0 _ (proj1 ({slope.proof} 0 I)))"
    return [
        Part(
            "(exists least, forall t, least <= phi t)",
            [f"exists {real(least)}. intro t. pose proof ({bounded} t I). lra."],
        ),
        Part("(forall t, ex_derive phi t)", [f"intro t. eexists. exact {smooth}."]),
        Part(
            "0 < Derive phi 0",
            [f"rewrite {at_zero}. refine (over_zero _ _ _ ({rises} 0 eq_refl)). lra."],
        ),
    ]


def proved(script: Script, phi: Formula) -> list[Part]:
    return [_LOSS_OF_PHI, Part("condition7", [f"exact {condition7(script, phi)}."])]


def refuted(script: Script, phi: Formula, step: Json) -> list[Part]:
    function = _Margin(script, phi)
    same = f"(fun t => eq_sym ({function.equation} {_EVERYWHERE}))"
    convex = script.lemma(
        "convex",
        ": convex phi",
        f"exact (convex_same phi {function.convex(function.node)} {same}).",
    )
    return [
        _LOSS_OF_PHI,
        Part("convex phi", [f"exact {convex}."]),
        *_conjecture(function),
        Part("~ condition7", [f"pose proof {convex} as Convex.", *_failure(function, step)]),
    ]
