"""Shows that the top score of nearly best wrong scores stays inside the band."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...errors import require
from ...formulas.graph import Node, add, constant, scale, subtract
from ...inequalities.derivatives import partial
from ...inequalities.goals import Above, Goal
from ...inequalities.spans import Span
from ...intervals.ends import INF, finite
from ...reading import Json
from ...rewrites.standard import STANDARD as algebra
from ...rewrites.standard import replace
from ...separable.sums import COUNT, Y
from .coupled import Coupled
from .hypotheses import Hypothesis
from .regions import exponent, others, vectors
from .tails import is_coercive, is_coercive_in_shift

_UNDER_LOG_2 = mpq(2, 3)
_TOP, _BOTTOM = (f"a tie may lie at the {end} of the band" for end in ("top", "bottom"))


def _count(form: Coupled) -> Node:
    return COUNT if form.problem.classes == "all" else constant(form.problem.classes)


def _rates(form: Coupled) -> tuple[Node, Node]:
    """The slopes in the coordinate T of one class: of its own loss, and of that of the class Y."""
    chain = ((partial(form.loss, total), partial(term, T)) for total, term in form.sums.items())
    cross = add(*(algebra.multiply(*pair) for pair in chain))
    return replace(add(cross, partial(form.loss, Y)), {Y: T}), cross


def _level(form: Coupled, step: Json, key: str) -> mpq:
    level = reading.rational(step[key])
    require(form.total is None, "a fixed sum lets no score move alone")
    require(form.lo < level < form.hi, f"'{key}' does not lie among the scores")
    return level


def _raising(form: Coupled, floor: mpq) -> Hypothesis:
    """For a class under the floor, when some other class is as high."""
    single = vectors(form)
    box = single.box(single.each, is_between=False) | {T: Span(form.lo, floor, lo_open=True)}
    changes = {}
    for total in form.sums:
        if u := exponent(form, total):
            changes[total] = algebra.exp(add(u, others(total)))
            box[others(total)] = Span(_UNDER_LOG_2, INF, hi_open=True)
    falls = [Above(scale(-1, replace(rate, changes))) for rate in _rates(form)]
    return Hypothesis("floor", "no class pays for a rise of a low score", Goal(box, [falls]))


def turning(form: Coupled, step: Json, key: str) -> Hypothesis:
    """The risk rises with a high score of class 2, and falls with a low score of class 1."""
    level, (own, cross) = _level(form, step, key), _rates(form)
    is_alone = own.variables | cross.variables <= T.variables | COUNT.variables
    require(is_alone, "the slope of the risk in one score depends on the others")
    if key == "high":
        side = Span(level, form.hi, hi_open=True)
        signs = [Above(cross, strict=True), Above(add(own, cross))]
    else:
        side = Span(form.lo, level, lo_open=True)
        uniform = add(subtract(own, cross), algebra.multiply(_count(form), cross))
        signs = [Above(scale(-1, own), strict=True), Above(scale(-1, uniform))]
    goal = Goal(vectors(form).constants | {T: side}, [signs])
    return Hypothesis(key, f"a very {key} score is never the best", goal)


def _under_top(form: Coupled, band: Span, step: Json) -> Iterator[Hypothesis]:
    if form.simplex is not None:
        require(band.hi > form.simplex / 2, _TOP)
    elif "high" in step:
        require(band.hi > _level(form, step, "high"), _TOP)
        yield turning(form, step, "high")
    else:
        require(band.hi == form.hi, _TOP)
        require(form.hi is INF, "a step may leave the score set, which has a largest score")
        require(is_coercive(form, 1), "the loss was not shown to grow as a wrong score rises")


def _over_bottom(form: Coupled, band: Span, step: Json) -> Iterator[Hypothesis]:
    if "floor" in step:
        floor = _level(form, step, "floor")
        require(band.lo < floor, _BOTTOM)
        yield _raising(form, floor)
    elif form.total is None:
        require(band.lo == form.lo, _BOTTOM)
        if "low" in step:
            yield turning(form, step, "low")
        else:
            require(is_coercive(form, -1), "the loss was not shown to grow as all scores fall")
    elif band.lo > form.lo:
        lead = Above(subtract(form.total, scale(finite(band.lo), _count(form))), strict=True)
        goal = Goal(vectors(form).constants, [[lead]])
        yield Hypothesis("ties", "equal scores lie inside the band", goal)


def ties_inside(form: Coupled, band: Span, step: Json) -> Iterator[Hypothesis]:
    is_held = not form.has_shifted_terms or all(is_coercive_in_shift(form, w) for w in (1, -1))
    require(is_held, "the loss was not shown to grow with a common shift of the scores")
    yield from _under_top(form, band, step)
    yield from _over_bottom(form, band, step)
