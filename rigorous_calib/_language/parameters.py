"""The ranges of parameters, and what a formula needs of them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

from gmpy2 import mpq

from .._trusted.errors import InputError, Rejected
from .._trusted.expansion.domain import unmet
from .._trusted.expansion.expansion import Expansion
from .._trusted.families.ranges import MOST_PARAMETERS, NAME, RESERVED, Ranges, in_words, restricted
from .._trusted.families.scaling import is_in_parameters
from .._trusted.formulas import ranges as enclosures
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ZERO
from .._trusted.problem.problem import Parameter, Problem
from .._trusted.problem.scores import ScoreSet
from .._trusted.rewrites.standard import STANDARD as algebra
from .._trusted.words.formulas import show
from . import entries
from .refusals import Misread
from .syntax import parse
from .values import is_list, read_number

_EXAMPLE = 'as in "gamma in [0,5]"'
_RANGE = re.compile(r"\s*\\?(\w+)(?:\s+in\s*|\s*(?:∈|\\in|=|:)\s*)(.*?)\s*", re.DOTALL)
_CLOSED = re.compile(r"\[([^,]+),([^,]+)\]|([^,]+?)\.\.([^,.][^,]*)")
_FUNCTIONS = (*tree.FUNCTIONS, *tree.REDUCTIONS, "max", "min", "entry", "bit", "kth", "topsum")
_MOST_BOXES = 200


def _name(name: object) -> str:
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise InputError(f"a parameter is named in Latin letters, {_EXAMPLE}, not {name!r:.40}")
    if name in RESERVED:
        raise InputError(f"a parameter cannot be called {name}: {', '.join(RESERVED)} are taken")
    if name.lower() in (*_FUNCTIONS, "delta_max", "delta_binary") or entries.find(name):
        raise InputError(f"a parameter cannot be called {name}, which names a function or a loss")
    try:
        is_a_word = [x.children for x in parse(name)] == [[name]]
    except Misread:
        is_a_word = False
    if not is_a_word:
        raise InputError(f"a formula would not read {name} as one name: call it a, or gamma")
    return name


def _ends(name: str, value: Any) -> tuple[mpq, mpq]:
    if isinstance(value, str):
        if re.search(r"^\s*[(\]]|[)\[]\s*$|inf|∞", value) and "," in value:
            raise InputError(f"the range of {name} must be closed and finite, {_EXAMPLE}")
        match = _CLOSED.fullmatch(value.strip())
        value = [x for x in match.groups() if x] if match else None
    ends = list(value) if is_list(value) and not isinstance(value, range) else []
    if len(ends) != 2:
        raise InputError(f"the range of {name} needs its two ends, {_EXAMPLE}")
    lo, hi = (read_number(end, f"an end of the range of {name}") for end in ends)
    if lo > hi:
        raise InputError(f"the range of {name} is reversed: write [{hi},{lo}]")
    if lo == hi:
        raise InputError(f"the range of {name} is one point: write {lo} in the place of {name}")
    return lo, hi


def _split(text: object) -> tuple[str, str]:
    if not (isinstance(text, str) and (match := _RANGE.fullmatch(text))):
        raise InputError(f"a parameter is given with its range, {_EXAMPLE}, not {text!r:.60}")
    return match[1], match[2]


def read_parameters(value: Any) -> Ranges:
    """From None, {"gamma": [0, 5]}, "gamma in [0,5]" or a list of such texts."""
    if isinstance(value, Mapping):
        pairs = list(value.items())
    else:
        pairs = list(map(_split, value if is_list(value) else [] if value is None else [value]))
    found = sorted(Parameter(_name(name), *_ends(name, ends)) for name, ends in pairs)
    if len({x.name for x in found}) < len(found):
        raise InputError("a parameter is given two ranges")
    if len(found) > MOST_PARAMETERS:
        raise InputError(f"there can be at most {MOST_PARAMETERS} parameters")
    return tuple(found)


def _holder(ranges: Ranges) -> Problem:
    return Problem(ZERO, ScoreSet(), "all", parameters=ranges)


def leaves_of(ranges: Ranges) -> dict[str, Formula]:
    return _holder(ranges).leaves


def _samples(ranges: Ranges) -> Iterator[Ranges]:
    """The ends first, then 0 and some inner values."""
    sides = []
    for name, lo, hi in ranges:
        inner = [ZERO] * (lo < 0 < hi) + [(lo + hi) / 2, (2 * lo + hi) / 3]
        sides.append([Parameter(name, x, x) for x in (lo, hi, *inner)])
    return product(*sides)


def require_needs(needs: Iterable[tuple[str, Formula]], ranges: Ranges) -> None:
    """The catalogue's conditions, as indicators. They guard a loss's meaning, and no proof."""
    for words, indicator in needs:
        for values in _samples(ranges) if is_in_parameters(indicator) else ():
            try:
                at = restricted(indicator, _holder(ranges), values)
                is_broken = Expansion(algebra, {}).node(at).rational == 0
            except Rejected:
                continue
            if is_broken:
                raise InputError(f"{words}, which fails at {in_words(values)}: narrow the range")


def _is_defined(formula: Formula, whole: Ranges, part: Ranges) -> bool:
    expansion = Expansion(algebra, {})
    try:
        expansion.node(restricted(formula, _holder(whole), part))
        return not unmet(expansion.obligations.values(), enclosures.Ranges(()), lambda *_: False)
    except Rejected:
        return False


def _doubtful_part(formula: Formula, ranges: Ranges) -> str | None:
    """Where a formula in the parameters alone is undefined, or cannot be shown to be defined."""
    if _is_defined(formula, ranges, ranges):
        return None
    if bad := next((x for x in _samples(ranges) if not _is_defined(formula, ranges, x)), None):
        return f"is undefined at {in_words(bad)}"
    pending = [(ranges, 0)]
    for _ in range(_MOST_BOXES):
        part, depth = pending.pop()
        if not _is_defined(formula, ranges, part):
            i = depth % len(part)
            middle = (part[i].lo + part[i].hi) / 2
            halves = part[i]._replace(lo=middle), part[i]._replace(hi=middle)
            pending += [((*part[:i], half, *part[i + 1 :]), depth + 1) for half in halves]
        if not pending:
            return None
    near = " and ".join(f"{name} = {float(lo):.4g}" for name, lo, _ in pending[-1][0])
    return f"is undefined, or cannot be shown to be defined, near {near}"


def require_defined_throughout(formula: Formula, ranges: Ranges) -> None:
    """For each log, root and divisor that is in the parameters alone, the innermost first."""
    for part in dict.fromkeys(reversed(list(tree.subformulas(formula)))):
        is_risky = tree.unpacked(part)[0] in ("^", "log") and is_in_parameters(part)
        if is_risky and (doubt := _doubtful_part(part, ranges)):
            raise InputError(f"{show(part)} {doubt}: narrow the range")
