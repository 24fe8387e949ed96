"""Proves that a formula is defined: that each log, root and divisor has the sign that it needs."""

from collections.abc import Callable, Iterable

from ..intervals.ends import is_finite
from ..rewrites.algebra import is_positive
from .expansion import Obligation
from .graph import Node
from .primitives import EXP, LOG, SIGMOID, SOFTPLUS, Power
from .ranges import Ranges

# Whether an affine node stays clear of the lower (-1) or upper (1) end of its range.
Clearance = Callable[[Node, int], bool]


def _stays_clear(node: Node, side: int, ranges: Ranges, affine: Clearance) -> bool:
    """Whether the node never equals that end of ranges[node]."""

    def clear(argument: Node, end: int) -> bool:
        return _stays_clear(argument, end, ranges, affine)

    if not is_finite(ranges[node].hi if side > 0 else ranges[node].lo):
        return True
    if node.is_affine:
        return affine(node, side)
    if node.op == "linear":
        return any(clear(term, side if weight > 0 else -side) for weight, term in node.parts[1])
    if node.op == "logsumexp":
        return any(clear(argument, side) for argument in node.args)
    if node.op == "apply" and node.data in (EXP, LOG, SIGMOID, SOFTPLUS):
        return clear(node.args[0], side)
    if side > 0 or ranges[node].lo != 0:
        return False
    if node.op == "product" or (node.op == "apply" and isinstance(node.data, Power)):
        return all(ranges[x].lo > 0 or (ranges[x].lo == 0 and clear(x, -1)) for x in node.args)
    return False


def unmet(
    obligations: Iterable[Obligation], ranges: Ranges, affine: Clearance
) -> Obligation | None:
    """The first obligation that cannot be shown. Inner ones come first, so ranges are valid."""
    for obligation in obligations:
        node, u = obligation.argument, ranges[obligation.argument]
        positive = is_positive(node) or u.lo > 0
        positive = positive or (u.lo == 0 and _stays_clear(node, -1, ranges, affine))
        if obligation.need == "non-negative":
            met = positive or u.lo >= 0
        elif obligation.need == "non-zero":
            met = positive or u.hi < 0 or (u.hi == 0 and _stays_clear(node, 1, ranges, affine))
        else:
            met = positive
        if not met:
            return obligation
    return None
