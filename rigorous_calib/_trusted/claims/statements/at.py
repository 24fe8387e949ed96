"""lower <= delta_max(eps, p) <= upper, at one distribution."""

from ... import reading
from ...checker.enclosure import KEYS, eps_of, in_words, stated_around
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...errors import require
from ...reading import Json
from ..facts import values

SCOPE = Scope(any_target=True)


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, f"{KEYS} at")
    eps, p = eps_of(statement, known.problem), reading.rationals(statement["at"])
    require(len(p) == known.problem.classes, "'at' does not have one entry for each class")
    require(min(p) >= 0 and sum(p) == 1, "'at' is not a distribution")
    known.require_admissible(len(p))
    require(("at", eps, p) in values(known), "the proof does not bound delta_max at this eps and p")
    stated = stated_around(statement, values(known)["at", eps, p])
    return f"{in_words(f'delta_max({eps}, p)', stated)} at p = ({', '.join(map(str, p))})"
