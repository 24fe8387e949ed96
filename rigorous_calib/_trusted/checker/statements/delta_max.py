"""lower <= delta_max(eps) <= upper: for one K, for the infimum over K, or at one distribution."""

from ... import reading
from ...errors import require
from ...intervals.interval import Interval
from ...reading import Json
from ..enclosure import KEYS, eps_of, in_words, stated_around
from ..facts import Knowledge


def conclude(statement: dict[str, Json], known: Knowledge) -> str:
    reading.record(statement, KEYS, "at")
    if "at" in statement:
        return _at_one_distribution(statement, known)
    eps, classes = eps_of(statement), known.problem.classes
    upper = known.upper(eps, None if classes == "all" else classes)
    stated = stated_around(statement, Interval(known.lower(eps), upper))
    quantity = f"inf over K of delta_max({eps})" if classes == "all" else f"delta_max({eps})"
    if known.admissible & {classes, "all"}:
        return in_words(quantity, stated)
    # A witness bounds the infimum from above by itself, and no excess risk is negative.
    if not stated.lo <= 0:
        known.require_admissible(classes)
    return f"{in_words(quantity, stated)}, provided that the loss is defined and bounded below"


def _at_one_distribution(statement: dict[str, Json], known: Knowledge) -> str:
    eps, p = eps_of(statement), reading.rationals(statement["at"])
    require(len(p) == known.problem.classes, "'at' does not have one entry for each class")
    require(min(p) >= 0 and sum(p) == 1, "'at' is not a distribution")
    known.require_admissible(len(p))
    require(("at", eps, p) in known.values, "the proof does not bound delta_max at this eps and p")
    stated = stated_around(statement, known.values["at", eps, p])
    return f"{in_words(f'delta_max({eps}, p)', stated)} at p = ({', '.join(map(str, p))})"
