"""That a respelled loss is the stated one, at a few classes: both have one normal form."""

from gmpy2 import mpq

from ..._trusted.formulas.graph import Node, linear
from ..._trusted.formulas.tree import Formula
from ..errors import Unexportable
from ..graphs.terms import Terms
from ..script import Fact, listed
from .identities import standard
from .linking import Linked, Linker


def _centred(b: Linker, node: Node) -> Linked | None:
    """The standard form, with the mean of its arguments taken out of each logsumexp."""
    if node.atom.name != "logsumexp":
        return standard(b, node)
    mean = b.leaf(linear((mpq(1, len(node.args)), u) for u in node.args))
    if mean.node.rational == 0:
        return None
    gaps = b.logsumexp(*(b.sum(b.leaf(u), b.scaled(-1, mean)) for u in node.args))
    first, *rest = map(b.nodes.text, node.args)
    tactic = f"exact (logsumexp_from {mean.source} {first} {listed(rest)})"
    return b.through(b.nodes.text(node), b.sum(mean, gaps), tactic)


def normal_linker(terms: Terms, classes: int, dim: int) -> Linker:
    return Linker(terms, classes, dim, _centred)


def same_loss(linker: Linker, stated: Formula, respelled: Formula, y: int) -> Fact:
    """That the two are equal for class y. The linker is a normal one."""
    old, new = (linker.formula(x, {"y": y}) for x in (stated, respelled))
    if old.node is not new.node:
        raise Unexportable("this respelling of the loss has no Coq proof")
    tactic = f"exact (eq_trans {old.proof} (eq_sym {new.proof}))"
    return linker.script.fact(f"{old.source} = {new.source}", tactic, [*old.facts, *new.facts])
