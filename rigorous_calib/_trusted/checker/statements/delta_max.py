"""lower <= delta_max(eps) <= upper, for one K or for the infimum over K."""

from ... import reading
from ...intervals.interval import Interval
from ...reading import Json
from ..enclosure import KEYS, eps_of, in_words, stated_around
from ..facts import Facts
from ..scope import Scope

SCOPE = Scope(every_count=True, any_target=True)


def conclude(statement: dict[str, Json], known: Facts) -> str:
    eps, classes = eps_of(reading.record(statement, KEYS), known.problem), known.problem.classes
    upper = known.upper(eps, None if classes == "all" else classes)
    stated = stated_around(statement, Interval(known.lower(eps), upper))
    quantity = f"inf over K of delta_max({eps})" if classes == "all" else f"delta_max({eps})"
    if known.is_admissible(classes):
        return in_words(quantity, stated)
    # A witness bounds the infimum from above by itself, and no excess risk is negative.
    if not stated.lo <= 0:
        known.require_admissible(classes)
    return f"{in_words(quantity, stated)}, provided that the loss is defined and bounded below"
