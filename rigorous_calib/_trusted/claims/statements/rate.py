"""Both ends of the best constant: the supremum of the c >= 0 with delta_max >= c * shape."""

from gmpy2 import mpq

from ... import limits, reading
from ...checker.enclosure import in_words, numeral, stated_around
from ...checker.facts import Facts
from ...checker.scope import Scope
from ...errors import Rejected, require
from ...expansion.substitution import substitute
from ...formulas import tree
from ...formulas.tree import Formula
from ...intervals.ends import INF, ZERO, End, finite, is_finite
from ...intervals.interval import Interval
from ...reading import Json
from ...words.formulas import show
from ..bands import Bands, Binary
from ..bound import expand, read_bound
from ..definition import require_defined
from ..facts import Roof, Zero
from ..powers import exponent
from ..roofs import serves
from .claim import classes_in_words, require_bound

SCOPE = Scope(every_count=True, any_target=True)


def ratio(known: Facts, shape: Formula, classes: int, eps: mpq) -> End:
    """An upper bound on delta_max / shape at this class count and eps."""
    node = require_defined(known, shape, classes, eps, eps)
    least = Bands(Binary(known), eps, eps)[node].whole.lo
    require(least > 0, f"the shape was not shown to be positive at eps = {eps}")
    top = ZERO if Zero(classes, eps) in known.every(Zero) else known.upper(eps, classes)
    return top / finite(least) if is_finite(top) else INF


def require_vanishing(known: Facts, shape: Formula, classes: int) -> None:
    """That delta_max / shape tends to 0 with eps, at this class count."""
    largest = known.problem.target.largest_regret
    node = require_defined(known, shape, classes, ZERO, largest)
    is_positive = Bands(Binary(known), largest, largest)[node].whole.lo > 0
    if (power := exponent(node)) is None or not is_positive:
        raise Rejected("the shape is not a positive multiple of a power of eps")
    usable = [x for x in known.every(Roof) if x.classes == classes or serves(known, x.classes)]
    others = [exponent(expand(x.formula, x.classes)[0]) for x in usable if x.lo == 0]
    require(any(x is not None and x > power for x in others), "no roof is a higher power of eps")


def _worst(value: Json, shape: Formula, known: Facts) -> tuple[End, str]:
    reading.record(value, "eps classes")
    eps = reading.rational(value["eps"])
    classes = reading.integer(value["classes"], 2, limits.CLASSES)
    require(known.problem.classes in ("all", classes), "the worst case has another class count")
    require(0 <= eps <= known.problem.target.largest_regret, "the worst eps is out of range")
    if eps == 0:
        require_vanishing(known, shape, classes)
        return ZERO, f"At K = {classes}, the ratio of delta_max to the shape tends to 0 with eps."
    top = ratio(known, shape, classes, eps)
    if top == 0:
        return top, f"At K = {classes}, delta_max({eps}) = 0, so the loss is not calibrated."
    return top, f"The upper end comes from eps = {eps} at K = {classes}."


def _risk(shape: Formula, power: mpq, lower: mpq, known: Facts) -> str:
    """Jensen's inequality, for a shape that is a convex power of eps."""
    risk = "excess 0-1 risk" if known.problem.is_zero_one else "expected regret"
    if shape in ("eps", ("^", "eps", power)):
        share = f"x/({lower})" if "/" in numeral(lower) else f"x/{numeral(lower)}"
        relation = f"r <= {share}" if power == 1 else f"r <= ({share})^({1 / power})"
    else:
        relation = f"{show(('*', lower, substitute(shape, 'eps', 'r')))} <= x"
    return f"So with a surrogate excess risk of x, the {risk} r has {relation}."


def conclude(statement: dict[str, Json], known: Facts) -> str:
    reading.record(statement, "kind loss scores classes shape lower upper", "worst instead")
    classes, largest = known.problem.classes, known.problem.target.largest_regret
    shape, lower = read_bound(statement["shape"]), reading.rational(statement["lower"])
    power = exponent(require_defined(known, shape, classes, ZERO, largest))
    require(lower >= 0, "the lower end is negative")
    top, *notes = _worst(statement["worst"], shape, known) if "worst" in statement else (INF,)
    stated = stated_around(statement, Interval(lower, top))
    if lower > 0:
        bound = tree.to_json(("*", lower, shape))
        require_bound({"bound": bound, "eps": ["0", str(largest)]}, known)
    if lower > 0 and power is not None and power >= 1:
        notes.append(_risk(shape, power, lower, known))
    if "instead" in statement:
        other = require_bound(reading.record(statement["instead"], "bound eps"), known)
        notes.append(f"Another shape works: {other}.")
    meaning = f"{show(('*', 'c', shape))} for every eps in (0, {largest}]"
    head = f"{in_words('c', stated)}, for the best c with delta_max >= {meaning}"
    return "\n".join([f"{head} and {classes_in_words(classes)}.", *notes])
