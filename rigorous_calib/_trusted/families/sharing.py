"""A loss on the simplex whose risk is the sum of (p_k + beta) psi(t_k), up to a constant."""

from collections import defaultdict
from itertools import product

from gmpy2 import mpq

from ..calculus.univariate import T
from ..errors import require
from ..formulas.atoms.exp import Exp
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.graph import Node, add, constant, walk
from ..inequalities.bounds import times_power
from ..inequalities.derivatives import partial
from ..intervals.ends import ONE, ZERO
from ..rewrites.standard import STANDARD as algebra
from ..rewrites.standard import replace
from ..separable.sums import COUNT, UNIT, Y
from ..theorems.move.coupled import Coupled
from ..work import spend

_MOST_TERMS = 400


def _monomials(node: Node) -> list[list[Node]]:
    """Lists of factors whose products add up to the node. Each sum in T is multiplied out."""
    if T.variables <= node.variables and node.is_linear:
        offset, terms = node.parts
        found = [[constant(w), *factors] for w, x in terms for factors in _monomials(x)]
        found += [[constant(offset)]] if offset else []
    elif T.variables <= node.variables and isinstance(node.atom, Product):
        found = [[]]
        for choices in map(_monomials, node.args):
            require(len(found) * len(choices) <= _MOST_TERMS, "psi has too many terms")
            found = [a + b for a, b in product(found, choices)]
    else:
        found = [[node]]
    spend(2 + sum(map(len, found)))
    return found


def _rate_in_log(node: Node) -> Node | None:
    """The a with node = T^a for T > 0, if it is written as T, a power of T or exp(a log T)."""
    if node is T or (isinstance(node.atom, Power) and node.args[0] is T):
        return UNIT if node is T else constant(node.atom.parameters[0])
    if not isinstance(node.atom, Exp):
        return None
    terms = by_function(node.args[0], merges=False)
    return terms[algebra.log(T)] if list(terms) == [algebra.log(T)] else None


def _merged(factors: list[Node]) -> Node:
    """Their product for T > 0, with one power of T."""
    rates = [(x, _rate_in_log(x)) for x in factors]
    rate = add(*(a for _, a in rates if a))
    power = algebra.exp(algebra.multiply(rate, algebra.log(T)))
    return algebra.multiply(power, *(x for x, a in rates if a is None))


def by_function(node: Node, merges: bool = True) -> dict[Node, Node]:
    """{f: a} with node = the sum of a f for T > 0, where no a mentions T."""
    weights: dict[Node, list[Node]] = defaultdict(list)
    for factors in _monomials(node):
        moving = [x for x in factors if T.variables <= x.variables]
        function = _merged(moving) if merges else algebra.multiply(*moving)
        weights[function].append(algebra.multiply(*(x for x in factors if x not in moving)))
    return {f: total for f, each in weights.items() if (total := add(*each)).rational != 0}


def joined(node: Node) -> Node:
    """The same function of T > 0, with like terms joined."""
    return add(*(algebra.multiply(a, f) for f, a in by_function(node).items()))


def derivative(node: Node) -> Node:
    return joined(partial(node, T))


def collected(node: Node, power: mpq = ZERO) -> Node:
    """T^power times the node, for T > 0, with like terms joined so that poles cancel."""
    terms = by_function(algebra.multiply(algebra.power(T, power), node))
    return add(*(algebra.multiply(a, times_power(f, T, ZERO)) for f, a in terms.items()))


def _is_linear_in(node: Node, sums: frozenset[int]) -> bool:
    """Whether only sums, and products with factors that are free of them, lead to the sums."""
    return all(
        x.is_linear or sum(bool(u.variables & sums) for u in x.args) <= isinstance(x.atom, Product)
        for x in walk([node])
    )


def own_term(form: Coupled) -> tuple[Node, Node, list[Node]]:
    """psi as a function of T, beta, and what must not be 0 for beta to be defined."""
    require(form.simplex == 1, "the coordinates do not fill the simplex")
    require(form.hi == 1, "the coordinates do not reach the corners of the simplex")
    weights = {total: partial(form.loss, total) for total in form.sums}
    is_linear = _is_linear_in(form.loss, frozenset(total.number for total in form.sums))
    is_linear = is_linear and all(w.variables <= COUNT.variables for w in weights.values())
    require(is_linear, "the loss is not linear in its sums over the classes")
    psi = replace(form.loss, dict.fromkeys(form.sums, constant(0)))
    is_free = psi.variables <= Y.variables | COUNT.variables and not form.has_shifted_terms
    require(is_free, "a common shift changes the loss")
    psi = replace(psi, {Y: T})
    phi = by_function(add(*(algebra.multiply(weights[x], f) for x, f in form.sums.items())))
    shared = {f: a for f, a in phi.items() if f not in (UNIT, T)}
    if not shared:
        return psi, constant(0), []
    own = {f: a for f, a in by_function(psi).items() if f is not UNIT}
    require(len(own) == 1 and own.keys() == shared.keys(), "phi is not a multiple of psi")
    ((f, weight),) = own.items()
    return psi, algebra.multiply(shared[f], algebra.power(weight, -ONE)), [weight]
