"""A primal-dual interior-point method: Newton's method, under constraints.

A plain problem minimises the risk R(x, p) over the scores x. A minimax problem minimises the
largest of R(x, p_v) - offset_v over some distributions p_v, by lowering a level above them all.

Each constraint has a slack > 0 and a dual > 0. Newton's method steers every product slack * dual
to the barrier weight mu, which falls from step to step. The constraints come in this order: the
arguments of lifted maxima, the walls of the region, and the risks under the level.
"""

import numpy as np

from ..formulas.floats import Array
from .arrays import row_sums, times
from .newton import Landscape, Minima, Newton

_KEEP = 0.005  # the share of a slack or a dual that one step must leave


class Interior(Newton):
    lasting: tuple[str, ...] = (
        *Newton.lasting,
        *("mu", "least_mu", "slacks", "duals", "of_slacks", "of_duals", "of_walls"),
    )

    def __init__(
        self, landscape: Landscape, p: Array, start: Array | None, accuracy: Array, risks: int = 0
    ):
        super().__init__(landscape, p, start, accuracy)
        self.first_wall = self.circuit.constraints
        self.first_risk = self.first_wall + len(self.region.offset)
        self.constraints = self.first_risk + risks
        self.least_mu = accuracy / self.constraints
        self.least_damping = 1e-3 * self.least_mu[:, None]
        self.mu = np.full(len(p), self.scale * (1e-2 if start is None else 1e-5))
        if len(self.region.offset):
            self.x = self._drawn_in(self.x, self.region.centre)
        self.of_walls = self.region.rows.dot(self.moves.T)[None].repeat(len(p), 0)  # a Jacobian
        self.slacks: Array
        self.duals: Array
        self.of_slacks: Array  # their changes in the step
        self.of_duals: Array
        self.origin: Array  # the slacks before it

    @staticmethod
    def _drawn_in(x: Array, centre: Array) -> Array:
        """Strictly inside the walls."""
        return x + (centre - x) * 1e-4

    def _begin(self) -> None:
        """Start on the central path."""
        self._place(self._first_slacks())
        self.duals = self.mu[:, None] / self.slacks

    def _first_slacks(self) -> Array:
        wanted = np.full((len(self.x), self.constraints), 1e-300)
        if self.first_wall:
            wanted[:, : self.first_wall] = (10 * self.mu / self.scale)[:, None]
        return wanted

    def _evaluate(self, length: Array) -> None:
        self._place(self.origin + length * self.of_slacks)

    def _place(self, wanted: Array) -> None:
        """The lifted maxima and the level are placed so as to leave about the wanted slacks."""
        self.sweep = self.circuit.forward(self.x, wanted)
        self.slacks = wanted
        if self.first_wall:
            wanted[:, : self.first_wall] = self.sweep.slacks
        if self.first_risk > self.first_wall:
            walls = wanted[:, self.first_wall : self.first_risk]
            # Rounding must not put the scores on a wall.
            np.maximum(self._to_walls(), 1e-3 * walls, out=walls)
        self._place_level()

    def _to_walls(self) -> Array:
        return self.x.dot(self.region.rows.T) + self.region.offset

    def _place_level(self) -> None:
        self.level = row_sums(self.p * self.sweep.losses)

    def _aim(self) -> Array:
        parts, hessian = self._derivatives(self.p, self.duals)
        gradient = (self.p[:, None] @ self.jacobian)[:, 0]
        self._steer(hessian, gradient, self._joined(parts), self.duals / self.slacks)
        return self._error()

    def _joined(self, lifted: list[Array], *risks: Array) -> Array:
        """The Jacobian of all the slacks."""
        parts = [*lifted, *[self.of_walls] * (self.first_risk > self.first_wall), *risks]
        return np.concatenate(parts, 1) if len(parts) > 1 else parts[0]

    def _steer(
        self,
        hessian: Array,
        gradient: Array,
        jacobian: Array,
        stiffness: Array,
        trust: Array | None = None,
    ) -> None:
        """Finds the step, with that of the slacks and the duals. `stiffness` is dual / slack."""
        push = self.mu[:, None] / self.slacks  # the dual on the central path
        hessian += jacobian.swapaxes(1, 2) @ (stiffness[..., None] * jacobian)
        self._solve(hessian, gradient - (push[:, None] @ jacobian)[:, 0], trust)
        self.of_slacks = times(jacobian, self.step)
        self._steer_level(push, stiffness)
        self.of_duals = push - self.duals - stiffness * self.of_slacks

    def _steer_level(self, push: Array, stiffness: Array) -> None:
        pass

    def _error(self) -> Array:
        duality_gap = np.maximum(row_sums(self.duals * self.slacks), self.mu * self.constraints)
        return self.decrement + duality_gap / 3

    def _longest(self, steps: int) -> Array:
        return _longest(self.slacks, self.of_slacks, steps)

    def _merit(self) -> Array:
        return self.level - self.mu * row_sums(np.log(self.slacks))

    def _move(self, going: Array, earlier: Array | None) -> Array:
        self.origin = self.slacks
        stuck = super()._move(going, earlier)
        self._move_duals(going)
        self._lower_barrier(going)
        return stuck

    def _move_duals(self, going: Array) -> None:
        """As far as they stay positive, and never too far from the central path."""
        length = _longest(self.duals, self.of_duals) * going
        duals = self.duals + length[:, None] * self.of_duals
        central = self.mu[:, None] / self.slacks
        self.duals = np.minimum(np.maximum(duals, 1e-6 * central), 1e12 * central)

    def _lower_barrier(self, going: Array) -> None:
        """Quickly, but not far below what the last step could still gain."""
        gain = np.abs(self.decrement)
        left = gain * np.sqrt(np.minimum(gain * (100 / self.scale), 1))
        lower = np.maximum(0.002 * np.maximum(self.mu, left), self.least_mu)
        np.minimum(self.mu, lower, out=self.mu, where=going)

    def _minima(self, rows: Array | slice, solved: Array, error: Array) -> Minima:
        found = super()._minima(rows, solved, error)
        found.duals = np.maximum(self.duals + self.of_duals, 0)[rows, : self.first_risk]
        return found


