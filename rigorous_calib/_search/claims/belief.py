"""What the samples suggest of a bound that was neither proved nor refuted."""

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots
from ..._trusted.intervals.ends import End, is_finite

_LEAST_SAMPLE = mpq(1, 10**7)  # a smaller one is mostly the error of its witness
_NO_ROOM = 1e-3


def belief(rooms: dict[mpq, End], samples: Knots) -> str | None:
    """For the user. `rooms` says how far each sample lies over the bound."""
    shares = {
        eps: float(room / value)
        for eps, value in samples
        if eps in rooms and is_finite(room := rooms[eps]) and value > _LEAST_SAMPLE
    }
    if not shares:
        return None
    eps = min(shares, key=shares.__getitem__)
    if abs(shares[eps]) < _NO_ROOM:
        return (
            f"unchecked: the search believes that the bound holds with no room at eps = {eps},"
            " so a slightly smaller one may be provable"
        )
    if shares[eps] < 0:
        return f"unchecked: the search believes that the bound fails at eps = {eps}"
    return (
        "unchecked: the search believes the bound,"
        f" which is at least {shares[eps]:.1%} under each of its samples of delta_max"
    )
