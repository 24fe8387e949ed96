"""Losses on the simplex that look only at the coordinate of the true class."""

from ..checker.facts import Facts
from ..errors import require
from ..formulas.graph import Node
from ..separable.terms import recognised


def own_term(known: Facts) -> Node:
    """psi, if the loss is admissible, and is psi(t_y) with t anywhere inside the simplex."""
    form = recognised(known, known.problem.classes).form
    known.require_admissible(known.problem.classes)
    is_simplex = form.interval.lo == 0 and form.interval.hi == form.total == 1
    require(is_simplex and not form.phi.variables, "the loss is not psi(t_y) on the simplex")
    return form.psi
