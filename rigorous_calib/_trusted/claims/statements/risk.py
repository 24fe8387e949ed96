"""A bound on the excess target risk of every score function with a given surrogate excess risk."""

from gmpy2 import mpq

from ... import reading
from ...checker.enclosure import numeral
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...errors import require
from ...intervals.elementary import power
from ...intervals.ends import ZERO
from ...reading import Json
from ..bound import EPS, expand
from .claim import classes_in_words, is_calibrated

SCOPE = Scope(every_count=True, any_target=True)

Noise = tuple[mpq, mpq]  # c and alpha


def _lines(known: Facts) -> list[tuple[mpq, mpq]]:
    """(offset, slope) of the rising lines that lie under delta_max at every regret."""
    lines = []
    largest = known.problem.target.largest_regret
    for bound, on in known.bounds:
        offset, terms = expand(bound, known.problem.classes)[0].parts
        if on.lo == 0 and on.hi == largest and [x for _, x in terms] == [EPS] and terms[0][0] > 0:
            lines.append((min(offset, ZERO), terms[0][0]))
    return lines


def follows(offset: mpq, slope: mpq, excess: mpq, noise: Noise | None, upper: mpq) -> bool:
    """Whether excess >= slope * r + offset * P(g != g*) leaves no target excess r above `upper`."""
    if slope * upper + offset >= excess:
        return True
    if noise is None or upper == 0:
        return False
    c, alpha = noise
    disagreement = c * power(upper, alpha).hi if alpha else c
    return bool(slope * upper + offset * disagreement > excess)


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, "kind loss scores classes excess upper", "noise")
    known.require_admissible(known.problem.classes)
    excess, upper = reading.rational(statement["excess"]), reading.rational(statement["upper"])
    require(excess >= 0 and upper >= 0, "an excess risk is negative")
    noise, assumption = None, ""
    risk = "excess 0-1 risk" if known.problem.is_zero_one else "expected regret"
    if "noise" in statement:
        c, alpha = reading.rationals(statement["noise"], 2)
        require(c > 0 and 0 <= alpha <= 1, "the noise condition needs c > 0 and alpha in [0, 1]")
        noise = c, alpha
        assumption = (
            f", provided that P(g != g*) <= {c} * ({risk} of g)^({alpha}) for every classifier g"
        )
    evident = upper >= known.problem.target.largest_regret
    evident = evident or (excess == 0 and is_calibrated(known))
    shown = evident or any(follows(*line, excess, noise, upper) for line in _lines(known))
    require(shown, "no line under delta_max gives this bound on the risk")
    return (
        f"For {classes_in_words(known.problem.classes)}, a surrogate excess risk of at most "
        f"{numeral(excess)} implies an {risk} of at most {numeral(upper)}{assumption}."
    )
