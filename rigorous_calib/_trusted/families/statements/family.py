"""A claim, or the best constant of a bound, for every value of the parameters."""

from gmpy2 import mpq

from ... import reading
from ...checker import conclusion
from ...checker.enclosure import in_words as enclosure_in_words
from ...checker.enclosure import stated_around
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...claims.bound import read_bound, read_range
from ...claims.definition import require_defined
from ...claims.statements.claim import bound_in_words, classes_in_words, is_calibrated
from ...errors import require
from ...formulas import tree
from ...formulas.tree import Formula
from ...intervals.ends import INF, ONE, ZERO
from ...intervals.interval import Interval
from ...problem.problem import Problem
from ...reading import Json
from ...words.formulas import show
from ..parts import MOST_PARTS, Part, fill, volume
from ..ranges import Ranges, in_words, is_inside, read_ranges, restricted

SCOPE = Scope(every_count=True, parameters=True)

Claim = tuple[Formula, mpq, mpq] | None  # a bound with its range of eps, or else calibration

_KEYS = "kind loss scores classes parameters"
_VERDICTS = {"proved": "", "refuted": "failure", "undecided": ""}


def claim_in_words(claim: Claim, problem: Problem) -> str:
    where = in_words(problem.parameters)
    if claim:
        return f"{bound_in_words(*claim, problem.classes)}, for {where}"
    classes = classes_in_words(problem.classes)
    return f"the loss is calibrated (delta_max > 0 on (0, 1]) for {classes}, for {where}"


def require_on_part(claim: Claim, part: Part, problem: Problem) -> None:
    known = part.known
    known.require_admissible(problem.classes)
    if claim is None:
        is_shown = is_calibrated(known)
    else:
        bound, lo, hi = restricted(claim[0], problem, part.ranges), claim[1], claim[2]
        require_defined(known, bound, problem.classes, lo, hi)
        is_shown = any(b == bound and on.lo <= lo and hi <= on.hi for b, on in known.bounds)
    require(is_shown, f"the claim was not shown for {in_words(part.ranges)}")


def _require_on(claim: Claim, ranges: Ranges, known: Facts) -> None:
    require(is_inside(ranges, known.problem.parameters), "a range leaves that of the statement")
    parts = [x for x in known.every(Part) if is_inside(x.ranges, ranges) and volume(x.ranges)]
    require(fill([x.ranges for x in parts], ranges), "the parts do not tile the parameters' ranges")
    for part in parts:
        require_on_part(claim, part, known.problem)


def _at_values(statement: dict[str, Json], key: str, known: Facts) -> str:
    """The same statement about the one loss that statement[key] names, in words."""
    require(type(statement[key]) is dict, f"'{key}' is not an object")
    details, problem = dict(statement[key]), known.problem
    values = reading.record(details.pop("values", None), " ".join(problem.leaves))
    point = read_ranges({name: [x, x] for name, x in values.items()})
    parts = [x for x in known.every(Part) if x.ranges == point]
    require(bool(parts), f"no part of the proof is for {in_words(point)}")
    member = {k: x for k, x in statement.items() if k not in ("parameters", "holds_on")}
    member |= parts[-1].known.problem.to_json() | {key: details}
    for name in member.keys() & {"bound", "shape"}:
        formula = read_bound(member[name], problem.leaves)
        member[name] = tree.to_json(restricted(formula, problem, point))
    words = conclusion.conclude(member, parts[-1].known, ()).conclusion
    return f"With {in_words(point)}: {words.splitlines()[1]}"


def _rate(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, f"{_KEYS} shape lower upper", "worst")
    problem, lower = known.problem, reading.rational(statement["lower"])
    shape = read_bound(statement["shape"], problem.leaves)
    require(lower >= 0, "the lower end is negative")
    if lower > 0:
        _require_on((("*", lower, shape), ZERO, ONE), problem.parameters, known)
    notes, top = [], INF
    if "worst" in statement:
        notes.append(_at_values(statement | {"lower": "0"}, "worst", known))
    if statement["upper"] is not None:
        require("worst" in statement, "the upper end names no value")
        top = reading.rational(statement["upper"])
    c = "c'" if "c" in problem.leaves else "c"  # no parameter has a prime
    ends = enclosure_in_words(c, stated_around(statement, Interval(lower, top)))
    meaning = claim_in_words((("*", c, shape), ZERO, ONE), problem)
    if lower == 0:
        notes.append(f"This is provided that the loss and {show(shape)} are defined throughout.")
    return "\n".join([f"{ends}, for the best {c} with {meaning}.", *notes])


def conclude(statement: dict[str, Json], known: Facts) -> str:
    problem = known.problem
    require(bool(problem.parameters), "the problem has no parameter")
    if reading.choice(statement["kind"], ("claim", "rate")) == "rate":
        return _rate(statement, known)
    is_bound = reading.choice(statement.get("claim"), ("bound", "calibrated")) == "bound"
    verdict = reading.choice(statement.get("verdict"), _VERDICTS)
    keys = f"{_KEYS} claim verdict {_VERDICTS[verdict]}" + " bound eps" * is_bound
    reading.record(statement, keys, "holds_on" * (verdict != "proved"))
    claim: Claim = None
    if is_bound:
        claim = read_bound(statement["bound"], problem.leaves), *read_range(statement["eps"])
    lines = [f"{verdict.capitalize()}: {claim_in_words(claim, problem)}."]
    if verdict == "proved":
        _require_on(claim, problem.parameters, known)
    if verdict == "refuted":
        lines.append(_at_values(statement, "failure", known))
    if "holds_on" in statement:
        boxes = [read_ranges(x) for x in reading.array(statement["holds_on"])]
        require(0 < len(boxes) <= MOST_PARTS, "'holds_on' is empty, or too long")
        for ranges in boxes:
            _require_on(claim, ranges, known)
        lines.append(f"The claim does hold for {', and for '.join(map(in_words, boxes))}.")
    return "\n".join(lines)
