"""Claims that touch delta_binary, or the LLW bound, at eps = 0 or everywhere."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from ..._trusted.claims.bound import K, expand
from ..._trusted.errors import Rejected
from ..._trusted.formulas import tree
from ..._trusted.formulas.atoms.max import Max
from ..._trusted.formulas.atoms.power import Power
from ..._trusted.formulas.graph import Node, subtract, walk
from ..._trusted.formulas.tree import Formula
from ..._trusted.formulas.unary import Unary
from ..._trusted.inequalities.goals import reduced
from ..._trusted.inequalities.signs.functions import T_INDEX, Function
from ..._trusted.inequalities.signs.polynomials import X, from_flint, variables
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..._trusted.separable.form import Separable
from ..._trusted.theorems.core import read_core
from ..._trusted.theorems.forms import decoupled, margin
from ..._trusted.theorems.rules import dominated
from ..budget import Attempt, Budget
from ..claims.inequality import Inequality
from ..draft import Draft
from ..inequalities.boxes import Unproved, prove
from .facts import add_facts, cores
from .points import stated

_FORMS = ("decoupled", "margin")
_BOXES = 300


def _inverse(q: Function) -> Formula | None:
    """The score as a formula in q, if q = (a y + b)/(c y + d) with y a power of one generator."""
    used = {*variables(q.top), *variables(q.bottom)}
    if len(used) != 1:
        return None
    (i,) = used
    n = int(max(q.top.degrees()[i], q.bottom.degrees()[i]))
    parts = [part for p in (q.top, q.bottom) for part in divmod(p, X[i] ** n)]
    if not all(part.is_constant() for part in parts):
        return None
    a, b, c, d = (from_flint(part.leading_coefficient()) for part in parts)
    y = ("*", ("+", ("*", d, "t"), -b), ("^", ("+", a, ("*", -c, "t")), mpq(-1)))
    field = q.field
    if i == T_INDEX:
        return ("*", mpq(field.side), ("^", y, mpq(field.order, n)))
    kind, argument, unit = field.generators[i]
    slope = argument.derivative()
    if kind == "log" or variables(slope.top) or variables(slope.bottom) or slope.is_zero:
        return None
    rate = from_flint(slope.top.leading_coefficient())
    offset = from_flint((argument - field.t * rate).top.leading_coefficient())
    line = ("*", 1 / (n * unit), ("log", y)) if kind == "exp" else ("^", y, 1 / (n * unit))
    return ("*", 1 / rate, ("+", line, -offset))


def _inverse_of_power(form: Separable) -> Formula | None:
    """For phi = a multiple of (c t)_+^p, where c^p is irrational and q may be (c t)^(p - 1)."""
    terms = [term for _, term in form.phi.parts[1]]
    if len(terms) != 1 or not isinstance(power := terms[0].atom, Power):
        return None
    weights = [weight for weight, _ in terms[0].args[0].parts[1]]
    return ("*", 1 / weights[0], ("^", "t", 1 / (power.p - 1)))


def _kinks(bound: Node, lo: mpq, hi: mpq) -> list[str]:
    """Where an affine argument of a max or a power in the bound changes sign."""
    switches = [x.args[0] for x in walk([bound]) if isinstance(x.atom, Unary)]
    switches += [
        subtract(*x.args) for x in walk([bound]) if isinstance(x.atom, Max) and len(x.args) == 2
    ]
    lines = [u.parts for u in switches if u.is_affine and u.variables == {0}]
    roots = {-offset / terms[0][0] for offset, terms in lines}
    return [str(root) for root in sorted(roots) if lo < root < hi]


def closed_forms(draft: Draft, name: str, bound: Formula, lo: mpq, hi: mpq) -> Iterator[Json]:
    """A step that lacks only its given bound, if the best score has a formula."""
    form: Separable = margin(draft.known) if name == "margin" else decoupled(draft.known, 2)
    cuts = _kinks(expand(bound, draft.problem.classes)[0], lo, hi)
    for ends in cores(form):
        core, score = list(map(stated, ends)), None
        with suppress(Rejected):
            score = _inverse(read_core(core, form).q) or _inverse_of_power(form)
        if score is not None:
            step = {"rule": "closed_form", "form": name, "core": core, "score": tree.to_json(score)}
            claim = {"bound": tree.to_json(bound), "eps": [stated(lo), stated(hi)], "cuts": cuts}
            yield step | claim
            return


def _steps(draft: Draft, name: str, bound: Formula, lo: mpq, hi: mpq) -> Iterator[Json]:
    for step in closed_forms(draft, name, bound, lo, hi):
        yield from (step | {"given": tree.to_json(x)} for x, _ in draft.known.bounds[::-1])


def compare_binary(
    problem: Problem, bound: Formula, lo: mpq, hi: mpq, budget: Budget
) -> Attempt | None:
    """A whole proof of delta_max >= bound from lo to hi, if delta_binary has a closed form."""
    draft = Draft.of(problem)
    add_facts(draft, budget)
    if any(given == bound for given, _ in draft.known.bounds):
        return Attempt(draft.steps)
    # The comparison is made on an open range, so one eps gets some room to its left.
    lo = lo if lo < hi else lo * mpq(1023, 1024)
    names = _FORMS if draft.known.bounds else ()
    found = any(draft.first(_steps(draft, name, bound, lo, hi), budget) for name in names)
    return Attempt(draft.steps) if found else None


def _dominated_steps(
    draft: Draft, given: Formula, claim: Inequality, budget: Budget
) -> Iterator[Json]:
    """Any power of K in the given bound is divided out first."""
    goal = dominated.goal(draft.known, given, claim.bound, claim.lo, claim.hi)
    below = walk([expand(given, draft.problem.classes)[0]])
    powers = [x.atom.p for x in below if isinstance(x.atom, Power) and x.args[0] is K]
    first = [["times", 1, str(-p)] for p in powers[:1]]
    (rest,) = reduced(goal, first[0]) if first else [goal]
    step = {"rule": "dominated", "given": tree.to_json(given), **claim.to_json()}
    yield step | {"proof": [*first, ["exact"]]}
    with suppress(Unproved):
        yield step | {"proof": first + prove(rest, budget, _BOXES)}


def lies_under(draft: Draft, claim: Inequality, budget: Budget) -> bool:
    """Adds a proof of the claim from one of the last two known bounds, which it may touch."""
    if claim.follows(draft):
        return True
    # The comparison is made on an open range, so one eps gets some room to its left.
    wide = claim if claim.lo < claim.hi else replace(claim, lo=claim.lo * mpq(1023, 1024))
    if tree.mentions(claim.bound, "delta_binary"):
        options = [_steps(draft, name, wide.bound, wide.lo, wide.hi) for name in _FORMS]
    else:
        givens = [given for given, on in draft.known.bounds[-2:] if claim.hi <= on.hi]
        options = [_dominated_steps(draft, given, wide, budget) for given in givens]
    return any(draft.first(steps, budget) for steps in options)
