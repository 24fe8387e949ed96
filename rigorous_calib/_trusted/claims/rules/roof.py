"""delta_max <= a formula on a range, piece by piece, from ceilings and from other roofs."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import require
from ...reading import Json
from ..bound import read_bound, read_range
from ..definition import require_defined
from ..facts import Roof
from ..roofs import Above
from .compare import read_pieces

SCOPE = Scope(every_count=True, any_target=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule bound eps cuts")
    bound = read_bound(step["bound"])
    lo, hi = read_range(step["eps"], known.problem.target.largest_regret)
    node = require_defined(known, bound, known.problem.classes, lo, hi)
    above = Above(known)
    for a, b in read_pieces(step["cuts"], lo, hi):
        require(above.holds(node, a, b), f"the bound does not follow for eps from {a} to {b}")
    yield Roof(bound, lo, hi, known.problem.classes)
