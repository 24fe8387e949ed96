"""The sign of a function on the open interval of its field: by factors, else by bisection."""

from collections import deque

from ...calculus.univariate import inner_point
from ...errors import require
from ...intervals.ends import NEG_INF, ZERO, End, is_finite
from .functions import Box, Function, strict_sign
from .polynomials import Polynomial, enclose, factored, has_root, variables

_ORDER = 6  # derivatives taken before a part is split
_PARTS = 200


def _is_nowhere_zero(factor: Polynomial, box: Box) -> bool:
    """A factor in one variable must be irreducible."""
    field, used = box.field, variables(factor)
    if len({c > 0 for c in factor.coeffs()}) == 1 and all(map(field.is_positive, used)):
        return True
    field.spend(len(factor))
    if len(used) > 1:
        return bool(strict_sign(enclose(factor, box)))
    reach = box[used[0]]
    if has_root(factor, reach.lo, reach.hi):
        return False
    at_an_end = factor.total_degree() == 1 and not strict_sign(enclose(factor, box))
    return not at_an_end or field.is_strictly_monotone(used[0])


def _sign_by_factors(f: Function, box: Box, strict: bool) -> int:
    """A sign that f keeps on the box's interval, or 0 if its factors do not show one."""
    scale, factors = factored(f.top)
    if not all((n % 2 == 0 and not strict) or _is_nowhere_zero(p, box) for p, n in factors):
        return 0
    t = inner_point(box.a, box.b)
    inside = Box(f.field, t, t)
    sign = int(scale > 0) - int(scale < 0)
    for p in [f.bottom, *(p for p, n in factors if n % 2)]:
        sign *= strict_sign(enclose(p, inside))
    return sign


def _least(chain: list[Function], order: int, box: Box, anchor: Box, way: int) -> End:
    """A lower bound on way^order times that derivative, by walking from an end of the box."""
    if order == len(chain):
        chain.append(chain[-1].derivative())
    f = chain[order] * way**order
    direct = f.values(box).lo
    if direct < 0 and _sign_by_factors(f, box, False) > 0:
        return ZERO
    if direct >= 0 or order == _ORDER or (start := f.values(anchor).lo) is NEG_INF:
        return direct
    fall = (box.b - box.a) * min(ZERO, _least(chain, order + 1, box, anchor, way))
    return max(direct, start + fall) if is_finite(fall) else direct


def _holds_by_parts(f: Function, strict: bool) -> bool:
    chain, pending = [f], deque([(f.field.lo, f.field.hi)])
    for _ in range(_PARTS):
        a, b = pending.popleft()
        box, middle = Box(f.field, a, b), inner_point(a, b)
        if f.limit(middle).lo <= 0 and (strict or f.limit(middle).hi < 0):
            return False
        walks = (_least(chain, 0, box, Box(f.field, t, t), way) for t, way in ((a, 1), (b, -1)))
        if not any(least > 0 if strict else least >= 0 for least in walks):
            pending += [(a, middle), (middle, b)]
        if not pending:
            return True
    return False


def is_positive(f: Function, strict: bool = True) -> bool:
    """True only if f > 0, or f >= 0 when not strict, on all of its open interval."""
    if f.is_zero:
        return not strict
    whole = Box(f.field, f.field.lo, f.field.hi)
    if sign := _sign_by_factors(f, whole, strict):
        return sign > 0
    if not strict:
        return _holds_by_parts(f, False)
    # One at a time, since a factor that tends to 0 would hide the sign of the others.
    doubtful = (p for p, _ in factored(f.top)[1] if not _is_nowhere_zero(p, whole))
    return f.sign_of(f.top) == f.sign_of(f.bottom) and all(
        _holds_by_parts(Function(f.field, p * f.sign_of(p)), True) for p in doubtful
    )


def is_non_negative(f: Function) -> bool:
    return is_positive(f, strict=False)


def sign(f: Function) -> int:
    """The sign of a function that must be nowhere 0."""
    guess = f.sign_of(f.top) * f.sign_of(f.bottom)
    require(is_positive(f * guess), "a function was not shown to stay away from 0")
    return guess
