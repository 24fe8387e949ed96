"""Proposes a function of one variable without its `if`, or without a kink that is not there."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, pairwise, starmap

from gmpy2 import mpq

from ..._trusted.calculus.univariate import Piece, T, derivative, smooth_pieces
from ..._trusted.errors import Rejected, require
from ..._trusted.expansion.expansion import Class, Expansion
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.atoms.product import Product
from ..._trusted.formulas.atoms.step import Step
from ..._trusted.formulas.graph import Node, add, constant, linear, scale, subtract, variable, walk
from ..._trusted.formulas.ranges import span
from ..._trusted.formulas.tree import Formula, mentions, operands, subformulas
from ..._trusted.intervals.ends import ONE, ZERO, End, finite
from ..._trusted.intervals.interval import Interval, point
from ..._trusted.problem.scores import ScoreSet
from ..._trusted.reading import Json
from ..._trusted.rewrites.standard import STANDARD, replace
from ..._trusted.spelling.parts import is_total
from ..._trusted.spelling.rules.respell_pieces import OnPiece, coordinates, leaves_of, range_of
from ..fractions import nearest, texts
from .trees import Place, formula_of, places, weighted

_KINKS = ("abs", "max", "min")
_SHORT_NUMBERS = [mpq(n, 4) for n in range(-40, 41)]  # where a curved test may change its answer


class _InLeaves(Expansion):
    def __init__(self, leaves: dict[Formula, Node]) -> None:
        super().__init__(STANDARD, {})
        self.leaves = leaves

    def _node(self, formula: Formula, bound: dict[str, Class]) -> Node:
        return self.leaves[formula] if formula in self.leaves else super()._node(formula, bound)


def _direction(part: Formula) -> frozenset[tuple[Formula, mpq]] | None:
    """The one weighted sum of leaves that the part depends on, up to a factor."""
    leaves = sorted(leaves_of(part), key=repr)
    if len(leaves) < 2:
        return frozenset((leaf, ONE) for leaf in leaves) or None
    with suppress(Rejected):
        node = _InLeaves({leaf: variable(k) for k, leaf in enumerate(leaves)}).node(part)
        forms = set()
        for u in {node, *(u for x in walk([node]) if not x.is_linear for u in x.args)}:
            if terms := sorted((x.number, w) for w, x in u.parts[1] if x.is_variable):
                forms.add(frozenset((leaves[k], w / terms[0][1]) for k, w in terms))
        if len(forms) == 1 and len(min(forms)) == len(leaves):
            return forms.pop()
    return None


def _switches(part: Formula, leaves: Sequence[Formula]) -> Iterator[Formula]:
    """The formulas at whose zeros the part may change its branch."""
    if type(part) is not tuple or part in leaves:
        return
    args = operands(part)
    if part[0] in ("step", "abs", "^"):
        yield args[0]
    elif part[0] in _KINKS:
        yield from (("+", a, ("*", -ONE, b)) for a, b in combinations(args, 2))
    for operand in args:
        yield from _switches(operand, leaves)


def _zeros(switch: Node, interval: Interval) -> Iterator[mpq]:
    for lo, hi, formula in smooth_pieces(switch, interval):
        offset, terms = formula.parts
        if formula.is_affine:
            yield from (x for x in (-offset / weight for weight, _ in terms) if lo <= x <= hi)
            continue
        for x in _SHORT_NUMBERS:
            with suppress(Rejected):
                if lo < x < hi and (value := span(formula, x)).lo == value.hi == 0:
                    yield x


def _hinge(side: int, at: End) -> Node:
    """How far t lies beyond a point, on that side of it."""
    return STANDARD.maximum([constant(0), linear([(side, T)], -side * finite(at))])


def _at(node: Node, t: End) -> Node:
    return replace(node, {T: constant(finite(t))})


def _is_zero(node: Node, t: End = ZERO) -> bool:
    return span(node, t).meets(point(ZERO))


def _with_powers_merged(node: Node) -> Node:
    """t sqrt(t) as t^(3/2), whose slope has a limit at 0. The checker tests the signs."""
    changes = {}
    for x in (x for x in walk([node]) if isinstance(x.atom, Product)):
        exponents: dict[Node, mpq] = {}
        for u in x.args:
            base, p = (u.args[0], u.atom.p) if isinstance(u.atom, Power) else (u, ONE)
            exponents[base] = exponents.get(base, ZERO) + p
        if len(exponents) < len(x.args):
            changes[x] = STANDARD.multiply(*starmap(STANDARD.power, exponents.items()))
    return replace(node, changes)


class _Function:
    """A part as a function of t, cut into smooth pieces."""

    def __init__(self, place: Place, scores: ScoreSet) -> None:
        self.place = place
        self.leaves = leaves_of(place.part)
        weights = dict(_direction(place.part) or ())
        require(bool(weights), "the part is not a function of one variable")
        self.along = [weights[leaf] / weights[self.leaves[0]] for leaf in self.leaves[1:]]
        interval = range_of(self.leaves, scores).interval
        self.cuts = self._cuts(interval)
        self.pieces = self._pieces(interval)

    def _cuts(self, interval: Interval) -> list[mpq]:
        expansion = _InLeaves(coordinates(self.leaves, self.along, T))
        found = set[mpq]()
        for switch in _switches(self.place.part, self.leaves):
            with suppress(Rejected):
                found.update(_zeros(expansion.node(switch), interval))
        return sorted(x for x in found if interval.lo < x < interval.hi)

    def _on(self, lo: End, hi: End) -> Node:
        return OnPiece(self.leaves, self.along, lo, hi).node(self.place.part)

    def _pieces(self, interval: Interval) -> list[Piece]:
        """A cut across which nothing changes is left out."""
        found: list[Piece] = []
        for lo, hi in pairwise([interval.lo, *self.cuts, interval.hi]):
            formula = self._on(lo, hi)
            is_same = bool(found) and found[-1].formula is formula
            goes_on = is_same and _is_zero(subtract(self._on(lo, lo), _at(formula, lo)))
            found.append(Piece(found.pop().lo if goes_on else lo, hi, formula))
        return found

    def _bend(self, left: Piece, right: Piece) -> mpq:
        rise = span(derivative(subtract(right.formula, left.formula)), left.hi)
        require(rise.is_bounded, "a slope is infinite")
        return finite(rise.lo) if rise.is_exact else nearest(float(rise.lo), 10**6)

    def with_hinges(self) -> Iterator[Node]:
        """One piece continued everywhere, and a hinge at each kink. The shortest come first."""
        bends = [self._bend(*pair) for pair in pairwise(self.pieces)]
        if min(bends, default=0) < 0 and all(x.formula.is_affine for x in self.pieces):
            return  # a difference of hinges hides that the function is bounded
        joints = [piece.lo for piece in self.pieces[1:]]
        found = []
        for base, piece in enumerate(self.pieces):
            sides = [-1] * base + [1] * (len(joints) - base)
            hinges = zip(bends, map(_hinge, sides, joints), strict=True)
            found.append(add(piece.formula, linear(hinges)))
        yield from sorted(dict.fromkeys(found), key=lambda x: (len(x.parts[1]), len(walk([x]))))

    def _clamped(self, piece: Piece) -> Node:
        """The piece's formula, at the point of the piece that is nearest to t."""
        lo, hi, formula = piece
        has_left, has_right = lo in self.cuts, hi in self.cuts
        t = T
        if has_left and has_right:
            inside = scale(
                -1, STANDARD.maximum([scale(-1, _hinge(1, lo)), constant(finite(lo - hi))])
            )
            t = linear([(1, inside)], finite(lo))
        elif has_left:
            t = linear([(1, _hinge(1, lo))], finite(lo))
        elif has_right:
            t = linear([(-1, _hinge(-1, hi))], finite(hi))
        return _with_powers_merged(replace(formula, {T: t}))

    def _jumps(self, left: Piece, right: Piece) -> Iterator[Node]:
        """What the function rises by on reaching their common end, and on leaving it."""
        at = finite(left.hi)
        value = self._on(at, at)
        reached = STANDARD.call(Step(), linear([(1, T)], -at))
        passed = linear([(-1, STANDARD.call(Step(), linear([(-1, T)], at)))], 1)
        for test, rise in (
            (reached, subtract(value, _at(left.formula, at))),
            (passed, subtract(_at(right.formula, at), value)),
        ):
            if not _is_zero(rise):
                yield STANDARD.multiply(rise, test)

    def with_clamps(self) -> Iterator[Node]:
        """Each piece takes t only as far as its own ends, so no branch is used outside them."""
        jumps = [x for pair in pairwise(self.pieces) for x in self._jumps(*pair)]
        if not (jumps and is_total(self.place.part)):
            joints = [(-1, _at(piece.formula, piece.lo)) for piece in self.pieces[1:]]
            yield add(*map(self._clamped, self.pieces), linear(joints), *jumps)

    def step(self, node: Node) -> Json:
        t = weighted(list(zip([ONE, *self.along], self.leaves, strict=True)))
        new = formula_of(node, lambda x: t if x is T else None)
        hints = {"along": texts(self.along), "cuts": texts(self.cuts)}
        return self.place.step("respell_pieces", new) | hints


