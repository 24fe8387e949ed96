"""That delta_max >= delta_binary for a sum over pairs: the rules `pairwise` and `reciprocal`."""

from gmpy2 import mpq

from ..._trusted.expansion.substitution import map_operands
from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import linear, variable
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.intervals.ends import INF, ONE, ZERO
from ..._trusted.intervals.interval import REALS
from ..calculus.shapes import times
from ..calculus.univariate import Calculus
from ..errors import Unexportable
from ..expansion.identities import standard
from ..expansion.linking import Linker
from ..graphs.nodes import Nodes
from ..graphs.terms import Terms
from ..script import lines, real
from ..steps import Proof
from ..theorems.choice import monomial
from ..theorems.harmonic import parted_parabola

_NO_PROOF = "only sums of exp or softplus of s[k] - s[y] over k != y have a Coq proof as pairs"


def _numbered(formula: Formula, k: str) -> Formula:
    """With s[y] as score 0 and s[k] as score 1."""
    if formula in (("s", "y"), ("s", k)):
        return "s", int(formula == ("s", k))
    if tree.indices(formula) or formula == "K":
        raise Unexportable(_NO_PROOF)
    return map_operands(formula, lambda x: _numbered(x, k))


def bounded(proof: Proof, bound: Formula) -> str:
    """The lemma that delta_binary, or a multiple of eps^2, is under delta_max on (0, 1]."""
    problem = proof.problem
    script = proof.script
    op, *rest = unpacked(proof.problem.loss)
    if problem.parameters:
        raise Unexportable(_NO_PROOF)
    if op != "sum" or rest[1] != "y" or not (problem.scores.ignores_shifts and problem.is_zero_one):
        raise Unexportable(_NO_PROOF)
    terms = Terms(Nodes(script, "x"), Ranges([REALS] * 2))
    linked = Linker(terms, None, 2, standard).formula(_numbered(rest[2], rest[0]), {})
    offset, parts = linked.node.parts
    if len(parts) != 1 or parts[0][1].atom.name not in ("exp", "softplus"):
        raise Unexportable(_NO_PROOF)
    ((weight, node),) = parts
    first = variable(0)
    second = variable(1)
    rate = next((w for w, x in node.args[0].parts[1] if x is second), ZERO)
    if min(weight, rate) <= 0 or node.args[0] is not linear([(rate, second), (-rate, first)]):
        raise Unexportable(_NO_PROOF)
    name = node.atom.name
    gap = f"{real(rate)} * (x 1%nat - x 0%nat)"
    phi = f"(fun t => {real(weight)} * {name} ({real(rate)} * t))"
    term = script.lemma(
        "pair",
        f"(x : nat -> R) : {linked.source} = {real(offset)} + {phi} (x 1%nat - x 0%nat)",
        [
            *lines(linked.facts),
            f"refine (eq_trans {linked.proof} _). {terms.nodes.unfold(node)}. cbv beta.",
            f"replace ({gap}) with {terms.text(node.args[0])} by lra. lra.",
        ],
    )
    pairs = script.lemma(
        "pairs",
        f"K : of_pairs K {phi} ((INR K - 1) * {real(offset)} - {phi} 0)",
        f"intros s y Y. {script.unfolding}. exact (pairs_of_others K _ {phi} _ s y Y "
        f"(fun k => {term} (vector [s y; s k]))).",
    )
    context = proof.theorems.context
    total = real(problem.scores.total or mpq(0))
    size = problem.classes
    own = proof.theorems.admissible(size) if size == "all" else proof.admissible(size)
    allowed = f"{own} {proof.admissible(2)}"
    two = f"({pairs} 2%nat)"
    balanced = f"(balanced_scaled {real(weight)} {real(rate)} balanced_{name} ltac:(lra))"
    free = script.lemma(
        "shifted",
        ": forall p n, (0 < n)%nat -> exists s, scores n s /\\ forall i j, s i - s j = p i - p j",
        f"intros p n N. destruct (shifted_to_sum {total} p n N) as (s & S & Gaps). "
        "exists s. now unfold scores.",
    )
    gains = f"(pairs_gain {balanced} ({pairs} _) {two} {allowed} {free})"
    if bound == ("delta_binary", "eps"):
        tactic = f"exact (gains_binary eps {context.two} {allowed} {gains} E)."
        return proof.theorems.lower(bound, tactic)
    parting = f"(pairs_parting {balanced} {two} {proof.admissible(2)} {free} {gains})"
    margin = times(weight, (name, times(rate, "t")))
    calculus = Calculus(context)

    def parabola(c: Formula) -> str:
        return parted_parabola(calculus, margin, c, parting, ONE, INF)

    return proof.theorems.lower(bound, monomial(calculus, bound, own, {2: parabola}))
