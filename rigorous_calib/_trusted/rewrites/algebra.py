"""Builds nodes in normal form. Each rewriting is an identity wherever its left side is defined.

The aim is that two spellings of a loss give one graph, and that convexity shows in it.
docs/certificate-format.md lists the identities in the order in which they are tried.
"""

from collections.abc import Iterable, Sequence

from gmpy2 import mpq

from .. import limits
from ..errors import require
from ..formulas.graph import Node, constant, in_order, linear, make
from ..formulas.primitives import EXP, LOG, SIGMOID, SOFTPLUS, XLOGX, Power, Primitive
from ..intervals.ends import ONE


def add(*terms: Node) -> Node:
    return linear((1, term) for term in terms)


def subtract(a: Node, b: Node) -> Node:
    return linear([(1, a), (-1, b)])


def scale(weight: mpq | int, a: Node) -> Node:
    return linear([(weight, a)])


def _is(node: Node, primitive: Primitive) -> bool:
    return node.op == "apply" and node.data == primitive


def _is_power(node: Node) -> bool:
    return node.op == "apply" and isinstance(node.data, Power)


def _multiple(node: Node) -> tuple[mpq, Node]:
    """(c, x) with node = c x."""
    offset, terms = node.parts
    return terms[0] if offset == 0 and len(terms) == 1 else (ONE, node)


def _leads_negative(node: Node) -> bool:
    return node.op == "linear" and bool(node.args) and node.data[1][0] < 0


def is_positive(node: Node) -> bool:
    """Whether the form alone shows that the node is positive."""
    if node.op == "linear":
        offset, terms = node.parts
        return (
            offset >= 0
            and (offset > 0 or bool(terms))
            and all(weight > 0 and is_positive(term) for weight, term in terms)
        )
    if node.op == "product" or _is_power(node):
        return all(map(is_positive, node.args))
    return node.op == "apply" and node.data in (EXP, SOFTPLUS, SIGMOID)


def _apply(primitive: Primitive, u: Node) -> Node:
    if u.rational is not None and primitive.domain.lo <= u.rational:
        value = primitive.at(u.rational)
        if value.is_exact:
            return constant(value.lo)
    return make("apply", primitive, [u])


def exp(u: Node) -> Node:
    offset, terms = u.parts
    if terms and offset == 0 and all(_is(term, LOG) for _, term in terms):
        return multiply(*(power(term.args[0], weight) for weight, term in terms))
    return _apply(EXP, u)


def log(u: Node) -> Node:
    weight, x = _multiple(u)
    if weight > 0 and weight != 1:
        return add(log(constant(weight)), log(x))
    if _is(u, EXP):
        return u.args[0]
    if _is(u, SIGMOID):
        return scale(-1, softplus(scale(-1, u.args[0])))
    if u.op == "product" and is_positive(u):
        return add(*map(log, u.args))
    if _is_power(u) and is_positive(u):
        return scale(u.data.p, log(u.args[0]))
    offset, terms = u.parts
    if offset == 1 and len(terms) == 1 and terms[0][0] == -1 and _is(terms[0][1], SIGMOID):
        return scale(-1, softplus(terms[0][1].args[0]))
    if terms and is_positive(u) and all(_is(term, EXP) for _, term in terms):
        exponents = [add(term.args[0], log(constant(w))) for w, term in terms]
        return logsumexp(exponents + [log(constant(offset))] * bool(offset))
    return _apply(LOG, u)


def softplus(u: Node) -> Node:
    return log(constant(2)) if u.rational == 0 else _apply(SOFTPLUS, u)


def sigmoid(u: Node) -> Node:
    if _leads_negative(u):
        return linear([(-1, sigmoid(scale(-1, u)))], 1)
    return _apply(SIGMOID, u)


def step(u: Node) -> Node:
    return make("step", (), [u]) if u.rational is None else constant(int(u.rational >= 0))


def _magnitude_of(node: Node) -> Node | None:
    """u, if the node is |u|."""
    if node.op == "max" and len(node.args) == 2 and add(*node.args).rational == 0:
        return node.args[1]
    return None


def _sum_of_powers(u: Node) -> tuple[mpq, list[Node]] | None:
    """(p, x) with u = the sum of |x_i|^p and p > 1."""
    offset, terms = u.parts
    if offset < 0 or not terms or not all(weight > 0 and _is_power(x) for weight, x in terms):
        return None
    p = terms[0][1].data.p
    if p <= 1 or any(x.data.p != p or x.data.left < 0 for _, x in terms):
        return None
    bases = [(w, x.args[0] if x.data.left else maximum([constant(0), x.args[0]])) for w, x in terms]
    bases += [(offset, constant(1))] * bool(offset)
    return p, [multiply(power(constant(w), 1 / p), base) for w, base in bases]


