"""Numbers, ranges, distributions and score sets, given as text or as Python values."""

import re
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from numbers import Rational, Real
from typing import Any, cast

from gmpy2 import mpq

from .._trusted import limits
from .._trusted.errors import InputError
from .._trusted.intervals.ends import INF, NEG_INF, ONE, ZERO, End, is_finite
from .._trusted.problem.problem import Classes
from .._trusted.problem.scores import ScoreSet
from .._trusted.targets.problem import Decreasing
from . import build
from .expressions import Reader
from .scope import Scope
from .syntax import pointing_into

_NAMED_SCORES = {
    "real": ScoreSet(),
    "sum-zero": ScoreSet(total=ZERO),
    "simplex": ScoreSet(ZERO, ONE, ONE),
    "positive": ScoreSet(ZERO, INF, open=True),
    "decreasing": Decreasing(),
}
# Most numbers are this plain, and need no parser.
_PLAIN_NUMBER = re.compile(
    r"([0-9]{1,20}(?:\.[0-9]{1,20})?(?:e-?[0-9]{1,2})?)(?:/([1-9][0-9]{0,20}))?"
)
_INTERVAL = re.compile(r"(sum-zero,)?([\[(])([^,]+),([^,]+)([\])])(,sum-zero)?")
_INFINITY = re.compile(r"([-+−]?)(?:inf|infinity|∞|\\infty)")
_SCORE_SETS = (
    "real, sum-zero, simplex, positive, decreasing, an interval such as [-1,1], or sum-zero,[-1,1]"
)


def read_number(value: object, what: str) -> mpq:
    """A float is the decimal that it prints as. `what` names the number in messages."""
    if isinstance(value, bool) or not isinstance(value, str | Real | Decimal):
        raise InputError(f"{what} must be a number such as 1/4, not a {type(value).__name__}")
    if isinstance(value, Rational):
        return build.number(mpq(int(value.numerator), int(value.denominator)))
    text = str(value)
    if plain := _PLAIN_NUMBER.fullmatch(text):
        return build.decimal(plain[1]) / int(plain[2] or 1)
    with pointing_into(text, what):
        number = Reader(text).whole(Scope.of("number"))
    if not build.is_number(number):
        raise InputError(f"{what} must be rational, such as 0.25 or 1/4, and {text} is not")
    return number


def read_classes(value: object) -> Classes:
    if isinstance(value, str) and value.strip().lower() == "all":
        return "all"
    if isinstance(value, str) and re.fullmatch(r"[A-Za-z\s]*", value):
        raise InputError(f"the number of classes is an integer or 'all', not {value[:40]!r}")
    classes = read_number(value, "the number of classes")
    if classes.denominator != 1:
        raise InputError(f"the number of classes must be an integer, not {classes}")
    if classes < 2:
        raise InputError(f"there must be at least 2 classes, not {classes}")
    if classes > limits.CLASSES:
        raise InputError(f"there can be at most {limits.CLASSES} classes; 'all' covers every K")
    return int(classes)


def _outside(eps: mpq, largest: mpq) -> InputError:
    why = f": the largest regret is {largest}" if eps > largest else ""
    return InputError(f"eps must lie in (0, {largest}], and {eps} does not{why}")


def read_eps(value: object, largest: mpq = ONE) -> mpq:
    if isinstance(value, str) and ".." in value:
        raise InputError("eps must be one number here, such as 1/4, not a range")
    eps = read_number(value, "eps")
    if not 0 < eps <= largest:
        raise _outside(eps, largest)
    return eps


def read_eps_range(value: object, largest: mpq = ONE) -> tuple[mpq, mpq]:
    """From None, one eps, "lo..hi" or a pair. A range from 0 leaves 0 out."""
    if value is None:
        return ZERO, largest
    if isinstance(value, str) and "..." in value:
        raise InputError("a range of eps has two dots, as in 0.01..0.5")
    ends = value.split("..") if isinstance(value, str) else value
    ends = list(cast(Iterable, ends)) if is_list(ends) else [ends]
    if len(ends) not in (1, 2):
        raise InputError("a range of eps has two ends, as in 1/100..1")
    lo, hi = read_number(ends[0], "eps"), read_eps(ends[-1], largest)
    if lo < 0:
        raise _outside(lo, largest)
    if lo > hi:
        raise InputError(f"the range of eps is reversed: write {hi}..{lo}")
    return lo, hi


def is_list(value: object) -> bool:
    """Whether the value has entries in an order, as a tuple or a numpy array has."""
    ordered = isinstance(value, Iterable) and not isinstance(value, str | bytes | Set | Mapping)
    return ordered and getattr(value, "ndim", 1) > 0


def read_distribution(value: Any, classes: Classes | None = None) -> tuple[mpq, ...]:
    if isinstance(value, str):
        value = re.sub(r"^\s*[\[(]([^()]*)[\])]\s*$", r"\1", value).split(",")
    if not is_list(value):
        raise InputError("p is a list of probabilities, such as 1/2,1/4,1/4")
    p = tuple(read_number(entry, "an entry of p") for entry in value)
    if len(p) < 2:
        raise InputError("p needs one probability for each class, such as 1/2,1/4,1/4")
    if classes == "all":
        raise InputError(f"p fixes the number of classes: use {len(p)} rather than 'all'")
    if classes not in (None, len(p)):
        raise InputError(f"p has {len(p)} entries, but there are {classes} classes")
    if min(p) < 0:
        raise InputError(f"p is not a distribution: the entry {min(p)} is negative")
    if sum(p) != 1:
        raise InputError(
            f"p is not a distribution: its sum is {sum(p)}, not 1. Numbers are exact, so write "
            "a third as 1/3"
        )
    return p


def _end(text: str) -> End:
    if infinite := _INFINITY.fullmatch(text):
        return INF if infinite[1] in ("", "+") else NEG_INF
    return read_number(text.removeprefix("+"), "an end of the scores")


def read_scores(value: object) -> ScoreSet:
    if not isinstance(value, str):
        raise InputError(f"the scores are given as text: {_SCORE_SETS}")
    text = re.sub(r"\s*([,\[\]()])\s*", r"\1", " ".join(value.lower().split()))
    text = re.sub("sum[ _]?zero", "sum-zero", text)
    if text in _NAMED_SCORES:
        return _NAMED_SCORES[text]
    match = _INTERVAL.fullmatch(text)
    if not match:
        raise InputError(f"unknown score set {value[:60]!r}: write {_SCORE_SETS}")
    lo, hi = _end(match[3]), _end(match[4])
    if not lo < hi:
        raise InputError(f"the scores need a lower end below the upper end, not {lo} and {hi}")
    left_out = {b in "()" for b, end in ((match[2], lo), (match[5], hi)) if is_finite(end)}
    if len(left_out) == 2:
        raise InputError(f"the scores include both ends or neither: [{lo},{hi}] or ({lo},{hi})")
    total = ZERO if match[1] or match[6] else None
    if total is not None and not lo < 0 < hi:
        raise InputError("scores that sum to zero need an interval with 0 inside, such as [-1,1]")
    return ScoreSet(lo, hi, total, True in left_out)
