"""An entry is written out as its chosen branch alone. A statement says so where that may matter."""

from gmpy2 import mpq

from ..formulas import tree
from ..formulas.tree import Formula
from .domain import need_of

# These words are a part of the format: stored statements repeat them.
CHOSEN = "each entry as its chosen branch alone, since another may be undefined"


def may_be_undefined(part: Formula, classes: int) -> bool:
    """Whether the operation at the top of a formula needs something of its operands, or of K."""
    if type(part) is not tuple:
        return False
    if part[0] == "^":
        return not (type(part[2]) is mpq and part[2] >= 0 and part[2].denominator == 1)
    numbers = [i for i in tree.indices(part) if type(i) is int]
    is_misfit = part[0] == "entry" and len(tree.operands(part)) != classes
    return is_misfit or max(numbers, default=0) >= classes or need_of(str(part[0])) is not None


def _skips_doubtful_branches(loss: Formula) -> bool:
    entries = [x for x in tree.subformulas(loss) if type(x) is tuple and x[0] == "entry"]
    return any(
        may_be_undefined(part, len(tree.operands(entry)))
        for entry in entries
        for part in tree.subformulas(entry)
    )


def readings(loss: Formula) -> list[str]:
    return [CHOSEN] if _skips_doubtful_branches(loss) else []
