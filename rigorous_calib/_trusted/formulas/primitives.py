"""The functions of one variable from which formulas are built, each with its facts in one place."""

from dataclasses import dataclass
from typing import Any

from gmpy2 import mpq

from ..errors import require
from ..intervals import elementary
from ..intervals.elementary import log, power, rising, x_log_x
from ..intervals.ends import INF, ONE, ZERO, End, is_finite
from ..intervals.interval import REALS, Interval, point

# Enclosures of a point t, and of f(t) - r t there.
Critical = tuple[Interval, Interval]

_HALF_LINE = Interval(ZERO, INF)


@dataclass(frozen=True)
class Primitive:
    """A function f that is smooth on `domain`, except at points that `critical` always lists."""

    name = ""
    domain = REALS

    @property
    def key(self) -> tuple[Any, ...]:
        return (self.name,)

    def at(self, t: End) -> Interval:
        """f(t), or its limit at an end of the domain."""
        raise NotImplementedError

    def critical(self, r: mpq) -> list[Critical]:
        """Every point inside the domain where f' = r or f is not smooth."""
        raise NotImplementedError

    def asymptote(self, end: End) -> End:
        """The limit of f(t)/t at an infinite end. If it is finite and not 0, f(t) - that t -> 0."""
        raise NotImplementedError

    def curvature(self, u: Interval) -> int:
        """1 if f is convex on u, -1 if it is concave, 0 if neither is known."""
        return 0

    def direction(self, u: Interval) -> int:
        """1 if f is non-decreasing on u, -1 if it is non-increasing, 0 if neither is known."""
        return 1

    def inside(self, u: Interval) -> Interval:
        """The domain was proved beforehand, so what lies outside it is overestimation."""
        require(u.meets(self.domain), f"{self.name} is undefined there")
        return u & self.domain

    def over(self, u: Interval) -> Interval:
        return rising(self.at, self.inside(u))

    def tilted_at(self, t: End, r: mpq) -> Interval:
        """f(t) - r t, or its limit."""
        if is_finite(t) or r == 0:
            return self.at(t) - r * t
        return point((self.asymptote(t) - r) * t)

    def tilted(self, r: mpq, u: Interval) -> Interval:
        """The range of f(t) - r t on u: its extremes lie at the ends or at critical points."""
        u = self.inside(u)
        values = self.tilted_at(u.lo, r) | self.tilted_at(u.hi, r)
        for where, value in self.critical(r):
            if where.meets(u):
                values |= value
        return values


@dataclass(frozen=True)
class Exp(Primitive):
    name = "exp"

    def at(self, t: End) -> Interval:
        return elementary.exp(t)

    def critical(self, r: mpq) -> list[Critical]:
        if r <= 0:
            return []
        t = log(r)
        return [(t, t * -r + r)]

    def asymptote(self, end: End) -> End:
        return INF if end is INF else ZERO

    def curvature(self, u: Interval) -> int:
        return 1


@dataclass(frozen=True)
class Log(Primitive):
    name = "log"
    domain = _HALF_LINE

    def at(self, t: End) -> Interval:
        return log(t)

    def critical(self, r: mpq) -> list[Critical]:
        return [(point(1 / r), -log(r) - ONE)] if r > 0 else []

    def asymptote(self, end: End) -> End:
        return ZERO

    def curvature(self, u: Interval) -> int:
        return -1


@dataclass(frozen=True)
class XLogX(Primitive):
    name = "xlogx"
    domain = _HALF_LINE

    def at(self, t: End) -> Interval:
        return x_log_x(t)

    def critical(self, r: mpq) -> list[Critical]:
        t = elementary.exp(r - 1)
        return [(t, -t)]

    def asymptote(self, end: End) -> End:
        return INF

    def curvature(self, u: Interval) -> int:
        return 1

    def direction(self, u: Interval) -> int:
        return 1 if u.lo >= 1 else 0

    def over(self, u: Interval) -> Interval:
        return self.tilted(ZERO, u)


@dataclass(frozen=True)
class Softplus(Primitive):
    name = "softplus"

    def at(self, t: End) -> Interval:
        return elementary.softplus(t)

    def critical(self, r: mpq) -> list[Critical]:
        if not 0 < r < 1:
            return []
        log_r, log_rest = log(r), log(1 - r)
        return [(log_r - log_rest, log_r * -r + log_rest * (r - 1))]

    def asymptote(self, end: End) -> End:
        return ONE if end is INF else ZERO

    def curvature(self, u: Interval) -> int:
        return 1


@dataclass(frozen=True)
class Sigmoid(Primitive):
    name = "sigmoid"

    def at(self, t: End) -> Interval:
        return elementary.sigmoid(t)

    def critical(self, r: mpq) -> list[Critical]:
        if not 0 < 4 * r <= 1:
            return []
        # f (1 - f) = r gives f = (1 + sqrt(1 - 4r))/2 at t = log(f^2/r), and the mirror image.
        value = (power(1 - 4 * r, mpq(1, 2)) + ONE) * mpq(1, 2)
        t = rising(log, value * value * (1 / r))
        return [(t, value - t * r), (-t, t * r - value + ONE)]

    def asymptote(self, end: End) -> End:
        return ZERO

    def curvature(self, u: Interval) -> int:
        return 1 if u.hi <= 0 else -1 if u.lo >= 0 else 0


@dataclass(frozen=True)
class Power(Primitive):
    """t^p for t >= 0, and left * |t|^p for t < 0. p is not 0 or 1, and left is -1, 0 or 1."""

    p: mpq
    left: int
    name = "power"

    @property
    def key(self) -> tuple[Any, ...]:
        return (self.name, self.p, self.left)

    @property
    def is_whole(self) -> bool:
        """Whether this is an ordinary integer power, on both sides of 0."""
        return bool(self.p.denominator == 1 and self.left == (-1) ** (self.p.numerator % 2))

    def at(self, t: End) -> Interval:
        return power(t, self.p) if t >= 0 else power(-t, self.p) * mpq(self.left)

    def critical(self, r: mpq) -> list[Critical]:
        """Those right of 0. `tilted` covers 0 and mirrors the left side."""
        if r * self.p <= 0:
            return []
        t = power(r / self.p, 1 / (self.p - 1))
        return [(t, t * (r / self.p - r))]

    def asymptote(self, end: End) -> End:
        return INF if self.p > 1 else ZERO

    def tilted(self, r: mpq, u: Interval) -> Interval:
        if u.lo >= 0:
            return super().tilted(r, u)
        mirror = -u & _HALF_LINE
        values = (
            super().tilted(-r * self.left, mirror) * mpq(self.left) if self.left else mirror * r
        )
        reaches_right = u.hi > 0 or (u.hi == 0 and self.left == 0)
        return values | super().tilted(r, u & _HALF_LINE) if reaches_right else values

    def over(self, u: Interval) -> Interval:
        return self.at(u.lo) if u.lo == u.hi else self.tilted(ZERO, u)

    def curvature(self, u: Interval) -> int:
        right = -1 if 0 < self.p < 1 else 1
        if u.lo >= 0 or (self.p > 1 and self.left >= 0):
            return right
        return right * self.left if u.hi < 0 or (u.hi == 0 and self.p > 0) else 0

    def direction(self, u: Interval) -> int:
        right = 1 if self.p > 0 else -1
        if u.lo >= 0 or (self.p > 0 and self.left <= 0):
            return right
        return -right * self.left if u.hi < 0 or (u.hi == 0 and self.p > 0) else 0


EXP, LOG, XLOGX, SOFTPLUS, SIGMOID = Exp(), Log(), XLogX(), Softplus(), Sigmoid()
