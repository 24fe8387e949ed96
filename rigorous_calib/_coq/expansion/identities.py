"""The right side of each identity in docs/rules/graphs.md, with the tactic that proves it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..._trusted.expansion.algebra import as_multiple
from ..._trusted.expansion.listing import Listing
from ..._trusted.formulas.atoms.exp import Exp
from ..._trusted.formulas.atoms.log import Log
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.atoms.sigmoid import Sigmoid
from ..._trusted.formulas.atoms.softplus import Softplus
from ..._trusted.formulas.graph import Node, add
from ..._trusted.reading import Json
from ..._trusted.rewrites.atoms.xlogx import XLogX
from ..._trusted.rewrites.identities import as_power
from ..._trusted.rewrites.standard import STANDARD
from ..errors import Unexportable
from ..script import real
from .linking import Linked, Linker


class Right(NamedTuple):
    """The tactic starts with the left side unfolded, and knows that these nodes are positive."""

    side: Linked
    tactic: str
    positive: Sequence[Node] = ()


PROVED: dict[str, Callable[..., Right]] = {}


def _proved(identity: Callable[..., Right]) -> Callable[..., Right]:
    PROVED[identity.__name__] = identity
    return identity


def _log(b: Linker, x: Node) -> Linked:
    return b.call(Log(), b.leaf(x))


def _inner(u: Node) -> Node:
    """The argument of the first term."""
    return u.parts[1][0][1].args[0]


@_proved
def exp_of_logs(b: Linker, node: Node, u: Node) -> Right:
    terms = [(w, x.args[0]) for w, x in u.parts[1]]
    side = b.product(*(b.signed_power(b.leaf(x), w) for w, x in terms))
    tactic = f"rewrite !signed_pos, <- ?exp_plus by lra; apply f_equal; {b.nodes.unfold(u)}; field"
    return Right(side, tactic, [x for _, x in terms])


@_proved
def log_of_multiple(b: Linker, node: Node, u: Node) -> Right:
    weight, x = as_multiple(u)
    return Right(b.sum(b.call(Log(), b.number(weight)), _log(b, x)), "apply ln_mult; lra", [x])


@_proved
def log_of_exp(b: Linker, node: Node, u: Node) -> Right:
    return Right(b.leaf(u.args[0]), "apply ln_exp")


@_proved
def log_of_sigmoid(b: Linker, node: Node, u: Node) -> Right:
    side = b.scaled(-1, b.call(Softplus(), b.scaled(-1, b.leaf(u.args[0]))))
    return Right(side, "apply log_of_sigmoid")


@_proved
def log_of_sigmoid_tail(b: Linker, node: Node, u: Node) -> Right:
    side = b.scaled(-1, b.call(Softplus(), b.leaf(_inner(u))))
    return Right(side, f"apply log_of_sigmoid_tail; {b.nodes.unfold(u)}; field")


@_proved
def log_of_product(b: Linker, node: Node, u: Node) -> Right:
    split = f"do {len(u.args) - 1} rewrite ln_mult by (repeat (lra || apply Rmult_lt_0_compat))"
    return Right(
        b.sum(*(_log(b, x) for x in u.args)), f"{b.nodes.unfold(u)}; {split}; field", u.args
    )


@_proved
def log_of_power(b: Linker, node: Node, u: Node) -> Right:
    side = b.scaled(u.atom.parameters[0], _log(b, u.args[0]))
    return Right(side, f"{b.nodes.unfold(u)}; rewrite signed_pos by lra; apply ln_exp", u.args)


@_proved
def log_of_exponentials(b: Linker, node: Node, u: Node) -> Right:
    offset, terms = u.parts
    entries = [b.sum(b.leaf(x.args[0]), b.call(Log(), b.number(w))) for w, x in terms]
    entries += [b.call(Log(), b.number(offset))] if offset else []
    tactic = f"{b.nodes.unfold(u)}; cbv [logsumexp fold_right]; apply f_equal; "
    return Right(b.logsumexp(*entries), tactic + "rewrite ?exp_plus, ?exp_ln by lra; field")


@_proved
def softplus_of_zero(b: Linker, node: Node, u: Node) -> Right:
    return Right(b.call(Log(), b.number(2)), "apply (f_equal ln); rewrite exp_0; lra")


@_proved
def sigmoid_reflected(b: Linker, node: Node, u: Node) -> Right:
    mirror = b.call(Sigmoid(), b.scaled(-1, b.leaf(u)))
    return Right(b.sum(b.number(1), b.scaled(-1, mirror)), "apply sigmoid_reflected")


@_proved
def power_of_multiple(b: Linker, node: Node, u: Node) -> Right:
    weight, x = as_multiple(u)
    p = node.atom.parameters[0]
    side = b.product(b.signed_power(b.number(weight), p), b.signed_power(b.leaf(x), p))
    return Right(side, "apply power_of_product; clear; lra")


@_proved
def power_of_exp(b: Linker, node: Node, u: Node) -> Right:
    side = b.call(Exp(), b.scaled(node.atom.parameters[0], b.leaf(u.args[0])))
    return Right(side, f"{b.nodes.unfold(u)}; rewrite signed_pos, ln_exp by apply exp_pos; trivial")


@_proved
def power_of_product(b: Linker, node: Node, u: Node) -> Right:
    p = node.atom.parameters[0]
    side = b.product(*(b.signed_power(b.leaf(x), p) for x in u.args))
    tactic = f"{b.nodes.unfold(u)}; rewrite !power_of_product by lra; field"
    return Right(side, tactic, () if p.denominator == 1 else u.args)


@_proved
def power_of_power(b: Linker, node: Node, u: Node) -> Right:
    r, left = u.atom.parameters
    x = b.leaf(u.args[0])
    size = b.maximum(x, b.scaled(-1, x) if left else b.number(0))
    lemma = f"power_of_{'abs' if left else 'hinge'} 0 {real(r)} {size.source} {x.source} eq_refl"
    tactic = f"{b.nodes.unfold(u)}; rewrite <- ({lemma}); apply power_of_power; clear; maxima; lra"
    return Right(b.signed_power(size, r * node.atom.parameters[0]), tactic)


@_proved
def power_of_abs(b: Linker, node: Node, u: Node, x: Node) -> Right:
    side = b.call(Power(node.atom.parameters[0], 1), b.leaf(x), rewrites=False)
    return Right(side, f"apply power_of_abs; {b.nodes.unfold(u)}; clear; same_maximum")


@_proved
def power_of_hinge(b: Linker, node: Node, u: Node) -> Right:
    side = b.call(Power(node.atom.parameters[0], 0), b.leaf(add(*u.args)), rewrites=False)
    return Right(side, f"apply power_of_hinge; {b.nodes.unfold(u)}; clear; same_maximum")


@_proved
def power_reflected(b: Linker, node: Node, u: Node) -> Right:
    p, left = node.atom.parameters
    side = b.scaled(left, b.signed_power(b.scaled(-1, b.leaf(u)), p))
    return Right(side, "apply power_reflected; clear; lra")


@_proved
def reciprocal_as_sigmoid(b: Linker, node: Node, u: Node) -> Right:
    side = b.call(Sigmoid(), b.scaled(-1, b.leaf(_inner(u))))
    return Right(side, f"apply reciprocal_as_sigmoid; {b.nodes.unfold(u)}; field")


@_proved
def root_of_exponentials(b: Linker, node: Node, u: Node) -> Right:
    side = b.call(Exp(), b.scaled(node.atom.parameters[0], _log(b, u)))
    return Right(side, "apply signed_pos; lra", [u])


@_proved
def root_as_norm(b: Linker, node: Node, u: Node) -> Right:
    offset, terms = u.parts
    r = terms[0][1].atom.parameters[0]
    bases = [(offset, b.number(1))] if offset else []
    hinges = []
    for weight, term in terms:
        x = b.leaf(term.args[0])
        bases.append((weight, x if term.atom.parameters[1] else b.maximum(x, b.number(0))))
        hinges.append(f"?(power_of_hinge 1 {real(r)} (Rmax {x.source} 0) {x.source} eq_refl)")
    entries = [b.product(b.signed_power(b.number(w), 1 / r), x) for w, x in bases]
    side = b.signed_power(b.norm(r, *entries), r * node.atom.parameters[0])
    each = f"rewrite !norm_entry by lra; rewrite ?power_of_one, {', '.join(hinges)}"
    total = f"cbv [powers fold_right]; {each}; {b.nodes.unfold(u)}; field"
    return Right(side, f"apply root_as_norm; split; [lra | {total}]")


@_proved
def product_of_exponentials(b: Linker, node: Node, u: Node, *factors: Node) -> Right:
    rising = [x for x in factors if isinstance(x.atom, Exp)]
    merged = b.call(Exp(), b.sum(*(b.leaf(x.args[0]) for x in rising)))
    side = b.product(merged, *(b.leaf(x) for x in factors if x not in rising))
    return Right(side, f"{b.nodes.unfold(*rising)}; rewrite !exp_plus; field")


@_proved
def product_of_powers(b: Linker, node: Node, u: Node, *factors: Node) -> Right:
    (base, m), (_, n) = map(as_power, factors[:2])
    others = [b.leaf(x) for x in factors[2:]]
    x = b.nodes.text(base)
    signs = " ".join(f"{real(Power.of(k).left)} {real(k)}" for k in (m, n))
    powers = b.nodes.unfold(*(factor for factor in factors[:2] if factor is not base))
    if m + n:
        side = b.product(b.signed_power(b.leaf(base), m + n), *others)
        split = (
            f"rewrite (product_of_powers {signs} {real(Power.of(m + n).left)} {real(m + n)} {x})"
        )
        return Right(side, f"{split} by lra; rewrite ?signed_one; {powers}; field")
    cancel = f"pose proof (powers_cancel {signs} {x} ltac:(lra)) as E; rewrite ?signed_one in E"
    side = b.product(b.number(1), *others)
    return Right(side, f"{cancel}; {powers}; symmetry; rewrite <- E at 1; field", [base])


@_proved
def product_with_log(b: Linker, node: Node, u: Node, x: Node, log: Node, *others: Node) -> Right:
    side = b.product(b.call(XLogX(), b.leaf(x), rewrites=False), *map(b.leaf, others))
    return Right(side, f"{b.nodes.unfold(log)}; unfold xlogx; field")


@_proved
def max_of_rising(b: Linker, node: Node, u: Node) -> Right:
    side = b.call(u.atom, b.maximum(*(b.leaf(x.args[0]) for x in node.args)))
    return Right(side, f"rewrite !(max_of_rising _ {u.atom.name}_le); reflexivity")


@_proved
def logsumexp_of_two(b: Linker, node: Node, u: Node, first: Node, second: Node) -> Right:
    gap = b.sum(b.leaf(second), b.scaled(-1, b.leaf(first)))
    side = b.sum(b.leaf(first), b.call(Softplus(), gap))
    return Right(side, "rewrite logsumexp_of_two; same_logsumexp")


def equation(b: Linker, name: str, node: Node, hints: Sequence[Node]) -> Linked:
    """The node, as the source of what the identity makes of it."""
    if name not in PROVED:
        raise Unexportable(f"the identity {name} of the rule rewrite has no Coq proof")
    side, tactic, positive = PROVED[name](b, node, node.args[0], *hints)
    tactic = f"{b.nodes.unfold(node)}; {tactic}"
    return b.through(b.nodes.text(node), side, tactic, b.positive(*positive))


def standard(b: Linker, node: Node) -> Linked | None:
    """The identity that the standard form applies at a node."""
    choice = STANDARD.first_fit(node, node.args)[1] if node.args else None
    return choice and equation(b, choice[0], node, choice[1])


class Identities:
    """Those that the step of a graph names."""

    def __init__(self, step: Json) -> None:
        node = Listing(step["nodes"]).sorted_node
        entries = step.get("rewrites", ())
        self._named = {node(n): (name, list(map(node, hints))) for name, n, *hints in entries}

    def __call__(self, b: Linker, node: Node) -> Linked | None:
        if node not in self._named:
            return None
        name, hints = self._named[node]
        return equation(b, name, node, hints)
