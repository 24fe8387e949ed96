"""Interval evaluation of a loss at any K, with the scores measured from s_y."""

from collections.abc import Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..errors import require
from ..expansion.domain import unmet
from ..expansion.expansion import Expansion
from ..formulas.graph import variable
from ..formulas.ranges import Ranges
from ..formulas.tree import (
    REDUCTIONS,
    Formula,
    Operation,
    indices,
    is_symmetric,
    operands,
    subformulas,
    unpacked,
)
from ..intervals.ends import INF, ONE, ZERO, bits, finite
from ..intervals.interval import REALS, Interval, point
from ..problem.problem import Classes
from ..rewrites.standard import STANDARD
from ..work import spend


class Relative(NamedTuple):
    """A common shift by c adds rate * c to the value, and value - rate * s_y lies in `rest`.

    If no rate is known, the value itself lies in `rest`.
    """

    rate: mpq | None
    rest: Interval

    @property
    def values(self) -> Interval:
        return REALS if self.rate else self.rest

    def times(self, weight: Interval) -> "Relative":
        """The sum of as many such terms as `weight` says, or the product with that number."""
        spend(8, sum(map(bits, (self.rest.lo, self.rest.hi, weight.lo, weight.hi))))
        if self.rate and weight.is_exact:
            return Relative(self.rate * finite(weight.lo), self.rest * weight)
        return Relative(None if self.rate else self.rate, self.values * weight)


def _sum(terms: Sequence[Relative]) -> Relative:
    spend(4 * len(terms), sum(bits(x.rest.lo) + bits(x.rest.hi) for x in terms))
    rate = sum((x.rate or ZERO for x in terms), ZERO)
    total = Relative(rate, sum((x.rest for x in terms), point(ZERO)))
    return Relative(None, total.values) if any(x.rate is None for x in terms) else total


def _in_step(args: Sequence[Relative], follows: bool) -> tuple[mpq | None, list[Interval]]:
    """The rate of an operation, and its arguments. A maximum `follows` a shift of all of them."""
    rate = args[0].rate
    if all(x.rate == rate for x in args) and (follows or rate == 0):
        return rate, [x.rest for x in args]
    return None, [x.values for x in args]


def _operation(formula: Operation, args: Sequence[Relative]) -> Relative:
    op, (rate, box) = formula[0], _in_step(args, formula[0] in ("max", "min"))
    expansion = Expansion(STANDARD, {str(i): variable(i) for i in range(len(box))})
    node = expansion.node(
        (op, *(finite(x.lo) if x.is_exact else str(i) for i, x in enumerate(box)))
    )
    # A softmax probability is never 0 or 1.
    clear = [variable(i) for i, f in enumerate(operands(formula)) if unpacked(f)[0] == "q"]
    failed = unmet(expansion.obligations.values(), Ranges(box), lambda u, _: u in clear)
    require(failed is None, "the loss was not shown to be defined")
    return Relative(rate, Ranges(box)[node])


def numbered_classes(formula: Formula) -> set[int]:
    """The classes that the formula names by number. It must treat all the others alike."""

    def unnamed(part: Formula) -> Formula:
        if not isinstance(part, tuple):
            return part
        head = ("y" if type(i) is int else i for i in indices(part))
        return (part[0], *head, *map(unnamed, operands(part)))

    require(is_symmetric(unnamed(formula)), "the loss has constants for each class")
    return {i for part in subformulas(formula) for i in indices(part) if type(i) is int}


def relative(
    loss: Formula, classes: Classes, rival: Interval = REALS, others: Interval = REALS
) -> Relative:
    """L(s, y), where s_k - s_y lies in `rival` for one k, and in `others` for the other K - 2."""
    fewest = 2 if classes == "all" else classes
    require(all(i < fewest for i in numbered_classes(loss)), "the loss names a class beyond K")
    count = Interval(mpq(2), INF) if classes == "all" else point(mpq(classes))
    leads = {"true": point(ZERO), "rival": rival, "other": others, "any": REALS}

    def reduction(formula: Operation, bound: dict[str, str]) -> Relative:
        op, name, skip, body = formula[:4]
        require(skip in (None, "y"), "a reduction skips a class other than y")
        kinds = ["true"] * (skip is None) + ["rival", "other"]
        terms = [evaluate(body, bound | {name: kind}) for kind in kinds]
        if op == "sum":
            return _sum([*terms[:-1], terms[-1].times(count - mpq(2))])
        # Each is no less than any of its terms, but the last kind of class may be absent.
        rate, box = _in_step(terms, True)
        most = max(x.hi for x in box) if op == "largest" else INF
        return Relative(rate, Interval(max(x.lo for x in box[:-1]), most))

    def evaluate(formula: Formula, bound: dict[str, str]) -> Relative:
        spend(5)
        if not isinstance(formula, tuple):
            require(type(formula) is not str or formula == "K", f"{formula} has no range here")
            return Relative(ZERO, count if isinstance(formula, str) else point(formula))
        op, *rest = unpacked(formula)
        if op in REDUCTIONS:
            return reduction(formula, bound)
        if op in ("s", "q"):
            lead = leads[bound.get(rest[0], "any")]
            return Relative(ONE, lead) if op == "s" else Relative(ZERO, Interval(ZERO, ONE))
        if op == "same":
            kinds = {bound.get(index, "any") for index in rest}
            is_open = "any" in kinds or kinds == {"other"}
            return Relative(
                ZERO, Interval(ZERO, ONE) if is_open else point(ONE if len(kinds) == 1 else ZERO)
            )
        args = [evaluate(operand, bound) for operand in operands(formula)]
        moving = [x for x in args if x.rate != 0]
        if op == "*" and len(moving) == 1:
            product = moving[0]
            for factor in (x for x in args if x.rate == 0):
                product = product.times(factor.rest)
            return product
        return _sum(args) if op == "+" else _operation(formula, args)

    return evaluate(loss, {"y": "true"})
