"""What moving the scores by a constant vector gains, on the region of one action.

The change of each loss is bounded by a linear function of the slopes of its terms. So it is
enough to know linear inequalities between those slopes.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import permutations, product
from typing import Literal, NamedTuple

from gmpy2 import mpq

from .. import reading
from ..errors import require
from ..formulas.atoms.exp import Exp
from ..formulas.atoms.logsumexp import LogSumExp
from ..formulas.atoms.power import Power
from ..formulas.atoms.softplus import Softplus
from ..formulas.graph import Node, add, constant, linear, scale, subtract, variable
from ..formulas.ranges import Ranges
from ..intervals.ends import ZERO, End
from ..intervals.interval import REALS
from ..pointwise.boxes import Box
from ..pointwise.model import Model
from ..problem.problem import Problem
from ..reading import Json
from ..rewrites.standard import STANDARD as algebra
from ..rewrites.standard import replace
from ..work import spend
from .problem import Decreasing
from .regions import walls_in

_SQUARE, _SQUARED_HINGE = Power(mpq(2), 1), Power(mpq(2), 0)


class Term(NamedTuple):
    """A convex function of affine arguments, with its derivative by each."""

    number: int
    kind: Literal["logsumexp", "exp", "square", "squared hinge"]
    args: tuple[Node, ...]
    slopes: tuple[Node, ...]


class Pair(NamedTuple):
    """The one action costs regrets[y] more than the other."""

    taken: int
    better: int
    regrets: tuple[mpq, ...]


def pairs(problem: Problem, size: int) -> Iterator[Pair]:
    """Those in which the one action is worse for some outcome."""
    corners = [[mpq(int(k == y)) for k in range(size)] for y in range(size)]
    for a, b in permutations(problem.target.actions(size), 2):
        regrets = tuple(problem.target.regret(corner, a, b) for corner in corners)
        if max(regrets) > 0:
            yield Pair(a, b, regrets)


def _is_affine(node: Node) -> bool:
    return all(x.is_variable or not x.variables for _, x in node.parts[1])


def _term(number: int, node: Node) -> Term:
    atom, args = node.atom, node.args
    require(all(map(_is_affine, args)), "a term of the loss has an argument that is not affine")
    if isinstance(atom, LogSumExp | Softplus):
        args = args if isinstance(atom, LogSumExp) else (constant(0), *args)
        totals = (algebra.logsumexp([subtract(v, u) for v in args]) for u in args)
        return Term(number, "logsumexp", args, tuple(algebra.exp(scale(-1, x)) for x in totals))
    if isinstance(atom, Exp):
        return Term(number, "exp", args, (node,))
    if atom == _SQUARE:
        return Term(number, "square", args, (scale(2, args[0]),))
    require(atom == _SQUARED_HINGE, f"a term of the loss is a {atom.name} that has no slopes here")
    return Term(number, "squared hinge", args, (scale(2, algebra.maximum([constant(0), *args])),))


def speed(node: Node, direction: Sequence[mpq]) -> mpq:
    """How fast the affine part of a node changes along the direction."""
    return sum((w * direction[x.number] for w, x in node.parts[1] if x.is_variable), ZERO)


def derivative(term: Term, speeds: list[mpq]) -> Node:
    return linear(zip(speeds, term.slopes, strict=True))


def _swapped(node: Node, k: int) -> Node:
    return replace(node, {variable(k): variable(k + 1), variable(k + 1): variable(k)})


class Moves:
    """Each loss is affine, but for terms with positive weights."""

    def __init__(self, model: Model) -> None:
        self.model = model
        numbers = {node: number for number, node in enumerate(model.graph.nodes)}
        curved = [[(w, x) for w, x in f.parts[1] if x.args and x.variables] for f in model.losses]
        require(all(w > 0 for row in curved for w, _ in row), "a term has a negative weight")
        self.terms = {x: _term(numbers[x], x) for row in curved for _, x in row}
        self.weights = [[(w, self.terms[x]) for w, x in row] for row in curved]
        self.slopes = {
            f"{term.number}.{i}": slope
            for term in self.terms.values()
            for i, slope in enumerate(term.slopes)
        }

    def direction(self, value: Json) -> tuple[mpq, ...]:
        d = reading.rationals(value, self.model.dim)
        stays = self.model.problem.scores.recedes(d, [1] * len(d))
        require(stays or self.gains_by_sorting, "a move leaves the score set")
        return d

    def changes(self, d: Sequence[mpq], of: Callable[[Term, list[mpq]], Node]) -> list[Node]:
        """The change of each loss, given that of a term whose arguments change by so much."""
        each = {term: of(term, [speed(u, d) for u in term.args]) for term in self.terms.values()}
        return [
            linear([(weight, each[term]) for weight, term in row], speed(loss, d))
            for loss, row in zip(self.model.losses, self.weights, strict=True)
        ]

    @cached_property
    def gains_by_sorting(self) -> bool:
        """Whether the scores are decreasing, and sorting any real ones raises no loss."""
        span, reals = range(self.model.dim), Ranges([REALS] * self.model.dim)
        partials = [self.changes([mpq(k == i) for k in span], derivative) for i in span]
        return isinstance(self.model.problem.scores, Decreasing) and all(
            reals[subtract(by_next, _swapped(by_this, k))].lo >= 0
            for k in span[:-1]
            for by_this, by_next in zip(partials[k], partials[k + 1], strict=True)
        )


def _level(term: Term, i: int) -> Node:
    """Slope i is a rising function of this, the same for each such term of its kind."""
    return term.args[0] if len(term.args) == 1 else subtract(term.args[i], term.args[1 - i])


class Region:
    """The scores of one action lie in `box`, and there each of the `facts` is at least 0."""

    def __init__(self, moves: Moves, action: int) -> None:
        whole, self.walls = moves.model.box(), walls_in(moves.model.graph, action)
        bounds = [list(row) for row in whole.bounds]
        for offset, weight, a, b in filter(None, map(whole.as_difference, self.walls)):
            bounds[a][b] = min(bounds[a][b], (-offset / weight, 0))
        self.box = Box(bounds, (), whole.counts, whole.total)
        self.facts = {f"wall {b}": scale(-1, wall) for b, wall in enumerate(self.walls)}
        scores = [variable(k) for k in range(moves.model.dim)]
        for a, b in whole.pairs:
            self.facts[f"order {a}"] = subtract(scores[b], scores[a])
        if whole.total is not None:
            self._equal("sum", add(*scores), whole.total)
        for term in moves.terms.values():
            if term.kind == "logsumexp":
                self._equal(f"{term.number} sum", add(*term.slopes), mpq(1))
            if term.kind == "squared hinge":
                self.facts[f"{term.number} line"] = subtract(term.slopes[0], scale(2, term.args[0]))
        if not self.box.is_empty:
            for first, second in product(moves.terms.values(), repeat=2):
                self._order(first, second)

    def _equal(self, name: str, node: Node, value: mpq) -> None:
        self.facts[f"{name} >="] = linear([(1, node)], -value)
        self.facts[f"{name} <="] = linear([(-1, node)], value)

    def _order(self, high: Term, low: Term) -> None:
        """Facts of the form ratio * a slope of the one term >= a slope of the other."""
        spend(3)
        for (i, above), (j, below) in product(enumerate(high.slopes), enumerate(low.slopes)):
            if high is low and high.kind == "logsumexp":  # below = above * exp(lead)
                ratio = self._exp_above(subtract(low.args[j], high.args[i]))
            elif high.kind == low.kind and max(len(high.args), len(low.args)) <= 2:
                lead = subtract(_level(low, j), _level(high, i))
                ratio = mpq(1) if lead in self.walls or self.box[lead].hi <= 0 else None
            else:
                return
            if ratio and above is not below:
                name = f"{high.number}.{i} >= {low.number}.{j}"
                self.facts[name] = subtract(scale(ratio, above), below)

    def _exp_above(self, lead: Node) -> mpq | None:
        """A rational bound on exp(lead), if lead is a sum of logs plus what is at most 0 here."""
        logs = linear(part for part in lead.parts[1] if not part[1].variables)
        rests = [subtract(lead, wall) for wall in self.walls if wall.variables == lead.variables]
        rests += [logs] if self.box[subtract(lead, logs)].hi <= 0 else []
        ratios = (algebra.exp(rest).rational for rest in rests if not rest.variables)
        return min(filter(None, ratios), default=None)

    def most(self, node: Node, weights: Json) -> End:
        """An upper bound on the node. Facts with positive weights can only raise it."""
        require(type(weights) is dict, "the weights of the facts are not an object")
        terms = [(reading.rational(w), self.facts.get(name)) for name, w in weights.items()]
        used = [(weight, fact) for weight, fact in terms if fact and weight >= 0]
        require(len(used) == len(terms), "a fact is not known here, or has a negative weight")
        return self.box[linear([(mpq(1), node), *used])].hi


def regions(moves: Moves) -> list[Region]:
    model = moves.model
    return [Region(moves, action) for action in model.problem.target.actions(model.size)]
