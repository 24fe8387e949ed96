"""Lemmas that bound w f(t) - a t from below on an interval, for an atom f of one argument."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gmpy2 import iroot, mpq

from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.atoms.sigmoid import Sigmoid
from ..._trusted.formulas.unary import Unary
from ..._trusted.intervals import elementary
from ..._trusted.intervals.ends import INF, NEG_INF, ONE, ZERO, End, finite, is_finite
from ..._trusted.intervals.interval import HALF_LINE, REALS, Interval, point
from ..script import Script, conjunction, real
from .nodes import function

_TINY = mpq(1, 2**400)  # a positive number below this is enclosed from 0, to keep numerals short
_EXACT = {"exp": "exp_0", "ln": "ln_1", "sigmoid": "sigmoid_zero", "bell": "bell_zero"}


def unit_of(size: mpq, bits: int) -> mpq:
    """A power of 2 near size / 2^bits."""
    return mpq(2) ** (size.numerator.bit_length() - size.denominator.bit_length() - bits)


def rounded(x: mpq, unit: mpq) -> mpq:
    return mpq(x // unit) * unit


class Value(NamedTuple):
    """An enclosure of a closed term, and the lemmas that give it."""

    range: Interval
    lemmas: tuple[str, ...] = ()


def exact_power(t: mpq, p: mpq) -> str:
    """The tactic for power t p = v, where v is rational."""
    if t == 0:
        return "apply power_zero; lra"
    n, d = int(p.numerator), int(p.denominator)
    root = mpq(iroot(t.numerator, d)[0], iroot(t.denominator, d)[0])
    return f"apply (power_exact {real(root)} {d} {max(n, 0)} {max(-n, 0)}); numbers; lra"


def enclosed(script: Script, term: str, true: Interval, exact: str | None = None) -> Value:
    """The enclosure is widened, so that the Interval library reaches it with some more bits."""
    if true.is_exact and exact:
        return Value(true, (script.lemma("value", f": {term} = {true.lo}", f"{exact}."),))
    if not true.is_bounded:
        return Value(REALS)
    lo, hi = finite(true.lo), finite(true.hi)
    cancels = term.startswith(("ln", "softplus", "xlogx", "logsumexp", "bell"))
    unit = unit_of(max(abs(lo), abs(hi), ONE if cancels else _TINY), script.bits)
    lo, hi = rounded(lo, unit) - unit, rounded(hi, unit) + 2 * unit
    proof = f"numeric {script.bits + 30}%positive."
    return Value(Interval(lo, hi), (script.lemma("value", f": {lo} <= {term} <= {hi}", proof),))


def value(script: Script, name: str, t: mpq, true: Interval) -> Value:
    exact = "unfold xlogx; rewrite ?ln_1; lra" if name == "xlogx" else None
    return enclosed(script, f"{name} {real(t)}", true, exact or f"exact {_EXACT.get(name)}")


def power_value(script: Script, t: mpq, p: mpq) -> Value:
    true = elementary.power(t, p)
    exact = exact_power(t, p) if true.is_exact else None
    return enclosed(script, f"power {real(t)} {real(p)}", true, exact)


class Arc(NamedTuple):
    """A function that bends one way on a domain. `lemma` says so, for any weight of that sign."""

    atom: Unary
    text: str  # of the function at t
    bend: int
    domain: Interval
    lemma: str
    signs: str  # a tactic that adds the signs of the function and its slope at t
    value: Callable[[mpq], Value]
    slope: Callable[[mpq], Value]
    has_tangent_at_zero: bool = True
    has_pole: bool = False  # at 0, so t > 0 is a premise


def _power_arc(script: Script, p: mpq) -> Arc:
    def slope(t: mpq) -> Value:
        found = power_value(script, t, p - 1)
        return found._replace(range=found.range * p)

    signs = f"pose proof (power_nonneg t {real(p)}); pose proof (power_nonneg t {real(p - 1)})"
    return Arc(
        Power(p, 0),
        f"power t {real(p)}",
        -1 if 0 < p < 1 else 1,
        HALF_LINE,
        f"bends_power {real(p)} {real(p - 1)}",
        signs,
        lambda t: power_value(script, t, p),
        slope,
        has_tangent_at_zero=p > 1,
        has_pole=p < 0,
    )


def arcs(script: Script, atom: Unary) -> list[Arc]:
    """Those of a power are right of 0 only."""
    if isinstance(atom, Power):
        return [_power_arc(script, atom.p)]
    name = function(atom)

    def own(t: mpq) -> Value:
        return value(script, name, t, atom.at(t))

    def sigmoid(t: mpq) -> Value:
        return value(script, "sigmoid", t, Sigmoid().at(t))

    def bell(t: mpq) -> Value:
        return value(script, "bell", t, Sigmoid().at(t) * Sigmoid().at(-t))

    def log_plus_one(t: mpq) -> Value:
        found = value(script, "ln", t, elementary.log(t))
        return found._replace(range=found.range + ONE)

    arc = Arc(atom, f"{name} t", 1, REALS, f"bends_{name}", "idtac", own, own)
    between = "pose proof (sigmoid_range t)"
    if name == "exp":
        return [arc._replace(signs="pose proof (exp_pos t)")]
    if name == "softplus":
        return [arc._replace(signs=f"{between}; pose proof (softplus_range t)", slope=sigmoid)]
    if name == "sigmoid":
        arc = arc._replace(signs=f"{between}; pose proof (bell_pos t)", slope=bell)
        left = arc._replace(domain=-HALF_LINE, lemma="bends_sigmoid_left")
        return [left, arc._replace(bend=-1, domain=HALF_LINE, lemma="bends_sigmoid_right")]
    arc = arc._replace(domain=HALF_LINE, has_tangent_at_zero=False)
    if name == "xlogx":
        return [arc._replace(slope=log_plus_one)]
    signs = "pose proof (Rinv_0_lt_compat t ltac:(lra))"
    return [arc._replace(bend=-1, signs=signs, slope=lambda t: Value(point(1 / t)), has_pole=True)]


class Tilt(NamedTuple):
    """A lemma: for t from lo to hi, least <= w * f t - a * t. An idle end is infinite."""

    least: End
    lemma: str = ""
    lo: End = NEG_INF
    hi: End = INF


def within(t: str, lo: End, hi: End) -> list[str]:
    return [f"{lo} <= {t}"] * is_finite(lo) + [f"{t} <= {hi}"] * is_finite(hi)


class _OnArc:
    """The ways to bound g(t) = w f(t) - a t on an arc."""

    def __init__(self, script: Script, arc: Arc, w: mpq, a: mpq) -> None:
        self.script = script
        self.arc = arc
        self.w = w
        self.a = a
        self.is_convex = w * arc.bend > 0
        self.bends = f"({arc.lemma} {real(w if self.is_convex else -w)} ltac:(lra)) {real(a)}"

    def tilt(
        self, least: End, tactic: str, values: Sequence[Value], lo: End = NEG_INF, hi: End = INF
    ) -> Tilt:
        if not is_finite(least):
            return Tilt(NEG_INF)
        domain = self.arc.domain
        premises = within("t", max(lo, domain.lo), min(hi, domain.hi))
        premises += ["0 < t"] * self.arc.has_pole
        claim = f"{least} <= {real(self.w)} * {self.arc.text} - {real(self.a)} * t"
        cited = "".join(f"pose proof {x}. " for value in values for x in value.lemmas)
        proof = f"intros T. {cited}{tactic}; lra."
        lemma = self.script.lemma("tilt", f"t : {conjunction(premises)} -> {claim}", proof)
        return Tilt(least, lemma, lo, hi)

    def height(self, t: mpq) -> tuple[End, Value]:
        if t == 0 and self.arc.has_pole:
            return NEG_INF, Value(REALS)
        found = self.arc.value(t)
        return found.range.least(self.w) - self.a * t, found

    def slope(self, t: End) -> tuple[Interval, Value]:
        if not is_finite(t) or (t == 0 and not self.arc.has_tangent_at_zero):
            return REALS, Value(REALS)
        found = self.arc.slope(t)
        return found.range * self.w - self.a, found

    def at_point(self, t: mpq) -> Tilt:
        least, found = self.height(t)
        return self.tilt(least, f"replace t with {real(t)} by lra", [found], t, t)

    def from_tangent(self, t: mpq, lo: End = NEG_INF, hi: End = INF) -> Tilt:
        least, found = self.height(t)
        tactic = f"use (convex_from {self.bends} {real(t)} t)"
        return self.tilt(least, tactic, [found, self.slope(t)[1]], lo, hi)

    def stationary(self, where: Interval) -> Tilt:
        t = finite(where.lo)
        if where.is_exact and self.slope(t)[0].is_exact:
            return self.from_tangent(t)
        unit = unit_of(ONE if self.arc.has_tangent_at_zero and t <= 1 else t, self.script.bits // 2)
        unit = min(unit, unit_of(abs(t), 4)) if self.arc.domain is not REALS else unit
        u, v = rounded(t, unit) - unit, rounded(t, unit) + 2 * unit
        (least, found), (left, first), (right, second) = self.height(u), *map(self.slope, (u, v))
        if not left.hi <= 0 <= right.lo:
            return Tilt(NEG_INF)
        tactic = f"use (convex_between {self.bends} {real(u)} {real(v)} t)"
        return self.tilt(least + left.lo * (v - u), tactic, [found, first, second])

    def in_the_limit(self) -> Tilt:
        """The infimum over the whole arc, where the signs of f give it."""
        name = self.arc.atom.name
        w = self.w
        a = self.a
        if name == "sigmoid" and a == 0:
            return self.tilt(min(w, ZERO), self.arc.signs, [])
        is_signed = a == 0 and name in ("exp", "power", "softplus")
        if w > 0 and (is_signed or (name == "softplus" and a == w)):
            return self.tilt(ZERO, self.arc.signs, [])
        return Tilt(NEG_INF)

    def convex(self, lo: End, hi: End) -> Tilt:
        if self.slope(lo)[0].lo >= 0:
            return self.from_tangent(finite(lo), lo=lo)
        if self.slope(hi)[0].hi <= 0:
            return self.from_tangent(finite(hi), hi=hi)
        for where, _ in self.arc.atom.critical(self.a / self.w):
            if where.is_bounded and where.meets(self.arc.domain):
                return self.stationary(where)
        return Tilt(NEG_INF)

    def concave(self, lo: End, hi: End) -> Tilt:
        # The slope of f lies strictly between its limits at the two ends.
        atom = self.arc.atom
        side = 1 if self.arc.bend > 0 else -1
        far = ZERO if atom.name in ("sigmoid", "log") else atom.asymptote(INF)
        near = ZERO if atom.name != "log" and not self.arc.has_pole and side > 0 else None
        rises = is_finite(lo) and far * self.w - self.a >= 0
        falls = is_finite(hi) and near is not None and -self.a <= 0
        if rises or falls:
            end = finite(lo if rises else hi)
            least, found = self.height(end)
            tactic = f"{self.arc.signs}; use (concave_from {self.bends} {real(end)} t)"
            return self.tilt(least, tactic, [found], *((lo, INF) if rises else (NEG_INF, hi)))
        if not (is_finite(lo) and is_finite(hi)):
            return Tilt(NEG_INF)
        left, first = self.height(lo)
        right, second = self.height(hi)
        tactic = f"use (concave_between {self.bends} {real(lo)} {real(hi)} t)"
        return self.tilt(min(left, right), tactic, [first, second], lo, hi)

    def best(self, u: Interval) -> Tilt:
        u &= self.arc.domain
        if u.is_exact:
            found = self.at_point(finite(u.lo))
        else:
            found = self.convex(u.lo, u.hi) if self.is_convex else self.concave(u.lo, u.hi)
        return max(self.in_the_limit(), found, key=lambda tilt: tilt.least)


def tangent(script: Script, atom: Unary, w: mpq, a: mpq, t: mpq) -> str | None:
    """A lemma that w f - a id is least at t, where its slope is exactly 0 and f has one arc."""
    (arc, *others), is_power = arcs(script, atom), isinstance(atom, Power)
    way = _OnArc(script, arc, w, a)
    if others or not way.is_convex or (arc.domain is not REALS and t <= 0):
        return None
    slope, found = way.slope(t)
    if not (slope.is_exact and slope.lo == 0):
        return None
    term = f"{real(w)} * {function(atom)} {{0}} - {real(a)} * {{0}}"
    premise = "True" if arc.domain is REALS else "0 < t"
    cited = "".join(f"pose proof {x}. " for x in found.lemmas)
    proof = f"intros T. {cited}{'rewrite !signed_right by lra. ' * is_power}"
    proof += f"use (convex_from {way.bends} {real(t)} t); lra."
    claim = f"{term.format(real(t))} <= {term.format('t')}"
    return script.lemma("tangent", f"t : {premise} -> {claim}", proof)


def _sides(script: Script, atom: Unary, w: mpq, a: mpq, u: Interval) -> list[tuple[Tilt, str]]:
    """The bounds left and right of 0, each with the tactic that uses it."""
    pieces = arcs(script, atom)
    sides = []
    if u.lo < 0 and not isinstance(atom, Power):
        found = _OnArc(script, pieces[0], w, a).best(u)
        sides.append((found, f"use ({found.lemma} t)"))
    elif u.lo < 0 and isinstance(atom, Power) and atom.left:
        mirror = _OnArc(script, pieces[0], w * atom.left, -a).best(-u)
        found = mirror._replace(lo=-mirror.hi, hi=-mirror.lo)
        sides.append((found, f"rewrite signed_left by lra; use ({found.lemma} (- t))"))
    elif u.lo < 0:
        left = u & -HALF_LINE
        found = Tilt(left.least(-a), "", *((u.lo, INF) if a < 0 else (NEG_INF, left.hi)))
        sides.append((found, "rewrite signed_left by lra"))
    if u.hi > 0 or u.lo >= 0:
        found = _OnArc(script, pieces[-1], w, a).best(u)
        shown = "rewrite signed_right by lra; " * isinstance(atom, Power)
        sides.append((found, f"{shown}use ({found.lemma} t)"))
    return sides


def tilted(script: Script, atom: Unary, w: mpq, a: mpq, u: Interval, sign: str | None) -> Tilt:
    """The lemma has the premise `sign` too, which keeps t in the domain of f."""
    pieces = arcs(script, atom)
    if len(pieces) == 1 and not isinstance(atom, Power):
        return _OnArc(script, pieces[0], w, a).best(u)
    sides = _sides(script, atom, w, a, u)
    least = min(found.least for found, _ in sides)
    if not is_finite(least):
        return Tilt(NEG_INF)
    tactics = [tactic for _, tactic in sides]
    both = f"destruct (Rle_dec t 0); [{' | '.join(tactics)}]"
    premise = conjunction(within("t", u.lo, u.hi) + ([sign] if sign else []))
    if len(sides) == 2 and sides[0][0].lo is NEG_INF and sides[1][0].hi is INF:
        u, premise = REALS, "True"
    claim = f"{least} <= {real(w)} * {function(atom)} t - {real(a)} * t"
    proof = f"intros T. {both if len(sides) == 2 else tactics[0]}; lra."
    return Tilt(least, script.lemma("tilt", f"t : {premise} -> {claim}", proof), u.lo, u.hi)
