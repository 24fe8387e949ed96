"""That a node is positive, where its enclosure only touches 0."""

from typing import TYPE_CHECKING

from gmpy2 import mpq

from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, linear, scale
from ..._trusted.intervals.ends import ONE, finite
from ..script import Fact
from . import norms

if TYPE_CHECKING:
    from .terms import Terms

Facts = tuple[Fact, ...] | None
# Lemmas that keep an atom strictly inside its range, whatever its argument is.
_RANGES = {"exp": "exp_pos", "softplus": "softplus_range", "sigmoid": "sigmoid_range"}


def strictly_positive(terms: "Terms", node: Node) -> Facts:
    """It is enough that one term never reaches the end of its enclosure."""
    known = terms.least(node)
    if known.value != 0:
        return None
    if node.is_affine:
        weights = [w for w, _ in node.parts[1]]
        is_fixed = terms.range(node).is_exact
        return () if terms.is_open and weights and not is_fixed else None
    for weight, x in node.parts[1]:
        side = ONE if weight > 0 else -ONE
        end = side * finite(terms.weighted(side, x).value)
        if (facts := _clear_of(terms, x, side, end)) is not None:
            return *known.facts, *facts
    return None


def _above(terms: "Terms", *gaps: tuple[mpq | int, Node, mpq | int]) -> Facts:
    """That side * (node - level) > 0 for each (side, node, level)."""
    found = [terms.positive(linear([(side, x)], -side * level)) for side, x, level in gaps]
    return None if None in found else tuple(fact for facts in found for fact in facts or ())


def _clear_of(terms: "Terms", node: Node, side: mpq, end: mpq) -> Facts:
    """That the node is above the end (side 1), or below it (side -1)."""
    if node.is_variable:
        return () if terms.is_open else None
    name = node.atom.name
    u = node.args[0]
    if name in ("max", "logsumexp") and side > 0:
        for x in node.args:
            low = terms.least(x)
            is_enough = name == "logsumexp" and low.value >= end
            if (facts := low.facts if is_enough else _above(terms, (1, x, end))) is not None:
                return *facts, terms.over_arguments(node)
    if name == "norm" and (side, end) == (1, 0):
        root, same = norms.written_out(terms, node)
        return None if (facts := terms.positive(root)) is None else (*facts, same)
    at = terms.text(u)
    tactic = ""
    needs: Facts = None
    if (
        name in _RANGES
        and (end == 0 or (name == "sigmoid" and end == 1))
        and side * (1 - 2 * end) > 0
    ):
        needs = ()
        tactic = f"apply {_RANGES[name]}"
    elif name == "exp" and end == 1:
        needs = _above(terms, (side, u, 0))
        tactic = f"apply (exp_signs {at}); lra"
    elif name == "log" and end == 0:
        needs = _above(terms, (1, u, 0), (side, u, 1))
        tactic = f"apply (ln_signs {at}); lra"
    elif isinstance(node.atom, Power) and (side, end) == (1, 0):
        needs = terms.positive(u)
        tactic = "rewrite signed_pos by lra; apply exp_pos"
    elif isinstance(node.atom, Power) and (side, end) == (-1, 1) and node.atom.p > 0:
        needs = _above(terms, (1, u, 0), (-1, u, 1))
        tactic = "apply power_below_one; lra"
    elif name == "max" and side < 0:
        needs = _above(terms, *((-1, x, end) for x in node.args))
        tactic = "each_argument; lra"
    elif name == "product" and end == 0:
        needs, tactic = _factors(terms, node)
    if needs is None:
        return None
    claim = f"{end} < {terms.text(node)}" if side > 0 else f"{terms.text(node)} < {end}"
    return (terms.script.fact(claim, f"{terms.nodes.unfold(node)}; {tactic}", needs),)


def _factors(terms: "Terms", node: Node) -> tuple[Facts, str]:
    sides = [1 if terms.positive(u) is not None else -1 for u in node.args]
    factors = [terms.text(scale(side, u)) for side, u in zip(sides, node.args, strict=True)]
    tactic = f"assert (0 < {' * '.join(factors)}) by (do {len(sides) - 1} "
    tactic += "(apply Rmult_lt_0_compat; [|lra]); lra); lra"
    return _above(terms, *((side, u, 0) for side, u in zip(sides, node.args, strict=True))), tactic
