"""A part that is a function of one variable is replaced by one that equals it on every piece."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Fact, Facts
from ...checker.scope import Scope
from ...errors import Rejected, require
from ...expansion.expansion import Class, Expansion
from ...formulas.graph import Node, constant, linear, scale, subtract, variable
from ...formulas.tree import Formula, indices, mentions, operands
from ...inequalities.signs.conversion import functions
from ...inequalities.signs.functions import Function
from ...inequalities.signs.prover import is_non_negative, is_positive
from ...intervals.ends import ONE, ZERO, End, finite, is_finite
from ...problem.scores import ScoreSet
from ...reading import Json
from ...rewrites.standard import STANDARD
from ..parts import change, is_total

SCOPE = Scope(every_count=True, any_target=True)
_MOST_CUTS = 64


def leaves_of(formula: Formula) -> list[Formula]:
    """The outermost parts that are a variable or have an index, each once, from left to right."""
    if type(formula) is str or indices(formula):
        return [formula]
    return list(dict.fromkeys(leaf for x in operands(formula) for leaf in leaves_of(x)))


def range_of(leaves: Sequence[Formula], scores: ScoreSet) -> ScoreSet:
    """An interval that holds the variable."""
    match leaves:
        case [("s", _)]:
            return scores
        case [("q", _)]:
            return ScoreSet(ZERO, ONE, open=True)
    return ScoreSet()


def coordinates(leaves: Sequence[Formula], along: Sequence[mpq], t: Node) -> dict[Formula, Node]:
    """The leaves, if t is the first plus `along` times the others, and those are free."""
    others = [variable(k) for k in range(1, len(leaves))]
    first = linear([(1, t), *((-weight, x) for weight, x in zip(along, others, strict=True))])
    return dict(zip(leaves, [first, *others], strict=True))


class OnPiece(Expansion):
    """Writes a formula out for lo < t < hi, or for t = lo = hi. Refuses what may be undefined."""

    def __init__(
        self, leaves: Sequence[Formula], along: Sequence[mpq], lo: End, hi: End, jumps: bool = True
    ) -> None:
        super().__init__(STANDARD, {})
        self.jumps = jumps  # whether the stated loss has a step
        self.leaves = coordinates(leaves, along, T if lo < hi else constant(finite(lo)))
        self.ends = (lo, hi) if lo < hi else (ZERO, ONE)  # a constant is the same on any interval

    def function(self, node: Node) -> Function:
        """Refuses a node that mentions a variable other than t."""
        return functions([node], *self.ends)[0]

    def _needs(self, argument: Node, need: str, formula: Formula) -> None:
        f = self.function(argument)
        is_met = is_positive(f, strict=need != "non-negative")
        require(is_met or (need == "non-zero" and is_positive(f * -1)), "a piece may be undefined")

    def _node(self, formula: Formula, bound: Mapping[str, Class]) -> Node:
        if type(formula) is str or indices(formula):
            require(formula in self.leaves, "the new part has a leaf that the old one lacks")
            return self.leaves[formula]
        op = formula[0] if type(formula) is tuple else None
        if op == "*":
            return self._product(operands(formula))
        if op not in ("step", "abs", "max", "min"):
            return super()._node(formula, {})
        args = list(map(self.node, operands(formula)))
        if op == "step":
            return self._step(self.function(args[0]))
        if op == "min":
            return scale(-1, self._largest([scale(-1, u) for u in args]))
        return self._largest([args[0], scale(-1, args[0])] if op == "abs" else args)

    def _largest(self, entries: Sequence[Node]) -> Node:
        for entry in entries:
            if all(is_non_negative(self.function(subtract(entry, x))) for x in entries):
                return entry
        raise Rejected("a kink may lie inside a piece")

    def _step(self, f: Function) -> Node:
        if is_non_negative(f):
            return constant(1)
        require(is_positive(f * -1), "a step may jump inside a piece")
        return constant(0)

    def _product(self, factors: Sequence[Formula]) -> Node:
        """In a loss with a step, a factor 0 makes the product 0, even if another is undefined."""
        defined = []
        for factor in factors:
            with suppress(Rejected):
                defined.append(self.node(factor))
        has_value = len(defined) == len(factors) or (self.jumps and constant(0) in defined)
        require(has_value, "a factor may be undefined on a piece, or may jump inside it")
        return self.algebra.multiply(*defined)


def _pieces(interval: ScoreSet, cuts: Sequence[mpq]) -> list[tuple[End, End]]:
    """Open intervals and single points, which together make up the interval."""
    ends = [interval.lo, *cuts, interval.hi]
    require(len(cuts) <= _MOST_CUTS, f"there are over {_MOST_CUTS} cuts")
    require(all(a < b for a, b in pairwise(ends)), "the cuts do not rise inside the range")
    points = cuts if interval.open else list(filter(is_finite, ends))
    return [*pairwise(ends), *((x, x) for x in points)]


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule at loss along cuts", "group")
    old, new, fact = change(step, known)
    leaves = leaves_of(old)
    require(bool(leaves) and all(map(is_total, leaves)), "a leaf is missing, or may be undefined")
    along = reading.rationals(step["along"], len(leaves) - 1)
    jumps = mentions(known.problem.as_stated.loss, "step")
    for lo, hi in _pieces(range_of(leaves, known.problem.scores), reading.rationals(step["cuts"])):
        piece = OnPiece(leaves, along, lo, hi, jumps)
        difference = piece.function(subtract(piece.node(old), piece.node(new)))
        require(difference.is_zero, f"the parts were not shown to be equal from {lo} to {hi}")
    yield fact
