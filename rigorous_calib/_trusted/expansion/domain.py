"""Proves that a formula is defined: that each log, root and divisor has the sign that it needs."""

from collections.abc import Callable, Iterable

from ..formulas.atoms.max import Max
from ..formulas.graph import ATOMS, Node
from ..formulas.ranges import Ranges
from ..intervals.ends import is_finite
from ..pointwise.graphs import Obligation
from ..work import spend

# Whether an affine node stays clear of the lower (-1) or upper (1) end of its range.
Clearance = Callable[[Node, int], bool]


def need_of(operation: str) -> str | None:
    """The sign that a function needs of its argument, if any."""
    return ATOMS[operation].need if operation in ATOMS else None


def is_positive(node: Node) -> bool:
    """Whether the form alone shows that the node is positive."""
    spend(2 + len(node.args) // 4)
    if node.is_linear:
        offset, terms = node.parts
        parts_are = all(weight > 0 and is_positive(term) for weight, term in terms)
        return parts_are and offset >= 0 and (offset > 0 or bool(terms))
    return node.atom.is_positive or (node.atom.keeps_positive and all(map(is_positive, node.args)))


def _stays_clear(node: Node, side: int, ranges: Ranges, affine: Clearance) -> bool:
    """Whether the node never equals that end of ranges[node]."""

    def clear(argument: Node, end: int) -> bool:
        return _stays_clear(argument, end, ranges, affine)

    spend(5 + len(node.args))
    if not is_finite(ranges[node].hi if side > 0 else ranges[node].lo):
        return True
    if node.is_affine:
        return affine(node, side)
    if node.is_linear:
        return any(clear(term, side if weight > 0 else -side) for weight, term in node.parts[1])
    if node.atom.rises_strictly:
        return any(clear(argument, side) for argument in node.args)
    if side > 0 and isinstance(node.atom, Max):
        return all(ranges[x].hi < ranges[node].hi or clear(x, 1) for x in node.args)
    if side > 0 or ranges[node].lo != 0:
        return False
    if node.atom.keeps_positive:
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
