"""A claim with its verdict: a lower bound on delta_max, calibration, or Condition 7 or 8."""

from gmpy2 import mpq

from ... import limits, reading
from ...errors import require
from ...formulas.text import show
from ...problem.problem import Classes
from ...reading import Json
from ..claims.bands import Bands, Binary
from ..claims.bound import read_bound, read_range
from ..claims.definition import require_defined
from ..knowledge import Knowledge

_KEYS = "kind loss scores classes claim verdict"
_CONDITIONS = {"condition7": "Condition 7", "condition8": "Condition 8"}


def classes_in_words(classes: Classes) -> str:
    return "every K >= 2" if classes == "all" else f"K = {classes}"


def range_in_words(lo: mpq, hi: mpq) -> str:
    return f"eps = {lo}" if lo == hi else f"every eps in {'[' if lo else '('}{lo}, {hi}]"


def is_calibrated(known: Knowledge) -> bool:
    """A floor that starts at or above 0 and has risen by its next knot is positive after 0."""
    rising = any(k[0][0] == 0 and k[0][1] >= 0 and k[:2][-1][1] > 0 for k in known.floors)
    return rising or known.properties.get("calibrated") is True


def _failure(value: Json, keys: str, known: Knowledge) -> tuple[mpq, int]:
    """The eps and the class count at which the claim fails."""
    reading.record(value, keys)
    eps = reading.rational(value["eps"])
    classes = reading.integer(value["classes"], 2, limits.CLASSES)
    require(0 < eps <= 1, "the failure is not at an eps in (0, 1]")
    require(known.problem.classes in ("all", classes), "the failure is at another class count")
    known.require_admissible(classes)
    return eps, classes


def _bound(statement: Json, known: Knowledge, proved: bool) -> str:
    reading.record(statement, f"{_KEYS} bound eps" + ("" if proved else " failure"))
    bound, (lo, hi) = read_bound(statement["bound"]), read_range(statement["eps"])
    classes = known.problem.classes
    claim = f"delta_max >= {show(bound)} for {range_in_words(lo, hi)}, {classes_in_words(classes)}"
    if proved:
        require_defined(known, bound, classes, lo, hi)
        shown = any(b == bound and on.lo <= lo and hi <= on.hi for b, on in known.bounds)
        require(shown, "the proof does not give this bound on the whole range")
        return f"Proved: {claim}."
    failure = statement["failure"]
    eps, count = _failure(failure, "eps classes upper claimed", known)
    upper, claimed = reading.rational(failure["upper"]), reading.rational(failure["claimed"])
    require(lo <= eps <= hi, "the failure lies outside the range of the claim")
    node = require_defined(known, bound, count, eps, eps)
    least = Bands(Binary(known), eps, eps)[node].whole.lo
    require(known.upper(eps, count) <= upper, f"delta_max({eps}) <= {upper} was not shown")
    require(claimed <= least, f"the bound was not shown to be at least {claimed} at eps = {eps}")
    require(upper < claimed, "the two sides do not contradict the claim")
    sides = f"delta_max({eps}) <= {upper}, while the bound is at least {claimed}"
    return f"Refuted: {claim}.\nAt K = {count}, {sides}."


def _calibrated(statement: Json, known: Knowledge, proved: bool) -> str:
    reading.record(statement, _KEYS + ("" if proved else " failure"))
    claim = f"the loss is calibrated for {classes_in_words(known.problem.classes)}"
    if proved:
        known.require_admissible(known.problem.classes)
        require(is_calibrated(known), "delta_max was not shown to be positive on all of (0, 1]")
        return f"Proved: {claim}, that is, delta_max(eps) > 0 for every eps in (0, 1]."
    eps, count = _failure(statement["failure"], "eps classes", known)
    require(known.upper(eps, count) <= 0, f"delta_max({eps}) was not shown to be 0")
    return f"Refuted: {claim}.\nAt K = {count}, delta_max({eps}) = 0."


def conclude(statement: dict[str, Json], known: Knowledge) -> str:
    name = reading.choice(statement.get("claim"), ("bound", "calibrated", *_CONDITIONS))
    verdict = reading.choice(statement.get("verdict"), ("proved", "refuted"))
    proved = verdict == "proved"
    if name not in _CONDITIONS:
        return (_bound if name == "bound" else _calibrated)(statement, known, proved)
    reading.record(statement, _KEYS)
    require(known.properties.get(name) is proved, f"{_CONDITIONS[name]} was not {verdict}")
    return f"{verdict.capitalize()}: the loss satisfies {_CONDITIONS[name]}."
