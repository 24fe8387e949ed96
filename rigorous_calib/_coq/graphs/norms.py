"""The slope rule for the atom `norm`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, add, constant, make, scale
from ..script import Fact, listed, real

if TYPE_CHECKING:
    from .terms import Terms


def _powers(p: mpq, entries: Sequence[Node]) -> list[Node]:
    return [make(Power(p, 1), [u]) for u in entries]


def written_out(terms: "Terms", node: Node) -> tuple[Node, Fact]:
    """The norm as a root of a sum of powers."""
    (p,) = node.atom.parameters
    powers = _powers(p, node.args)
    root = make(Power(1 / p, 0), [add(*powers)])
    tactic = f"{terms.nodes.unfold(node, root, *powers)}; same_norm"
    return root, terms.script.fact(f"{terms.text(node)} = {terms.text(root)}", tactic)


def hoelder(terms: "Terms", node: Node, shares: Sequence[mpq]) -> Fact | None:
    """That shares . arguments <= node, if the dual norm of the shares is at most 1."""
    (p,) = node.atom.parameters
    powers = _powers(p / (p - 1), list(map(constant, shares)))
    size = terms.least(scale(-1, add(*powers)))
    if not size.value >= -1:
        return None
    pairs = [(real(a), terms.text(u)) for a, u in zip(shares, node.args, strict=True)]
    product = "".join(f"({a} * {u} + " for a, u in pairs) + "0" + ")" * len(pairs)
    given = f"{real(p)} {real(p / (p - 1))} {real(1 / p)} {listed(f'({a}, {u})' for a, u in pairs)}"
    small = "".join(f"({terms.text(x)} + " for x in powers) + "0" + ")" * len(pairs)
    tactic = f"refine (hoelder {given} _ (_ : {small} <= 1)); lra"
    return terms.script.fact(f"{product} <= {terms.text(node)}", tactic, size.facts)
