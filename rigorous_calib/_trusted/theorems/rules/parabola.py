"""Where convex terms bend at a tie, delta_max <= c eps^2 for small eps."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import limits, reading
from ...calculus.univariate import derivative, smooth_pieces
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Roof
from ...errors import require
from ...formulas.graph import Node, linear
from ...formulas.ranges import span
from ...intervals.ends import HALF, ZERO, finite
from ...intervals.interval import point
from ...reading import Json
from ...separable.form import Separable
from ...separable.terms import Terms, recognised
from ..forms import margin

SCOPE = Scope(every_count=True)


def read_form(name: Json, classes: int, known: Facts) -> tuple[Separable, mpq, int]:
    """Convex terms, the probability at which two classes tie, and how many terms the gap moves."""
    known.require_admissible(classes)
    is_margin = reading.choice(name, ("terms", "margin")) == "margin"
    require(classes == 2 or not is_margin, "the margin is for two classes")
    terms = Terms(margin(known)) if is_margin else recognised(known, classes)
    require(terms.convex, "the terms were not shown to be convex")
    if terms.form.total is not None:
        return terms.form, mpq(1, classes), 2
    require(classes == 2 or terms.psi_falls, "psi was not shown to be non-increasing")
    return terms.form, HALF, 1 if is_margin else 2


def _slope(f: Node, form: Separable, left: mpq, right: mpq) -> Node:
    pieces = [x for x in smooth_pieces(f, form.interval) if x.lo < left < right < x.hi]
    require(bool(pieces), "the window does not lie strictly between two kinks or ends")
    return derivative(pieces[0].formula)


def least_constant(form: Separable, share: mpq, left: mpq, right: mpq, end: mpq) -> mpq:
    """A c such that one term gains at most c eps^2, when its probability moves by eps/2."""
    require(0 < end <= 2 * share, f"the range of eps does not lie in (0, {2 * share}]")
    psi, phi = (_slope(f, form, left, right) for f in (form.psi, form.phi))
    slope = linear([(share, psi), (1, phi)])
    level = point(ZERO)
    if form.total is not None:
        require(left < form.total * share < right, "equal scores lie outside the window")
        level = span(slope, form.total * share)
    for way in (1, -1):
        moved = linear([(1, slope), (way * end / 2, psi)])
        is_held = span(moved, left).hi <= level.lo and level.hi <= span(moved, right).lo
        require(is_held, "a best score may leave the window")
    bend, fall = span(derivative(slope), left, right).lo, span(psi, left, right)
    require(bend > 0, "the term was not shown to bend on the window")
    steepest = finite(max(fall.hi, -fall.lo), "the slope of psi was not bounded on the window")
    return steepest**2 / (8 * finite(bend))


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule form classes window end constant")
    classes = reading.integer(step["classes"], 2, limits.CLASSES)
    require(known.problem.classes in ("all", classes) or classes == 2, "it has another class count")
    form, share, moving = read_form(step["form"], classes, known)
    left, right = reading.rationals(step["window"], 2)
    end, constant = reading.rational(step["end"]), reading.rational(step["constant"])
    is_enough = constant >= least_constant(form, share, left, right, end) * moving
    require(is_enough, "the constant is too small")
    yield Roof(("*", constant, ("^", "eps", mpq(2))), ZERO, end, classes)
