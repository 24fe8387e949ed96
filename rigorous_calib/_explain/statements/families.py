"""A claim, or a best constant, for every value of the parameters."""

from ..._trusted.checker.facts import Facts
from ..._trusted.families.ranges import read_ranges
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..setting import for_values
from . import claims


def _values(named: dict[str, Json]) -> str:
    return for_values(read_ranges({name: [x, x] for name, x in named["values"].items()}))


def family(statement: dict[str, Json], problem: Problem) -> str:
    every = for_values(problem.parameters)
    if statement["kind"] == "rate":
        return claims.best_constant(statement, problem, f", and for {every}")
    if statement["verdict"] == "proved":
        return f"Then, for {every}, {claims.assertion(statement, problem, '$$')}."
    parts = ", and for ".join(for_values(read_ranges(x)) for x in statement.get("holds_on", ()))
    if statement["verdict"] == "undecided":
        return f"Then, for {parts}, {claims.assertion(statement, problem, '$$')}." if parts else ""
    found = f"with {_values(statement['failure'])} and {claims.failure(statement)}"
    words = f"It is false that {family_asked(statement, problem)}. Indeed, {found}"
    return f"{words} The claim does hold for {parts}." if parts else words


def family_asked(statement: dict[str, Json], problem: Problem) -> str:
    return f"{claims.assertion(statement, problem)}, for {for_values(problem.parameters)}"


def family_follows(statement: dict[str, Json], known: Facts) -> str:
    whole = """Each parameter was treated as an unknown number in a closed interval, and these
    intervals leave no value out of the ranges for which the claim is asserted."""
    if statement["kind"] == "rate":
        worst = (
            f"The upper end is for {_values(statement['worst'])}." if "worst" in statement else ""
        )
        return f"{whole} {claims.constant_follows(statement, known)} {worst}"
    if "failure" not in statement:
        return whole
    ending = claims.claim_follows(statement, known)
    if "holds_on" not in statement:
        return ending
    return f"{whole} Return to {_values(statement['failure'])}. {ending}"
