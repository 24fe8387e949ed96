"""One run of the interior-point method for problems that predict different classes.

Each problem steps in the basis of its own region. Its walls lie along those axes, so their
stiffness does not swamp the small curvature of the others.
"""

from ..formulas.floats import Array
from .arrays import times
from .interior import Interior
from .newton import Landscape


class Assorted(Interior):
    """The landscape is in the variables themselves, and its region gives the walls' offsets."""

    lasting = (*Interior.lasting, "bases", "rows")

    def __init__(
        self,
        landscape: Landscape,
        p: Array,
        start: Array | None,
        accuracy: Array,
        bases: Array,
        rows: Array,
        centres: Array,
    ):
        super().__init__(landscape, p, start, accuracy)
        self.bases = bases
        self.rows = rows
        self.x = self._drawn_in(centres if start is None else start, centres)
        self.of_walls = rows @ bases[:, : self.circuit.size]

    def _derivatives(self, p: Array, duals: Array) -> tuple[list[Array], Array]:
        lifted, hessian = super()._derivatives(p, duals)
        self.jacobian = self.jacobian @ self.bases
        return [x @ self.bases for x in lifted], self.bases.swapaxes(1, 2) @ hessian @ self.bases

    def _change_of_scores(self) -> Array:
        return times(self.bases[:, : self.circuit.size], self.step)

    def _to_walls(self) -> Array:
        return times(self.rows, self.x) + self.region.offset