class Minimax(Interior):
    """A problem ends once its value is negative, or is known to within its `share`."""

    lasting = (*Interior.lasting, "offsets", "share", "trust")

    def __init__(
        self,
        landscape: Landscape,
        p: Array,
        start: Array | None,
        accuracy: Array,
        offsets: Array,
        share: Array,
    ):
        super().__init__(landscape, p, start, accuracy, risks=p.shape[1])
        self.offsets = offsets
        self.share = share
        self.trust = np.ones(len(p))
        self.value: Array  # the largest of the risks less their offsets

    def _begin(self) -> None:
        """The duals under the level sum to 1, as they will in the end."""
        super()._begin()
        duals = self.duals[:, self.first_risk :]
        duals /= row_sums(duals)[:, None]
        self.mu *= 0.3

    def _first_slacks(self) -> Array:
        deficit = (times(self.p, self.circuit.losses(self.x)) - self.offsets).max(1)
        count = self.p.shape[1]
        self.mu = np.minimum(np.maximum(0.3 / count * deficit, self.accuracy), self.scale)
        wanted = super()._first_slacks()
        wanted[:, self.first_risk :] = self.mu[:, None] * count
        return wanted

    def _place_level(self) -> None:
        risks = times(self.p, self.sweep.losses) - self.offsets
        room = self.slacks[:, self.first_risk :]
        self.value = risks.max(1)
        self.level = (risks + room).max(1)
        np.maximum(self.level[:, None] - risks, room, out=room)

    def _aim(self) -> Array:
        """The level is eliminated: it follows the mean of the risks, weighted by stiffness."""
        duals = self.duals[:, self.first_risk :]
        mixed = (duals[:, None] @ self.p)[:, 0] / row_sums(duals)[:, None]
        lifted, hessian = self._derivatives(mixed, self.duals)
        stiffness = self.duals / self.slacks
        weights = stiffness[:, self.first_risk :]
        risks = self.p @ self.jacobian
        mean = (weights[:, None] @ risks) / row_sums(weights)[:, None, None]
        self._steer(hessian, mean[:, 0], self._joined(lifted, mean - risks), stiffness, self.trust)
        return self._error()

    def _steer_level(self, push: Array, stiffness: Array) -> None:
        """It also moves until the duals under it sum to 1."""
        surplus = row_sums(push[:, self.first_risk :]) - 1
        rise = surplus / row_sums(stiffness[:, self.first_risk :])
        self.of_slacks[:, self.first_risk :] += rise[:, None]
        self.decrement += surplus * rise

    def _is_solved(self, error: Array) -> Array:
        return (error <= np.fmax(self.accuracy, self.share * self.value)) | (self.value < 0)

    def _backtrack(self, length: Array, going: Array) -> tuple[Array, Array]:
        """A risk with a tiny dual hides its curvature from Newton, so a short step lowers trust."""
        stuck, taken = super()._backtrack(length, going)
        self.trust = np.fmin(self.trust * 6 * taken / length, 1)
        return stuck, taken

    def _minima(self, rows: Array | slice, solved: Array, error: Array) -> Minima:
        found = super()._minima(rows, solved, error)
        duals = np.maximum(self.duals + self.of_duals, 0)[rows, self.first_risk :]
        found.mixture = duals / row_sums(duals)[:, None]
        return found

    def _response(self, rows: Array | slice) -> Array:
        """There is no one p to vary."""
        return self.x[rows, :0]


def _longest(current: Array, change: Array, steps: int = 1) -> Array:
    """The largest share, up to 1, of so many steps that keeps every entry positive."""
    most = (_KEEP - 1) / steps
    return most / (change / current).min(1, initial=most)
