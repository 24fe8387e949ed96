"""delta_max is at least what parting the two top scores of a separable loss gains.

The mean x of those two scores is cut into strips. docs/rules/gain.md has the proof.
"""

from collections.abc import Iterator
from itertools import pairwise

from gmpy2 import mpq

from ... import limits, reading
from ...checker.facts import Bound, Fact, Facts, Floor
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...inequalities.goals import Goal, check
from ...intervals.ends import HALF, INF, ONE, ZERO, finite
from ...intervals.interval import Interval
from ...reading import Json
from ..gain.aims import Aim, Parabola, Polygon
from ..gain.links import Link
from ..gain.tails import Tail
from ..gain.ties import Ties

SCOPE = Scope(every_count=True)
_OPTIONAL = "convex_to link near far"


def _aim(step: Json) -> Aim:
    if "floor" not in step:
        reading.record(step, "rule constant end strips", _OPTIONAL)
        aim = Parabola(reading.rational(step["constant"]), reading.rational(step["end"]))
        require(aim.constant > 0 and 0 < aim.end <= 1, "the parabola does not rise in (0, 1]")
        return aim
    reading.record(step, "rule floor strips", _OPTIONAL)
    knots = tuple(
        (g, y) for g, y in (reading.rationals(x, 2) for x in reading.array(step["floor"]))
    )
    require(0 < len(knots) <= limits.KNOTS, "a floor has no knots, or too many")
    rises = all(a < b and u <= v for (a, u), (b, v) in pairwise(knots))
    require(rises and knots[0][0] >= 0 and knots[-1][0] <= 1, "the floor does not rise in [0, 1]")
    return Polygon(knots)


def _mean(proof: Json, ties: Ties, strip: Interval, link: Link | None) -> mpq:
    """Wrong scores in the strip with a larger m are no better than some at its upper end."""
    mean = reading.rational(proof["mean"])
    require(0 < mean <= HALF, "a mean is not in (0, 1/2]")
    if mean < HALF:
        require(strip.hi < ties.end, "a tie has no room to rise")
        fall = ties.bends.least_fall(strip)
        require(link is not None and mean * fall >= link.pull(ties.bends, strip), "the link fails")
    return mean


def _tail(proof: Json) -> Tail:
    return Tail(*(reading.rational(proof[key]) for key in Tail._fields))


def _check_tail(proof: Json, goals: list[Goal], last: mpq, aim: Aim) -> None:
    for goal, entries in zip(goals, reading.array(proof["proofs"], len(goals)), strict=True):
        check(goal, entries)
    require(aim.is_under_parabola(_tail(proof).constant, last), "a tail falls short")


def _near(proof: Json, ties: Ties, aim: Aim) -> mpq:
    """Checks the ties up to the end of this tail, and returns that end."""
    end = reading.rational(reading.record(proof, "to reach drag constant proofs", "mean")["to"])
    if not ties.on_simplex:
        _check_tail(proof, _tail(proof).low_goals(ties.bends, end), ONE, aim)
        return end
    require(0 < end < HALF, "a tail at 0 does not lie inside the simplex")
    if "mean" in proof:
        mean = reading.rational(proof["mean"])
        require(mean > 0, "a mean is not in (0, 1/2]")
        _check_tail(proof, _tail(proof).pole_goals(ties.bends, end, mean), 2 * mean, aim)
    else:
        require(ties.convex, "the terms were not shown to be convex")
        _check_tail(proof, _tail(proof).root_goals(ties.bends, end), 2 * end, aim)
    return end


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    aim = _aim(step)
    ties = Ties(known, reading.rational(step["convex_to"]) if "convex_to" in step else None)
    require(ties.swap_reaches(aim), "a swap falls short where the terms are not convex")
    start = _near(step["near"], ties, aim) if "near" in step else ties.start
    start = finite(start, "the ties have no lower end, and no tail there")
    link = None
    if "link" in step:
        require(ties.on_simplex and ties.convex, "the link needs convex terms on the simplex")
        link = Link.read(step["link"], ties.bends, ties.classes, start)
    if "mean" in step.get("near", ()):
        _mean(step["near"], ties, Interval(ZERO, start), link)
    strips = reading.array(step["strips"])
    for proof in strips:
        reading.record(proof, "to mean stretches leaps")
        end = reading.rational(proof["to"])
        require(start <= end <= ties.end, "the strips must rise to the highest tie")
        strip = Interval(start, end)
        link = link and link.raised(ties.bends, strip)
        ties.check_strip(strip, _mean(proof, ties, strip, link), proof, aim)
        start = end
    if ties.end is INF:
        proof = reading.record(step.get("far"), "reach drag constant proofs")
        _check_tail(proof, _tail(proof).far_goals(ties.bends, start), ONE, aim)
    else:
        require(bool(strips) and start == ties.end, "the strips stop short of the highest tie")
    if isinstance(aim, Polygon):
        yield Floor(aim.knots)
    else:
        yield Bound(("*", aim.constant, ("^", "eps", mpq(2))), aim.start, aim.end)
        yield Property("calibrated")
