"""With two classes, delta_max >= delta_binary if the class that leads has the smaller loss."""

from collections.abc import Iterator

from ... import reading
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...inequalities.signs.pieces import derivatives
from ...inequalities.signs.prover import is_non_negative
from ...intervals.ends import ONE, ZERO
from ...reading import Json
from ..core import read_core
from ..forms import DELTA_BINARY, margin

SCOPE = Scope()


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule", "core")
    require(known.problem.classes == 2, "the rule is for two classes")
    form = margin(known)
    leads = derivatives(form.psi, 0, ZERO, form.interval.hi)
    require(all(is_non_negative(f * -1) for f in leads), "a lead was not shown to lower the loss")
    if "core" in step:
        read_core(step["core"], form)
        yield Property("calibrated")
    yield Bound(DELTA_BINARY, ZERO, ONE)
