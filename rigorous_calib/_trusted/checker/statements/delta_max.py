"""lower <= delta_max(eps) <= upper, for one K or for the infimum over K."""

from ... import reading
from ...errors import require
from ...intervals.interval import Interval
from ...reading import Json
from ..enclosure import KEYS, eps_of, in_words, stated_around
from ..facts import Facts
from ..scope import Scope

SCOPE = Scope(every_count=True, any_target=True)


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, KEYS, "positive")
    eps, classes = eps_of(statement, known.problem), known.problem.classes
    upper = known.upper(eps, None if classes == "all" else classes)
    stated = stated_around(statement, Interval(known.lower(eps), upper))
    quantity = f"inf over K of delta_max({eps})" if classes == "all" else f"delta_max({eps})"
    if "positive" in statement:
        known.require_admissible(classes)
        is_shown = statement["positive"] is True and any(x.is_calibration for x in known.facts)
        require(is_shown, "the loss was not shown to be calibrated")
        each = " for each K" if classes == "all" else ""
        return f"{in_words(quantity, stated)}, and delta_max({eps}) > 0{each}"
    if known.is_admissible(classes):
        return in_words(quantity, stated)
    # A witness bounds the infimum from above by itself, and no excess risk is negative.
    if not stated.lo <= 0:
        known.require_admissible(classes)
    return f"{in_words(quantity, stated)}, provided that the loss is defined and bounded below"
