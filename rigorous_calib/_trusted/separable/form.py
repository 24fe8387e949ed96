"""Recognises a separable loss from its formula. docs/rules/separable.md has the proofs."""

from contextlib import suppress
from dataclasses import dataclass

from gmpy2 import mpq

from ..calculus.univariate import T, derivative, smooth_pieces
from ..errors import Rejected, require
from ..expansion.domain import unmet
from ..formulas.atoms.exp import Exp
from ..formulas.atoms.softplus import Softplus
from ..formulas.graph import Node, add, linear, scale, subtract
from ..formulas.ranges import Ranges, span
from ..formulas.tree import mentions
from ..intervals.ends import INF, NEG_INF, ONE, ZERO
from ..intervals.interval import REALS, Interval
from ..problem.problem import Classes, Problem
from ..problem.scores import ScoreSet
from ..rewrites.standard import STANDARD as algebra
from ..rewrites.standard import replace
from ..work import cached
from .shifts import unshifted
from .sums import COUNT, UNIT, Sums, Y, split


@dataclass(frozen=True)
class Separable:
    """psi(t_y) + sum_k phi(t_k), with each t_k inside `interval` and, unless None, sum `total`.

    It has the problem's G and H, up to one constant, for each of the problem's class counts.
    psi and phi are defined and continuous inside the interval, whose ends change no infimum.
    With a sum, total / K lies inside the interval.
    """

    psi: Node
    phi: Node
    interval: Interval
    total: mpq | None
    sharpness: mpq | None  # t = softmax(sharpness * s), or t = s if None

    @cached
    def term(self, q: mpq) -> Node:
        """What a class of probability q adds to the risk."""
        node = linear([(q, self.psi), (1, self.phi)])
        # softplus(u) - u is bounded below only when it is written as softplus(-u).
        for weight, x in node.parts[1]:
            if isinstance(x.atom, Softplus):
                mirror = add(x.args[0], algebra.call(x.atom, scale(-1, x.args[0])))
                other = linear([(1, node), (-weight, x), (weight, mirror)])
                node = min(node, other, key=lambda f: len(f.parts[1]))
        return node


def separable(problem: Problem) -> Separable | None:
    if mentions(problem.loss, "step"):
        return None
    direct = Sums(problem.classes, None)
    with suppress(Rejected):
        return _relaxed(_read(problem, direct))
    if problem.scores.ignores_shifts:
        if mentions(problem.loss, "sparsemax") or mentions(problem.loss, "entmax"):
            with suppress(Rejected):
                return Separable(*unshifted(problem), REALS, None, None)
        # A sum of exp(b s_k) suggests the temperature.
        exponents = [f.args[0] for f in direct.sums if isinstance(f.atom, Exp)]
        rates = [u.parts[1][0][0] for u in exponents if u.is_affine]
        with suppress(Rejected):
            sharpness = next((rate for rate in rates if rate > 0), ONE)
            return _relaxed(_read(problem, Sums(problem.classes, sharpness)))
    return None


def _read(problem: Problem, sums: Sums) -> Separable:
    rest, phi = sums.loss(problem.loss), []
    for function, name in sums.sums.items():
        terms = split(rest, name)
        require(terms.keys() <= {UNIT, name}, "the loss is not linear in a sum over the classes")
        rest, weight = (terms.get(key, linear([])) for key in (UNIT, name))
        require(not weight.variables, "the weight of a sum is not a constant")
        phi.append(algebra.multiply(weight, function))
    terms = split(rest, Y)
    require(terms.pop(UNIT, UNIT).variables <= COUNT.variables, "a common shift changes the loss")
    require(not any(a.variables for a in terms.values()), "the weight of psi is not a constant")
    psi = replace(add(*(algebra.multiply(a, b) for b, a in terms.items())), {Y: T})

    direct = sums.sharpness is None
    each = _interval(problem.scores, problem.classes) if direct else Interval(NEG_INF, ZERO)
    box = [each, each, REALS, Interval(mpq(2), INF)] + [REALS] * len(sums.sums)
    coordinates = T.variables | Y.variables  # these stay clear of their ends
    failed = unmet(
        sums.obligations.values(), Ranges(box), lambda u, _: bool(u.variables & coordinates)
    )
    require(failed is None, "the loss was not shown to be defined")
    if direct:
        return Separable(psi, add(*phi), each, problem.scores.total, None)
    in_q = (replace(f, {T: algebra.log(T)}) for f in (psi, add(*phi)))
    return Separable(next(in_q), next(in_q), Interval(ZERO, ONE), ONE, sums.sharpness)


def _interval(scores: ScoreSet, classes: Classes) -> Interval:
    if classes == "all" and scores.total is not None:
        require(scores.lo <= 0 <= scores.hi, "the score set is empty for large K")
    require(scores.has_interior(2 if classes == "all" else classes), "the scores have no interior")
    if scores.total is not None and scores.lo == 0:
        return Interval(ZERO, min(scores.hi, scores.total))
    return scores.interval


def _relaxed(form: Separable) -> Separable:
    """A proper loss on the simplex is least at t = p even without the sum, so that is dropped."""
    if (form.interval.lo, form.interval.hi, form.total) != (0, 1, 1):
        return form
    with suppress(Rejected):
        psi, phi = (smooth_pieces(f, form.interval) for f in (form.psi, form.phi))
        require(len(psi) == len(phi) == 1, "the loss has a kink")
        slope = derivative(psi[0].formula)
        offset, terms = slope.parts
        tilted = [(w, algebra.multiply(T, term)) for w, term in terms]
        level = linear([(offset, T), *tilted, (1, derivative(phi[0].formula))])
        if not level.variables and span(slope, ZERO, ONE).hi <= 0:
            penalty = subtract(form.phi, algebra.multiply(level, T))
            return Separable(form.psi, penalty, form.interval, None, form.sharpness)
    return form
