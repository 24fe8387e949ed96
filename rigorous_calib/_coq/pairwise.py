"""That delta_max >= delta_binary for a sum over pairs: the rules `pairwise` and `reciprocal`."""

from gmpy2 import mpq

from .._trusted.formulas import tree
from .._trusted.formulas.graph import linear, variable
from .._trusted.formulas.ranges import Ranges
from .._trusted.formulas.tree import Formula, unpacked
from .._trusted.intervals.ends import ZERO
from .._trusted.intervals.interval import REALS
from .errors import Unexportable
from .identities import standard
from .linking import Linker
from .nodes import Nodes
from .script import lines, real
from .steps import Proof
from .terms import Terms

_NO_PROOF = "only sums of exp or softplus of s[k] - s[y] over k != y have a Coq proof as pairs"


def _numbered(formula: Formula, k: str) -> Formula:
    """With s[y] as score 0 and s[k] as score 1."""
    if formula in (("s", "y"), ("s", k)):
        return "s", int(formula == ("s", k))
    if tree.indices(formula) or formula == "K":
        raise Unexportable(_NO_PROOF)
    return tree.map_operands(formula, lambda x: _numbered(x, k))


def over_binary(proof: Proof) -> str:
    """The lemma: for eps in (0, 1], delta_binary eps <= delta_max K eps."""
    problem, script, (op, *rest) = proof.problem, proof.script, unpacked(proof.problem.loss)
    if op != "sum" or rest[1] != "y" or not (problem.scores.ignores_shifts and problem.is_zero_one):
        raise Unexportable(_NO_PROOF)
    terms = Terms(Nodes(script, "x"), Ranges([REALS] * 2))
    linked = Linker(terms, None, 2, standard).formula(_numbered(rest[2], rest[0]), {})
    offset, parts = linked.node.parts
    if len(parts) != 1 or parts[0][1].atom.name not in ("exp", "softplus"):
        raise Unexportable(_NO_PROOF)
    ((weight, node),), first, second = parts, variable(0), variable(1)
    rate = next((w for w, x in node.args[0].parts[1] if x is second), ZERO)
    if min(weight, rate) <= 0 or node.args[0] is not linear([(rate, second), (-rate, first)]):
        raise Unexportable(_NO_PROOF)
    name, gap = node.atom.name, f"{real(rate)} * (x 1%nat - x 0%nat)"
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
    size, total = problem.classes, real(problem.scores.total or mpq(0))
    allowed = f"{proof.admissible(size)} {proof.admissible(2)}"
    balanced = f"(balanced_scaled {real(weight)} {real(rate)} balanced_{name} ltac:(lra))"
    steps = [
        f"intros E. refine (gains_binary eps _ {allowed} _ E); [lia|].",
        f"apply (pairs_gain {balanced} ({pairs} _) ({pairs} _) {allowed}). intros p n N.",
        f"destruct (shifted_to_sum {total} p n N) as (s & S & Gaps). exists s. now unfold scores.",
    ]
    claim = f"eps : 0 < eps <= 1 -> Rbar_le (delta_binary eps) (delta_max {size} eps)"
    return script.lemma("pairwise", claim, steps)
