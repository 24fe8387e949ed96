"""lower <= delta_binary(eps) <= upper, with K = 2 put into the loss and the score set."""

from ... import reading
from ...checker.enclosure import KEYS, eps_of, in_words, stated_around
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...errors import require
from ...reading import Json
from ..facts import binary_at

SCOPE = Scope()


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, KEYS)
    require(known.problem.classes == 2, "delta_binary is stated for 2 classes")
    known.require_admissible(2)
    eps = eps_of(statement, known.problem)
    return in_words(f"delta_binary({eps})", stated_around(statement, binary_at(known, eps)))
