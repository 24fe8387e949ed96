"""A claim with its verdict: a bound on delta_max, calibration, or Condition 7 or 8."""

from gmpy2 import mpq

from ... import limits, reading
from ...checker.enclosure import numeral
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...errors import require
from ...formulas.tree import Formula
from ...intervals.ends import ONE
from ...problem.problem import Classes
from ...reading import Json
from ...words.formulas import show
from ..bands import Bands, Binary
from ..bound import read_bound, read_range
from ..definition import require_defined
from ..facts import Roof, Zero, properties

SCOPE = Scope(every_count=True, any_target=True)

CONDITIONS = {"condition7": "Condition 7", "condition8": "Condition 8"}
RELATIONS = {"bound": ">=", "upper_bound": "<=", "equality": "=="}
# The key that each verdict adds to a statement.
_VERDICTS = {"proved": "", "refuted": "failure", "undecided": "instead"}


def classes_in_words(classes: Classes) -> str:
    return "every K >= 2" if classes == "all" else f"K = {classes}"


def bound_in_words(bound: Formula, lo: mpq, hi: mpq, classes: Classes, name: str = "bound") -> str:
    where = f"eps = {lo}" if lo == hi else f"every eps in {'[' if lo else '('}{lo}, {hi}]"
    return f"delta_max {RELATIONS[name]} {show(bound)} for {where} and {classes_in_words(classes)}"


def claim_in_words(statement: dict[str, Json], classes: Classes, largest: mpq = ONE) -> str:
    if statement["claim"] in RELATIONS:
        bound, (lo, hi) = read_bound(statement["bound"]), read_range(statement["eps"], largest)
        return bound_in_words(bound, lo, hi, classes, statement["claim"])
    if statement["claim"] == "calibrated":
        meaning = f"delta_max > 0 on (0, {largest}]"
        return f"the loss is calibrated ({meaning}) for {classes_in_words(classes)}"
    return f"the loss satisfies {CONDITIONS[statement['claim']]}"


def is_calibrated(known: Facts) -> bool:
    """A floor that starts at or above 0 and has risen by its next knot is positive after 0."""
    rising = any(k[0][0] == 0 and k[0][1] >= 0 and k[:2][-1][1] > 0 for k in known.floors)
    return rising or properties(known).get("calibrated") is True


def require_bound(value: dict[str, Json], known: Facts) -> str:
    bound = read_bound(value["bound"])
    lo, hi = read_range(value["eps"], known.problem.target.largest_regret)
    require_defined(known, bound, known.problem.classes, lo, hi)
    name, classes = reading.choice(value.get("claim", "bound"), RELATIONS), known.problem.classes
    if name != "upper_bound":
        shown = any(b == bound and on.lo <= lo and hi <= on.hi for b, on in known.bounds)
        require(shown, "the proof does not give this bound on the whole range")
    if name != "bound":
        roofs = [x for x in known.every(Roof) if x.classes == classes]
        shown = any(x.formula == bound and x.lo <= lo and hi <= x.hi for x in roofs)
        require(shown, "the proof does not give this upper bound on the whole range")
    return bound_in_words(bound, lo, hi, classes, name)


def _require_failure(statement: dict[str, Json], known: Facts) -> str:
    name, failure = statement["claim"], statement["failure"]
    is_bound = name in RELATIONS
    is_over = name == "upper_bound" or (name == "equality" and "lower" in failure)
    side = "lower" if is_over else "upper"
    reading.record(failure, "eps classes" + f" {side} claimed" * is_bound)
    eps = reading.rational(failure["eps"])
    classes = reading.integer(failure["classes"], 2, limits.CLASSES)
    largest = known.problem.target.largest_regret
    require(0 < eps <= largest, f"the failure is not at an eps in (0, {largest}]")
    require(known.problem.classes in ("all", classes), "the failure is at another class count")
    known.require_admissible(classes)
    if not is_bound:
        is_zero = Zero(classes, eps) in known.every(Zero) or known.upper(eps, classes) <= 0
        require(is_zero, f"delta_max({eps}) was not shown to be 0")
        return f"At K = {classes}, delta_max({eps}) = 0."
    lo, hi = read_range(statement["eps"], largest)
    end, claimed = reading.rational(failure[side]), reading.rational(failure["claimed"])
    require(lo <= eps <= hi, "the failure lies outside the range of the claim")
    node = require_defined(known, read_bound(statement["bound"]), classes, eps, eps)
    band = Bands(Binary(known), eps, eps)[node].whole
    if is_over:
        require(end <= known.lower(eps), f"delta_max({eps}) >= {end} was not shown")
        require(band.hi <= claimed, f"the bound was not shown to be at most {claimed} there")
        require(claimed < end, "the two sides do not contradict the claim")
        sides = f">= {numeral(end)} > {numeral(claimed)} >="
    else:
        require(known.upper(eps, classes) <= end, f"delta_max({eps}) <= {end} was not shown")
        require(claimed <= band.lo, f"the bound was not shown to be at least {claimed} there")
        require(end < claimed, "the two sides do not contradict the claim")
        sides = f"<= {numeral(end)} < {numeral(claimed)} <="
    return f"At K = {classes}, delta_max({eps}) {sides} the claimed bound."


def conclude(statement: dict[str, Json], known: Facts) -> str:
    name = reading.choice(statement.get("claim"), (*RELATIONS, "calibrated"))
    verdict = reading.choice(statement.get("verdict"), _VERDICTS)
    keys = "kind loss scores classes claim verdict" + " bound eps" * (name in RELATIONS)
    reading.record(statement, f"{keys} {_VERDICTS[verdict]}")
    classes, largest = known.problem.classes, known.problem.target.largest_regret
    words = f"{verdict.capitalize()}: {claim_in_words(statement, classes, largest)}."
    if verdict == "refuted":
        words += f"\n{_require_failure(statement, known)}"
    elif verdict == "undecided":
        weaker = require_bound(reading.record(statement["instead"], "bound eps", "claim"), known)
        words += f"\nThis certificate shows only that {weaker}."
    elif name in RELATIONS:
        require_bound(statement, known)
    else:
        known.require_admissible(known.problem.classes)
        reason = f"delta_max was not shown to be positive on all of (0, {largest}]"
        require(is_calibrated(known), reason)
    return words
