"""A formula as psi(x_y) + the sum of phi(x_k), where x is the scores or their softmax."""

from functools import reduce
from typing import NamedTuple

from ..._trusted.expansion.substitution import map_operands
from ..._trusted.formulas import tree
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.intervals.ends import ONE, ZERO
from ..calculus.context import function
from ..calculus.shapes import minus, negative, plus, raised, replaced
from ..errors import Unexportable

NOT_SEPARABLE = "the loss is not psi(x[y]) + sum(phi(x[k]) for k), in the scores or their softmax"


class Split(NamedTuple):
    """The proof is of `splits K f psi phi`."""

    psi: Formula
    phi: Formula
    proof: str


def sees_classes(formula: Formula) -> bool:
    return any(unpacked(x)[0] != "parameter" and tree.indices(x) for x in tree.subformulas(formula))


def _is_log_total(formula: Formula) -> bool:
    op, *rest = unpacked(formula)
    if op == "log":
        op, *rest = unpacked(rest[0])
        return op == "sum" and rest[1:] == [None, ("exp", ("s", rest[0]))]
    return op == "logsumexp" and rest[1:] == [None, ("s", rest[0])]


def is_odds(formula: Formula) -> bool:
    """Whether it is the sum of exp(s[k] - s[y]) over k != y."""
    op, *rest = unpacked(formula)
    return op == "sum" and rest[1:] == ["y", ("exp", minus(("s", rest[0]), ("s", "y")))]


def in_softmax(formula: Formula) -> Formula:
    """With logsumexp(s) - s[y] and the odds against y written in q[y]."""
    op, *rest = unpacked(formula)
    if is_odds(formula):
        return minus(raised(("q", "y"), -1), ONE)
    totals = [x for x in rest if op == "+" and _is_log_total(x)]
    own = negative(("s", "y"))
    if totals and own in rest:
        rest.remove(own)
        rest[rest.index(totals[0])] = negative(("log", ("q", "y")))
        return plus(*map(in_softmax, rest))
    return map_operands(formula, in_softmax)


def _over_classes(formula: Formula, x: str) -> Split:
    _, k, skip, body = unpacked(formula)

    def seen(same: Formula, mirrored: Formula) -> Formula:
        return replaced(body, {(x, k): "t", ("same", k, "y"): same, ("same", "y", k): mirrored})

    own, other = seen(ONE, ONE), seen(ZERO, ZERO)
    if sees_classes(own) or (skip is not None and (skip != "y" or own != other)):
        raise Unexportable(NOT_SEPARABLE)
    if skip:
        return Split(negative(other), other, f"(splits_others K {function(other)})")
    proof = f"(splits_sum K {function(seen('u', 'v'), 't u v : R')})"
    return Split(minus(own, other), other, proof)


def _plus(a: Split, b: Split) -> Split:
    return Split(plus(a.psi, b.psi), plus(a.phi, b.phi), f"(splits_plus {a.proof} {b.proof})")


def split(formula: Formula, x: str = "q") -> Split:
    """`x` is "s" or "q"."""
    own = replaced(formula, {(x, "y"): "t"})
    op, *rest = unpacked(formula)
    if not sees_classes(own):
        return Split(own, ZERO, f"(splits_own K {function(own)})")
    if op == "sum":
        return _over_classes(formula, x)
    if op == "+":
        return reduce(_plus, (split(term, x) for term in rest))
    varying = list(filter(sees_classes, rest)) if op == "*" else []
    if len(varying) != 1:
        raise Unexportable(NOT_SEPARABLE)
    inner = split(varying[0], x)

    def scaled(v: Formula) -> Formula:
        return "*", *(plus(v) if factor == varying[0] else factor for factor in rest)

    linear = "ltac:(intro; unfold Rdiv; ring)"
    proof = f"(splits_scaled {function(scaled('v'), 'v : R')} {linear} {inner.proof})"
    return Split(scaled(inner.psi), scaled(inner.phi), proof)
