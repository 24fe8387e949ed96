"""Without a sum constraint, a core gives calibration, and the shape of w gives Condition 8."""

from collections.abc import Iterator

from gmpy2 import mpq

from ... import reading
from ...calculus.univariate import T
from ...checker.facts import Bound, Fact, Facts
from ...checker.scope import Scope
from ...claims.facts import Property
from ...errors import require
from ...formulas.graph import linear
from ...inequalities.signs.conversion import functions
from ...inequalities.signs.prover import is_non_negative
from ...intervals.ends import HALF, ONE, ZERO
from ...reading import Json
from ...rewrites.standard import replace
from ...separable.form import Separable
from ..core import Core, read_core
from ..forms import DELTA_BINARY, decoupled, serves_two_classes

SCOPE = Scope(every_count=True)


def _is_symmetric(form: Separable, core: Core, centre: mpq) -> bool:
    """Whether reflection about the centre turns q into 1 - q, and keeps w."""
    if 2 * centre - core.lo != core.hi:
        return False
    psi, phi = (replace(f, {T: linear([(-1, T)], 2 * centre)}) for f in (form.psi, form.phi))
    constants = [linear([(1, form.psi), (1, psi)]), linear([(1, form.term(ONE)), (-1, phi)])]
    return all(f.derivative().is_zero for f in functions(constants, core.lo, core.hi))


def apply(step: Json, known: Facts) -> Iterator[Fact]:
    shape = reading.choice(step.get("shape"), ("any", "falling", "valley"))
    reading.record(step, "rule core shape" + " centre" * (shape == "valley"))
    form = decoupled(known, known.problem.classes)
    core = read_core(step["core"], form)
    if shape == "falling":
        require(is_non_negative(core.w.derivative() * -1), "w was not shown to be non-increasing")
    if shape == "valley":
        centre = reading.rational(step["centre"])
        require(_is_symmetric(form, core, centre), "w was not shown to be symmetric about 1/2")
        outward = core.w.derivative() * (core.q - HALF)
        require(is_non_negative(outward), "w was not shown to grow away from 1/2")
    yield from map(Property, ("calibrated", "order_preserving"))
    if shape != "any":
        yield Property("condition8")
        if serves_two_classes(known):
            yield Property("condition4")
            yield Bound(DELTA_BINARY, ZERO, ONE)
