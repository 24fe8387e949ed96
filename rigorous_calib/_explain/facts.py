"""What a step has shown, and whether the statement needs it."""

from collections.abc import Sequence

from gmpy2 import mpq

from .._format.ceilings import lowest_ceiling
from .._trusted.checker.facts import Admissible, Bound, Ceiling, Fact, Facts, Floor, Poolable
from .._trusted.checker.knots import Knots, interpolate
from .._trusted.claims.facts import BinaryLine, BinaryPoint, Idle, Property, Roof, Value, Zero
from .._trusted.cover.cells import Cover
from .._trusted.families.parts import Part
from .._trusted.paper.statements.conditions import PROPERTIES
from .._trusted.pointwise.graphs import Graph
from .._trusted.reading import Json
from .markup import listed
from .notation import math
from .numerals import above, below, eps_range, exact
from .setting import for_classes, for_values, uses_binary

_MOST_LISTED = 4
_QUANTITIES = {
    "at": "delta_max(eps, p)",
    "zeta": "zeta(eps)",
    "theorem_3_9": "c",
    "theorem_3_10": "delta(eps, p)",
}


def is_about_conditions(statement: dict[str, Json]) -> bool:
    return statement["kind"] == "conditions" or statement.get("claim", "").startswith("condition")


def _sides(statement: dict[str, Json]) -> tuple[bool, bool]:
    """Whether the statement rests on bounds under delta_max, and on bounds over it."""
    kind = statement["kind"]
    claim = statement.get("claim")
    if is_about_conditions(statement):
        return False, False
    if kind != "claim":
        return True, kind != "risk"
    if "failure" in statement:
        return "lower" in statement["failure"], "lower" not in statement["failure"]
    claim = statement["instead"].get("claim", "bound") if "instead" in statement else claim
    return claim != "upper_bound", claim in ("upper_bound", "equality")


def _place(statement: dict[str, Json]) -> tuple[mpq, int | None] | None:
    """The one eps, and the class count, at which the statement needs a ceiling."""
    if named := statement.get("failure") or statement.get("worst"):
        return mpq(named["eps"]), named["classes"]
    return (mpq(statement["eps"]), None) if statement["kind"] == "delta_max" else None


def is_needed(fact: Fact, statement: dict[str, Json], known: Facts) -> bool:
    """A search leaves behind facts that it only steered by. In doubt, a fact is kept."""
    under, over = _sides(statement)
    place = _place(statement)
    if isinstance(fact, Part):
        named = (statement.get("failure") or statement.get("worst") or {}).get("values", {})
        return all(lo < hi or lo == mpq(named.get(x, lo + 1)) for x, lo, hi in fact.ranges)
    if isinstance(fact, Admissible):
        is_implied = fact.classes != "all" and Admissible("all") in known.facts
        return "failure" not in statement and not is_implied
    if isinstance(fact, Graph):
        return under and bool(known.every(Cover))
    if isinstance(fact, Property):
        if is_about_conditions(statement):
            return fact.name != "calibrated"
        asks = statement.get("claim") == "calibrated" or "positive" in statement
        return fact.name == "calibrated" and under and (asks or statement.get("excess") == "0")
    if isinstance(fact, Roof | Idle):
        return over and (place is None or place[0] == 0)
    if isinstance(fact, Ceiling) and place:
        is_settled = place[0] == 0 or Zero(fact.classes, place[0]) in known.every(Zero)
        return over and not is_settled and fact is lowest_ceiling(known, *place)
    if isinstance(fact, Floor) and place and "worst" not in statement:
        is_best = interpolate(fact.knots, place[0]) == known.lower(place[0])
        return under and is_best and fact.knots[0][0] <= place[0]
    if isinstance(fact, Bound | Floor | Cover):
        return under
    if isinstance(fact, Ceiling | Zero):
        return over
    if isinstance(fact, BinaryLine | BinaryPoint):
        return under or uses_binary(statement) or "failure" not in statement
    return True


def polygon(knots: Knots, is_under: bool) -> str:
    """How delta_max compares with the function through the knots."""
    relation, rounded = (">=", below) if is_under else ("<=", above)
    if len(knots) == 1:
        return f"$delta_max({exact(knots[0][0])}) {relation} {rounded(knots[0][1])}$"
    points = [f"$({exact(eps)}, {rounded(y)})$" for eps, y in knots]
    through = f"through {listed(points)}"
    if len(knots) > _MOST_LISTED:
        through = f"with {len(knots)} corners from {points[0]} to {points[-1]}"
    return f"$delta_max$ lies on or {'over' if is_under else 'under'} the polygon {through}"


def _property(fact: Property) -> str:
    if fact.name == "calibrated":
        return "the loss is calibrated"
    if fact.name == "conjecture_5_15_hypotheses":
        return "the hypotheses of Conjecture 5.15 hold"
    return f"{PROPERTIES[fact.name].replace('Order', 'order')} {'holds' if fact.holds else 'fails'}"


def clause(fact: Fact) -> str | None:
    """None for a fact that the words of its rule say already."""
    if isinstance(fact, Poolable):
        return f"for $K = {fact.classes}$, classes of equal probability may share one score"
    if isinstance(fact, Bound):
        bound = below(fact.formula) if type(fact.formula) is mpq else math(fact.formula)
        return f"$delta_max(eps) >= {bound}$ {eps_range(fact.lo, fact.hi)}"
    if isinstance(fact, Roof):
        where = f"{eps_range(fact.lo, fact.hi)} and {for_classes(fact.classes)}"
        return f"$delta_max(eps) <= {math(fact.formula)}$ {where}"
    if isinstance(fact, Idle):
        return "$delta_max$ is at most its value for $K = 2$"
    if isinstance(fact, Floor):
        return polygon(fact.knots, True)
    if isinstance(fact, Ceiling):
        return f"{polygon(fact.knots, False)} for $K = {fact.classes}$"
    if isinstance(fact, Zero):
        return f"$delta_max({exact(fact.eps)}) = 0$ for $K = {fact.classes}$"
    if isinstance(fact, Property):
        return _property(fact)
    if isinstance(fact, Value):
        return f"${below(fact.lo)} <= {_QUANTITIES[str(fact.quantity[0])]} <= {above(fact.hi)}$"
    return None


def consequence(facts: Sequence[Fact]) -> str:
    clauses = list(dict.fromkeys(filter(None, map(clause, facts))))
    if counts := [for_classes(x.classes) for x in facts if isinstance(x, Admissible)]:
        clauses.insert(
            0, f"the loss is defined and bounded below for {listed(sorted(set(counts)))}"
        )
    if len(parts := [for_values(x.ranges) for x in facts if isinstance(x, Part)]) > 1:
        return f"It did so for {', for '.join(parts)}."
    if len(clauses) > _MOST_LISTED and not any(isinstance(x, Property) for x in facts):
        return f"This gives {len(clauses)} such facts, of which the last is that {clauses[-1]}."
    return f"Hence {', and '.join(clauses)}." if clauses else ""
