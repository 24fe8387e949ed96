"""The claim that Condition 7 or Condition 8 holds, with its verdict."""

from ... import reading
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...claims.facts import properties
from ...claims.statements.claim import CONDITIONS, claim_in_words
from ...errors import require
from ...reading import Json
from ..readings import readings_of
from .conditions import NARROWED

SCOPE = Scope(every_count=True)


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, "kind loss scores classes claim verdict")
    name = reading.choice(statement["claim"], CONDITIONS)
    verdict = reading.choice(statement["verdict"], ("proved", "refuted"))
    shown = properties(known).get(name) is (verdict == "proved")
    require(shown, f"{CONDITIONS[name]} was not shown to be {verdict}")
    claim = claim_in_words(statement, known.problem.classes)
    return f"{verdict.capitalize()}: {claim}.\n{NARROWED[name]}"


def readings(statement: dict[str, Json], known: Facts) -> list[str]:
    return readings_of({statement["claim"]}, known)
