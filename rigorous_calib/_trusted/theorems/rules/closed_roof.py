"""`closed_form` from above: a bound that lies over a known roof, and may touch it."""

from collections.abc import Iterator

from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.definition import require_defined
from ...claims.facts import Roof
from ...claims.roofs import require_roof
from ...formulas.graph import subtract
from ...reading import Json
from .closed_form import read_comparison, require_non_negative

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    given, bound, lo, hi = read_comparison(step)
    require_roof(known, given, lo, hi)
    under, over = (require_defined(known, b, known.problem.classes, lo, hi) for b in (given, bound))
    require_non_negative(subtract(over, under), step, known, lo, hi)
    yield Roof(bound, lo, hi, known.problem.classes)
