"""Takes the parameters out of a loss, as one positive factor and a stretch of the scores."""

from typing import NamedTuple

from gmpy2 import mpq

from ..errors import Rejected, require
from ..expansion.domain import unmet
from ..expansion.expansion import Expansion
from ..formulas import tree
from ..formulas.graph import Node
from ..formulas.ranges import Ranges
from ..formulas.tree import Formula
from ..inequalities.parameters import Unknown
from ..intervals.ends import ONE, ZERO
from ..rewrites.standard import STANDARD as algebra

# A positive factor that all the operands share comes out of these.
_HOMOGENEOUS = ("+", "max", "min", "abs", "sum", "largest", "entry")


class Scaled(NamedTuple):
    """weight * plain. The weight is positive, and in the parameters alone; the other has none."""

    weight: Formula
    plain: Formula


def is_in_parameters(formula: Formula) -> bool:
    """Whether it has a parameter, and neither a class nor a variable."""
    parts = list(tree.subformulas(formula))
    indexed = {tree.unpacked(x)[0] for x in parts if tree.indices(x)}
    return indexed == {Unknown.name} and not any(type(x) is str for x in parts)


def sign_of(formula: Formula) -> mpq:
    """Of a formula in the parameters alone, which must be defined and never 0."""
    expansion, ranges = Expansion(algebra, {}), Ranges(())
    node = expansion.node(formula)
    is_defined = unmet(expansion.obligations.values(), ranges, lambda *_: False) is None
    require(is_defined and not ranges[node].lo <= 0 <= ranges[node].hi, "a factor may be 0")
    return ONE if ranges[node].lo > 0 else -ONE


def _product(*factors: Formula) -> Formula:
    kept = [x for x in factors if x != 1] or [ONE]
    return kept[0] if len(kept) == 1 else ("*", *kept)


def _factors(formula: Formula, n: mpq) -> list[Node]:
    """Their product is formula^n, for a whole n. Equal bases can then cancel."""
    op, *operands = tree.unpacked(formula)
    if op == "*":
        return [factor for x in operands for factor in _factors(x, n)]
    if op == "^" and type(operands[1]) is mpq and operands[1].denominator == 1:
        return _factors(operands[0], n * operands[1])
    return [algebra.power(Expansion(algebra, {}).node(formula), n)]


def quotient(above: Formula, below: Formula) -> Node:
    """Of two weights."""
    return algebra.multiply(*_factors(above, ONE), *_factors(below, -ONE))


def _with_weight(term: Scaled, weight: Formula) -> Formula:
    """The g with term = weight * g."""
    if term.plain == 0:
        return ZERO
    ratio = quotient(term.weight, weight).rational
    if ratio is None:
        raise Rejected("the parameters do more than rescale the loss and its scores")
    return _product(ratio, term.plain)


def scaled(formula: Formula, stretch: Formula) -> Scaled:
    """The formula at the scores stretch * s, for a positive stretch."""
    if is_in_parameters(formula):
        sign = sign_of(formula)
        return Scaled(_product(sign, formula), sign)
    op, terms = tree.unpacked(formula)[0], [scaled(x, stretch) for x in tree.operands(formula)]
    require(op != "q" or stretch == 1, "a stretch of the scores changes q")
    if not terms:
        return Scaled(stretch if op == "s" else ONE, formula)
    if op == "*":
        return Scaled(*(_product(*side) for side in zip(*terms, strict=True)))
    if op == "^" and type(power := tree.operands(formula)[1]) is mpq:
        weight, plain = terms[0]
        return Scaled(ONE if weight == 1 else ("^", weight, power), ("^", plain, power))
    weight = next((x.weight for x in terms if x.plain != 0 and op in _HOMOGENEOUS), ONE)
    operands = (_with_weight(term, weight) for term in terms)
    return Scaled(weight, (op, *tree.indices(formula), *operands))