def power(u: Node, p: mpq) -> Node:
    """u^p. Unless p is an integer, the caller must know that u >= 0."""
    require(max(abs(p.numerator), p.denominator) <= limits.EXPONENT**2, "an exponent is too large")
    if p == 0 or p == 1:
        return u if p else constant(1)
    whole = p.denominator == 1
    weight, x = _multiple(u)
    if weight != 1 and (whole or weight > 0):
        return multiply(power(constant(weight), p), power(x, p))
    if _is(u, EXP):
        return exp(scale(p, u.args[0]))
    if u.op == "product" and (whole or is_positive(u)):
        return multiply(*(power(factor, p) for factor in u.args))
    if _is_power(u) and u.data.p > 0 and u.data.left >= 0:
        base = u.args[0]
        return power(absolute(base) if u.data.left else maximum([constant(0), base]), u.data.p * p)
    offset, terms = u.parts
    if p == -1 and offset == 1 and len(terms) == 1 and terms[0][0] == 1 and _is(terms[0][1], EXP):
        return sigmoid(scale(-1, terms[0][1].args[0]))
    if 0 < p < 1 and terms and is_positive(u) and all(_is(term, EXP) for _, term in terms):
        return exp(scale(p, log(u)))
    if 0 < p < 1 and (found := _sum_of_powers(u)):
        return power(make("norm", found[0], in_order(found[1])), found[0] * p)
    if p > 0 and (inner := _magnitude_of(u)):
        return _apply(Power(p, 1), inner)
    if p > 0 and u.op == "max" and len(u.args) == 2 and constant(0) in u.args:
        return _apply(Power(p, 0), add(*u.args))
    if whole and _leads_negative(u):
        return scale(-1 if p.numerator % 2 else 1, power(scale(-1, u), p))
    return _apply(Power(p, (-1 if p.numerator % 2 else 1) if whole else 0), u)


def _as_power(node: Node) -> tuple[Node, mpq]:
    """(u, n) with node = u^n and n an integer."""
    return (node.args[0], node.data.p) if _is_power(node) and node.data.is_whole else (node, ONE)


def multiply(*factors: Node) -> Node:
    weight, rest = ONE, list[Node]()
    for factor in factors:
        if factor.rational is not None:
            weight *= factor.rational
        else:
            coefficient, x = _multiple(factor)
            weight *= coefficient
            rest += x.args if x.op == "product" else [x]
    exponentials = [x for x in rest if _is(x, EXP)]
    if len(exponentials) > 1:
        merged = exp(add(*(x.args[0] for x in exponentials)))
        return multiply(constant(weight), merged, *(x for x in rest if not _is(x, EXP)))
    for i, x in enumerate(rest):
        for j, other in enumerate(rest):
            (base, m), (other_base, n) = _as_power(x), _as_power(other)
            if i < j and base is other_base:
                merged = power(base, m + n)
            elif _is(other, LOG) and other.args[0] is x and x.variables:
                merged = _apply(XLOGX, x)
            else:
                continue
            others = (z for k, z in enumerate(rest) if k not in (i, j))
            return multiply(constant(weight), merged, *others)
    if len(rest) < 2:
        return scale(weight, rest[0]) if rest else constant(weight)
    return scale(weight, make("product", (), in_order(rest)))


def absolute(u: Node) -> Node:
    return maximum([u, scale(-1, u)])


def maximum(entries: Iterable[Node]) -> Node:
    args = {x for entry in entries for x in (entry.args if entry.op == "max" else [entry])}
    numbers = [x.rational for x in args if x.rational is not None]
    args = {x for x in args if x.rational is None or x.rational == max(numbers)}
    if len(args) == 1:
        return args.pop()
    for rising in (EXP, SOFTPLUS):
        if all(_is(x, rising) for x in args):
            return apply(rising, maximum(x.args[0] for x in args))
    return make("max", (), in_order(args))


def minimum(entries: Iterable[Node]) -> Node:
    return scale(-1, maximum(scale(-1, entry) for entry in entries))


def logsumexp(entries: Sequence[Node]) -> Node:
    args = in_order(entries)
    if len(args) == 1:
        return args[0]
    if len(args) == 2 and all(x.is_affine for x in args):
        first, second = sorted(args, key=lambda x: bool(x.variables))
        return add(first, softplus(subtract(second, first)))
    return make("logsumexp", (), args)


def sparsemax(entries: Sequence[Node]) -> Node:
    return make("sparsemax", (), in_order(entries))


def apply(primitive: Primitive, u: Node) -> Node:
    """The primitive at u, in normal form."""
    if isinstance(primitive, Power):
        plain = primitive.is_whole or is_positive(u)
        return power(u, primitive.p) if plain else _apply(primitive, u)
    builders = {"exp": exp, "log": log, "softplus": softplus, "sigmoid": sigmoid}
    return builders[primitive.name](u) if primitive.name in builders else _apply(primitive, u)


def rebuild(node: Node, args: Sequence[Node]) -> Node:
    """The node's operation on other arguments."""
    if node.op == "linear":
        return linear(zip(node.data[1], args, strict=True), node.data[0])
    if node.op == "apply":
        return apply(node.data, args[0])
    if node.op == "step":
        return step(args[0])
    if node.op == "product":
        return multiply(*args)
    if node.op == "max":
        return maximum(args)
    return logsumexp(args) if node.op == "logsumexp" else make(node.op, node.data, in_order(args))
