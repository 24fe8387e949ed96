"""An enclosure of delta_max at one eps."""

from gmpy2 import mpq

from ..._trusted.checker.facts import Facts
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..numerals import exact


def enclosure(ends: dict[str, Json], quantity: str) -> str:
    lower, upper = ends["lower"], ends["upper"]
    if lower == "inf":
        return f"{quantity} = infinity"
    if lower is not None and upper is not None and mpq(lower) == mpq(upper):
        return f"{quantity} = {exact(lower)}"
    left = "-infinity" if lower is None else exact(lower)
    return f"{left} <= {quantity} <= {'infinity' if upper is None else exact(upper)}"


def delta_max(statement: dict[str, Json], problem: Problem) -> str:
    value = f"delta_max({exact(statement['eps'])})"
    quantity = f"inf_K {value}" if problem.classes == "all" else value
    positive = f"Moreover ${value} > 0$ for each such $K$." * ("positive" in statement)
    return f"Then $${enclosure(statement, quantity)}.$$ {positive}"


def delta_max_follows(statement: dict[str, Json], known: Facts) -> str:
    trivial = "No excess risk is negative. " * (known.lower(mpq(statement["eps"])) <= 0)
    return f"""{trivial}As $delta_max$ never falls, a lower bound holds at every larger $eps$ too,
    and an upper bound at every smaller one. The stated ends are those at
    $eps = {exact(statement["eps"])}$, rounded outward."""
