"""That sorting any real scores raises no loss, so that a move may leave the decreasing ones."""

from collections.abc import Callable

from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import Node, linear, subtract, variable
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.intervals.ends import ZERO
from ..._trusted.intervals.interval import REALS
from ..._trusted.rewrites.standard import replace
from ..errors import Unexportable
from ..expansion.identities import standard
from ..expansion.linking import Linked, Linker, require_same
from ..graphs.terms import Terms
from ..pointwise.views import View
from ..script import Fact, lines

_NO_PROOF = "that sorting the scores raises no loss has no Coq proof"
_RISES = {"softplus": "softplus_rise", "exp": "exp_le"}


class _Relabelled(Linker):
    """The formula sees score swapped[i] as score i."""

    swapped: dict[int, int]

    def score(self, i: int) -> Linked:
        return self.leaf(variable(self.swapped.get(i, i)))


class Sorting:
    def __init__(self, view: View) -> None:
        if tree.mentions(view.problem.loss, "q"):
            raise Unexportable(_NO_PROOF)
        self.view = view
        self.script = view.script
        self.text = view.nodes.text

    def _losses(self, swapped: dict[int, int], identities: Callable) -> list[Linked]:
        view = self.view
        terms = Terms(view.nodes, Ranges([REALS] * view.dim))
        linker = _Relabelled(terms, view.classes, view.dim, identities)
        linker.swapped = swapped
        return [linker.formula(view.problem.loss, {"y": y}) for y in range(view.classes)]

    def equations(self) -> list[str]:
        """As those of the view, but for all real scores."""
        linked = self._losses({}, self.view.identities)
        require_same(linked, self.view.losses)
        return [
            self.script.lemma(
                "graph",
                f"s : loss {self.view.classes} s {y} = {self.text(x.node)}",
                [*lines(x.facts), f"exact {x.proof}."],
            )
            for y, x in enumerate(linked)
        ]

    def _gains(self, gain: Node, k: int) -> list[Fact]:
        """That what a swap gains is at least 0. Each term is compared with its mirror image."""
        low, high = variable(k), variable(k + 1)
        facts = []
        left = gain
        for weight, x in gain.parts[1]:
            if x.is_variable:
                continue
            mirror = replace(x, {low: high, high: low})
            if not (x.atom.name in _RISES and x.args[0].is_affine):
                raise Unexportable(_NO_PROOF)
            lead = subtract(x.args[0], mirror.args[0])
            if any(w > 0 for w, v in lead.parts[1] if v is high):
                steep = min(weight, ZERO) if x.atom.name == "softplus" else ZERO
                left = linear([(1, left), (-weight, x), (weight, mirror), (steep, lead)])
                given = f"{self.text(mirror.args[0])} {self.text(x.args[0])} ltac:(lra)"
                facts.append(self.script.cited(f"{_RISES[x.atom.name]} {given}"))
                if weight < 0 and not steep:
                    raise Unexportable(_NO_PROOF)
        slope = next((w for w, v in left.parts[1] if v is high), ZERO)
        if slope < 0 or left is not linear([(slope, high), (-slope, low)]):
            raise Unexportable(_NO_PROOF)
        return facts

    def lemma(self) -> str:
        """For any scores there are decreasing ones whose losses are no larger."""
        size = self.view.classes
        span = range(self.view.dim - 1)
        plain = self._losses({}, standard)
        proof = ["apply sorting_lowers. spell. parts."]
        for k in span:
            proof.append("{ intros s O. parts.")
            for old, new in zip(plain, self._losses({k: k + 1, k + 1: k}, standard), strict=True):
                facts = [*old.facts, *new.facts, *self._gains(subtract(old.node, new.node), k)]
                to_old = f"(Rle_trans _ _ _ _ (Req_le_sym _ _ {old.proof}))"
                sides = f"(Rle_trans _ _ _ (Req_le _ _ {new.proof}) {to_old})"
                unfold = self.view.nodes.unfold(old.node, new.node)
                proof += ["{", *lines(facts), f"refine {sides}. {unfold}. lra. }}"]
            proof.append("}")
        claim = f": forall s, exists z, scores {size} z /\\ lowers {size} z s"
        return self.script.lemma("sorting", claim, proof)
