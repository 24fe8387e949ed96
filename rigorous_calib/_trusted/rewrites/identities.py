"""Identities that a certificate names. Each is true wherever its left side is defined.

An identity takes a node, and gives an equal one, or None if the node has another shape. Where
there is a choice, hints make it, so no result depends on the order of a node's arguments. Stored
files name these functions: add new ones, and never change one. docs/rules/graphs.md lists them.
"""

from collections.abc import Callable

from gmpy2 import mpq

from ..expansion.algebra import Algebra, as_multiple, plain
from ..expansion.domain import is_positive
from ..formulas.atoms.exp import Exp
from ..formulas.atoms.log import Log
from ..formulas.atoms.logsumexp import LogSumExp
from ..formulas.atoms.max import Max
from ..formulas.atoms.power import Power
from ..formulas.atoms.product import Product
from ..formulas.atoms.sigmoid import Sigmoid
from ..formulas.atoms.softplus import Softplus
from ..formulas.graph import Atom, Node, add, constant, in_order, linear, make, scale, subtract
from ..intervals.ends import ONE
from .atoms.norm import Norm
from .atoms.xlogx import XLogX

Identity = Callable[..., Node | None]
# By name: the atom at the top of the left side, and the function that gives the right side.
IDENTITIES: dict[str, tuple[type[Atom], Identity]] = {}


def _of(atom: type[Atom]) -> Callable[[Identity], Identity]:
    def enter(identity: Identity) -> Identity:
        IDENTITIES[identity.__name__] = atom, identity
        return identity

    return enter


def _is_sum_of(u: Node, atom: type[Atom]) -> bool:
    """Whether u has a term, and every term is of that atom."""
    terms = u.parts[1]
    return bool(terms) and all(isinstance(term.atom, atom) for _, term in terms)


def _one_plus(u: Node, weight: int, atom: type[Atom]) -> Node | None:
    """x, if u = 1 + weight * atom(x)."""
    offset, terms = u.parts
    fits = offset == 1 and len(terms) == 1 and terms[0][0] == weight and _is_sum_of(u, atom)
    return terms[0][1].args[0] if fits else None


@_of(Exp)
def exp_of_logs(algebra: Algebra, node: Node) -> Node | None:
    offset, terms = node.args[0].parts
    if offset != 0 or not _is_sum_of(node.args[0], Log):
        return None
    return algebra.multiply(*(algebra.power(term.args[0], weight) for weight, term in terms))


@_of(Log)
def log_of_multiple(algebra: Algebra, node: Node) -> Node | None:
    weight, x = as_multiple(node.args[0])
    if weight <= 0 or weight == 1:
        return None
    return add(algebra.log(constant(weight)), algebra.log(x))


@_of(Log)
def log_of_exp(algebra: Algebra, node: Node) -> Node | None:
    (u,) = node.args
    return u.args[0] if isinstance(u.atom, Exp) else None


@_of(Log)
def log_of_sigmoid(algebra: Algebra, node: Node) -> Node | None:
    (u,) = node.args
    if not isinstance(u.atom, Sigmoid):
        return None
    return scale(-1, algebra.call(Softplus(), scale(-1, u.args[0])))


@_of(Log)
def log_of_product(algebra: Algebra, node: Node) -> Node | None:
    (u,) = node.args
    fits = isinstance(u.atom, Product) and is_positive(u)
    return add(*map(algebra.log, u.args)) if fits else None


@_of(Log)
def log_of_power(algebra: Algebra, node: Node) -> Node | None:
    (u,) = node.args
    if not (isinstance(u.atom, Power) and is_positive(u)):
        return None
    return scale(u.atom.p, algebra.log(u.args[0]))


@_of(Log)
def log_of_sigmoid_tail(algebra: Algebra, node: Node) -> Node | None:
    x = _one_plus(node.args[0], -1, Sigmoid)
    return x and scale(-1, algebra.call(Softplus(), x))


@_of(Log)
def log_of_exponentials(algebra: Algebra, node: Node) -> Node | None:
    (u,) = node.args
    if not (_is_sum_of(u, Exp) and is_positive(u)):
        return None
    offset, terms = u.parts
    exponents = [add(term.args[0], algebra.log(constant(weight))) for weight, term in terms]
    if offset:
        exponents.append(algebra.log(constant(offset)))
    return algebra.logsumexp(exponents)


@_of(Softplus)
def softplus_of_zero(algebra: Algebra, node: Node) -> Node | None:
    return algebra.log(constant(2)) if node.args[0].rational == 0 else None


@_of(Sigmoid)
def sigmoid_reflected(algebra: Algebra, node: Node) -> Node | None:
    return linear([(-1, algebra.call(Sigmoid(), scale(-1, node.args[0])))], 1)


def _of_power(identity: Callable[..., Node | None]) -> Identity:
    """An identity for the ordinary power u^p, as a function of u and p."""

    def of_node(algebra: Algebra, node: Node, *hints: Node) -> Node | None:
        p = node.atom.parameters[0]
        return identity(algebra, node.args[0], p, *hints) if node.atom == Power.of(p) else None

    of_node.__name__ = identity.__name__
    return _of(Power)(of_node)


