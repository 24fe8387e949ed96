"""What a prediction is judged by: the cost of each action, and the scores that choose it.

These are the 0-1 target and argmax. The tier `targets` has every other.
"""

from collections.abc import Sequence
from contextvars import Context
from dataclasses import dataclass
from importlib import import_module
from typing import Any, NamedTuple, Protocol

from gmpy2 import mpq

from ..intervals.ends import ONE

Point = tuple[mpq, ...]  # a distribution
Wall = tuple[int, int]  # (a, b) stands for s_a <= s_b


def other_targets(name: str) -> Any:
    """A file of the tier `targets`. None is loaded until a statement has a target."""
    return Context().run(import_module, f"..targets.{name}", __package__)


class Target(Protocol):
    @property
    def largest_regret(self) -> mpq: ...
    def actions(self, size: int) -> range: ...
    def regret(self, p: Sequence[mpq], taken: int, better: int) -> mpq: ...


@dataclass(frozen=True)
class ZeroOne:
    """An action is a class, and costs 1 unless it is the true one."""

    largest_regret = ONE

    def actions(self, size: int) -> range:
        return range(size)

    def regret(self, p: Sequence[mpq], taken: int, better: int) -> mpq:
        """How much more the one action costs than the other. It is linear in p."""
        return p[better] - p[taken]


@dataclass(frozen=True)
class Argmax:
    """Each class with a top score counts as predicted."""

    def walls(self, size: int, action: int) -> tuple[Wall, ...]:
        """Those of the closed cone of scores that may choose the action."""
        return tuple((k, action) for k in range(size) if k != action)


class Case(NamedTuple):
    """One action is taken, though another is best. It stands for every case that is symmetric."""

    best: int
    predicted: int
    order: tuple[tuple[int, int], ...]  # (a, b): at these p, action a costs no more than b
