"""Cells of the simplex."""

from ..._trusted.cover.cells import Cover
from ..markup import counted, once
from ..steps import Step

_VERTICES = once("""The distributions at which a prediction $j$ is wrong are cut into polytopes, the
cells. Each cell has fixed scores $z$, and on it $$G_j(p) - H(p) >= G_j(p) - R(z, p).$$ The right
side is concave in $p$, as $G_j$ is an infimum of linear functions. So it is enough to bound it at
the vertices of the cell. There the checker bounds $G_j$ from below, by putting a line under each
term of the risk on boxes that fill the scores that predict $j$. At a vertex on the edge of a
larger cell it may instead mix the bounds at the ends of that edge, again by concavity.""")


def cover(step: Step) -> str:
    (found,) = (x for x in step.added if isinstance(x, Cover))
    order = "By symmetry, one order of the classes stands for all." * step.problem.is_symmetric
    return f"{_VERTICES}{order} This was checked on {counted(len(found.leaves), 'cell')}."
