"""With two classes, delta_max >= delta_binary if the class that leads has the smaller loss."""

from ... import reading
from ...checker.facts import Knowledge
from ...errors import require
from ...inequalities.signs.pieces import derivatives
from ...inequalities.signs.prover import is_non_negative
from ...intervals.ends import ONE, ZERO
from ...intervals.interval import Interval
from ...reading import Json
from ..core import read_core
from ..forms import DELTA_BINARY, margin


def apply(step: Json, known: Knowledge) -> None:
    reading.record(step, "rule", "core")
    require(known.problem.classes == 2, "the rule is for two classes")
    form = margin(known)
    leads = derivatives(form.psi, 0, ZERO, form.interval.hi)
    require(all(is_non_negative(f * -1) for f in leads), "a lead was not shown to lower the loss")
    if "core" in step:
        read_core(step["core"], form)
        known.properties["calibrated"] = True
    known.bounds.append((DELTA_BINARY, Interval(ZERO, ONE)))
