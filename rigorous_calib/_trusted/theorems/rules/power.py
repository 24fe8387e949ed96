"""For the loss c q_y^-a on the simplex, such as WW of exp, delta_max >= delta_binary."""

from collections.abc import Iterator

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.atoms.power import Power
from ...intervals.ends import ONE, ZERO
from ...reading import Json
from ...separable.terms import recognised
from ..forms import DELTA_BINARY, serves_two_classes

SCOPE = Scope(every_count=True)


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    reading.record(step, "rule")
    form = recognised(known, known.problem.classes).form
    known.require_admissible(known.problem.classes)
    known.require_admissible(2)
    is_simplex = form.interval.lo == 0 and form.interval.hi == form.total == 1
    require(is_simplex and not form.phi.variables, "the loss is not psi(t_y) on the simplex")
    terms = form.psi.parts[1]
    require(len(terms) == 1 and terms[0][0] > 0, "psi is not a positive multiple of one term")
    term = terms[0][1]
    is_power = isinstance(term.atom, Power) and term.args == (T,) and term.atom.p < 0
    require(is_power, "psi is not a negative power of t")
    require(serves_two_classes(known), "psi depends on K")
    yield Property("calibrated")
    yield Bound(DELTA_BINARY, ZERO, ONE)
