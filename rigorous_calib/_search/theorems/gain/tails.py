"""Proposes where a tail of the ties begins, and its step."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

from gmpy2 import mpq

from ...._trusted.calculus.univariate import T
from ...._trusted.errors import Rejected
from ...._trusted.formulas.ranges import span
from ...._trusted.inequalities.goals import Goal, reduced
from ...._trusted.intervals.ends import ONE, ZERO, is_finite
from ...._trusted.intervals.interval import Interval
from ...._trusted.reading import Json
from ...._trusted.theorems.gain.aims import Aim, Parabola
from ...._trusted.theorems.gain.tails import Tail
from ...budget import Budget
from ...inequalities.boxes import Unproved, prove
from .landscape import Landscape
from .links import Linked, find_link

_NEAR_DEPTHS = (4, 7, 10, 14, 20, 30, 45, 70, 100)
_NEAR_REACHES = (mpq(3, 4), mpq(1, 2), mpq(1, 4), mpq(1, 16), mpq(63, 64))
_DRAGS = (mpq(1, 2), mpq(1, 64))
_BOXES = 60


def _constant(aim: Aim, last: mpq) -> mpq:
    """The least that a tail must reach, or about that."""
    if isinstance(aim, Parabola):
        return aim.constant
    powers = [mpq(2) ** n for n in range(-30, 60)]
    return next((c for c in powers if aim.is_under_parabola(c, last)), powers[-1])


def _seems_true(goal: Goal) -> bool:
    side = goal.box[T]
    if not is_finite(side.hi):
        places = [side.lo + x for x in (0, 1, 3, 10, 100)]
    elif not is_finite(side.lo):
        places = [side.hi - x for x in (0, 1, 3, 10, 100)]
    else:
        places = [side.hi / 2**n for n in (0, 2, 5, 10, 200)]
    return all(span(goal.cases[0][0].node, t).hi >= 0 for t in places)


def _proof(goal: Goal, budget: Budget) -> list[Json]:
    """At 0, a low power of t mostly clears the pole, and spares the prover its search."""
    for power in ("0", "1") if goal.box[T].lo == 0 else ():
        with suppress(Unproved):
            entry = ["times", 0, power]
            return [entry, *prove(reduced(goal, entry)[0], budget, _BOXES // 4, rewrites=False)]
    return prove(goal, budget, _BOXES)


def _tail(
    goals_of: Callable[[Tail], list[Goal]], reaches: Sequence[mpq], constant: mpq, budget: Budget
) -> Json | None:
    for reach, drag in product(reaches, _DRAGS):
        tail = Tail(reach, drag, constant)
        with suppress(Rejected, Unproved):
            goals = goals_of(tail)
            if all(map(_seems_true, goals)):
                proofs = [_proof(goal, budget) for goal in goals]
                return {key: str(x) for key, x in tail._asdict().items()} | {"proofs": proofs}
    return None


def near_tails(land: Landscape, aim: Aim, budget: Budget) -> Iterator[tuple[Json, Linked | None]]:
    """Tails at 0, the longest first, each with the link that starts at its end."""
    ties = land.ties
    for end in (mpq(1, 2**n) for n in _NEAR_DEPTHS if not budget.spent):
        linked = find_link(ties, end, budget)
        goals = partial(Tail.root_goals, bends=ties.bends, end=end)
        if ties.convex and (tail := _tail(goals, _NEAR_REACHES, _constant(aim, 2 * end), budget)):
            yield tail | {"to": str(end)}, linked
        mean = land.mean(linked and linked.link, Interval(ZERO, end))
        goals = partial(Tail.pole_goals, bends=ties.bends, end=end, mean=mean)
        if tail := _tail(goals, _NEAR_REACHES, _constant(aim, 2 * mean), budget):
            yield tail | {"to": str(end), "mean": str(mean)}, linked


def far_tails(land: Landscape, aim: Aim, way: int, budget: Budget) -> Iterator[tuple[Json, mpq]]:
    """Tails at way * infinity, the longest first, each with its finite end."""
    ties, constant = land.ties, _constant(aim, ONE)
    origin = ties.start if is_finite(ties.start) else ZERO
    goals_of = Tail.far_goals if way > 0 else Tail.low_goals
    for length in (mpq(2) ** n for n in range(24) if not budget.spent):
        end = origin + way * length
        reaches = [mpq(2) ** n for n in range(-6, 24) if 2**n <= length + 1]
        goals = partial(lambda at, tail: goals_of(tail, ties.bends, at), end)
        if tail := _tail(goals, reaches, constant, budget):
            yield tail, end
