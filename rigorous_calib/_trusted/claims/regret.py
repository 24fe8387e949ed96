"""How much more an action costs than the best one."""

from gmpy2 import mpq

from ..problem.target import Point, Target


def regret_of(target: Target, p: Point, action: int) -> mpq:
    return max(target.regret(p, action, other) for other in target.actions(len(p)))