@_of_power
def power_of_multiple(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    weight, x = as_multiple(u)
    if weight == 1 or not (p.denominator == 1 or weight > 0):
        return None
    return algebra.multiply(algebra.power(constant(weight), p), algebra.power(x, p))


@_of_power
def power_of_exp(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    return algebra.exp(scale(p, u.args[0])) if isinstance(u.atom, Exp) else None


@_of_power
def power_of_product(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    if not (isinstance(u.atom, Product) and (p.denominator == 1 or is_positive(u))):
        return None
    return algebra.multiply(*(algebra.power(factor, p) for factor in u.args))


@_of_power
def power_of_power(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    if not (isinstance(u.atom, Power) and u.atom.p > 0 and u.atom.left >= 0):
        return None
    (x,) = u.args
    size = algebra.maximum([x, scale(-1, x) if u.atom.left else constant(0)])
    return algebra.power(size, u.atom.p * p)


@_of_power
def reciprocal_as_sigmoid(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    x = _one_plus(u, 1, Exp) if p == -1 else None
    return x and algebra.call(Sigmoid(), scale(-1, x))


@_of_power
def root_of_exponentials(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    fits = 0 < p < 1 and _is_sum_of(u, Exp) and is_positive(u)
    return algebra.exp(scale(p, algebra.log(u))) if fits else None


@_of_power
def root_as_norm(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    offset, terms = u.parts
    if not (0 < p < 1 and offset >= 0 and _is_sum_of(u, Power)):
        return None
    r = terms[0][1].atom.parameters[0]
    bases = [(offset, constant(1))] if offset else []
    for weight, term in terms:
        exponent, left = term.atom.parameters
        if not (weight > 0 and exponent == r > 1 and left >= 0):
            return None
        (x,) = term.args
        bases.append((weight, x if left else algebra.maximum([constant(0), x])))
    entries = [algebra.multiply(algebra.power(constant(w), 1 / r), x) for w, x in bases]
    return algebra.power(make(Norm(r), in_order(entries)), r * p)


@_of_power
def power_of_abs(algebra: Algebra, u: Node, p: mpq, x: Node) -> Node | None:
    fits = p > 0 and isinstance(u.atom, Max) and set(u.args) == {x, scale(-1, x)}
    return plain(Power(p, 1), x) if fits else None


@_of_power
def power_of_hinge(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    fits = p > 0 and isinstance(u.atom, Max) and len(u.args) == 2 and constant(0) in u.args
    return plain(Power(p, 0), add(*u.args)) if fits else None


@_of_power
def power_reflected(algebra: Algebra, u: Node, p: mpq) -> Node | None:
    if p.denominator != 1:
        return None
    return scale(-1 if p.numerator % 2 else 1, algebra.power(scale(-1, u), p))


def _lists_arguments(node: Node, hints: tuple[Node, ...]) -> bool:
    return in_order(hints) == in_order(node.args)


def as_power(node: Node) -> tuple[Node, mpq]:
    """(u, n) with node = u^n and n an integer."""
    if isinstance(node.atom, Power) and node.atom.is_whole:
        return node.args[0], node.atom.p
    return node, ONE


@_of(Product)
def product_of_exponentials(algebra: Algebra, node: Node, *factors: Node) -> Node | None:
    exponents = [x.args[0] for x in factors if isinstance(x.atom, Exp)]
    if len(exponents) < 2 or not _lists_arguments(node, factors):
        return None
    others = [x for x in factors if not isinstance(x.atom, Exp)]
    return algebra.multiply(algebra.exp(add(*exponents)), *others)


@_of(Product)
def product_of_powers(algebra: Algebra, node: Node, *factors: Node) -> Node | None:
    (base, m), (other, n) = map(as_power, factors[:2])
    if base is not other or not _lists_arguments(node, factors):
        return None
    return algebra.multiply(algebra.power(base, m + n), *factors[2:])


@_of(Product)
def product_with_log(algebra: Algebra, node: Node, *factors: Node) -> Node | None:
    x, log, *others = factors
    if not (isinstance(log.atom, Log) and log.args == (x,) and _lists_arguments(node, factors)):
        return None
    return algebra.multiply(plain(XLogX(), x), *others)


@_of(Max)
def max_of_rising(algebra: Algebra, node: Node) -> Node | None:
    rising = node.args[0].atom
    if not (isinstance(rising, Exp | Softplus) and all(x.atom == rising for x in node.args)):
        return None
    return algebra.call(rising, algebra.maximum(x.args[0] for x in node.args))


@_of(LogSumExp)
def logsumexp_of_two(algebra: Algebra, node: Node, first: Node, second: Node) -> Node | None:
    if not _lists_arguments(node, (first, second)):
        return None
    return add(first, algebra.call(Softplus(), subtract(second, first)))
