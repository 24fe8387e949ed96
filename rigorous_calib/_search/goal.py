"""What a cover is asked to prove."""

from dataclasses import dataclass

from gmpy2 import mpq

from .._trusted.checker.knowledge import Knots
from .._trusted.checker.polytopes import Point


@dataclass
class Goal:
    floor: Knots  # to be proved under the excess risk, at every gap from the first knot on
    slack: float  # how far float estimates must clear the floor
    done: bool = False

    def observe(self, p: Point, best: int, predicted: int, excess: mpq | float) -> None:
        """The excess risk at p is about `excess`. A goal may lower its floor, or be done."""