def _hides_a_kink(part: Formula) -> bool:
    """Whether a kink lies under an exponential, as it does in a softplus that cannot overflow."""
    curved = (x for x in subformulas(part) if type(x) is tuple and x[0] in ("exp", "softplus"))
    return any(mentions(x, kink) for x in curved for kink in _KINKS)


def _has_branches(part: Formula) -> bool:
    """Whether a step multiplies something that varies, as it does in an `if`."""
    products = (x for x in subformulas(part) if type(x) is tuple and x[0] == "*")
    return any(mentions(x, "step") and sum(map(_varies, operands(x))) > 1 for x in products)


def _varies(part: Formula) -> bool:
    return bool(leaves_of(part))


def without_branches(loss: Formula, scores: ScoreSet) -> Iterator[Json]:
    for place in places(loss, _direction) if _has_branches(loss) or _hides_a_kink(loss) else ():
        has_branches = _has_branches(place.part)
        if has_branches or _hides_a_kink(place.part):
            with suppress(Rejected):
                function = _Function(place, scores)
                with suppress(Rejected):
                    yield from map(function.step, function.with_hinges())
                if has_branches:
                    yield from map(function.step, function.with_clamps())


def with_padded_logs_kept(loss: Formula) -> Iterator[Json]:
    """log(c + q) as log(c + min(q, 1)). Else the separable form writes it as a slow logsumexp."""
    for place in places(loss, lambda _: None):
        match place.part:
            case ("log", ("+", ("q", _) as q, mpq() as c) | ("+", mpq() as c, ("q", _) as q)):
                new = ("log", ("+", c, ("min", q, ONE)))
                yield place.step("respell_pieces", new) | {"along": [], "cuts": []}
