"""What a method is: a way to add facts to a draft, for some goals and some problems."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from gmpy2 import mpq

from .budget import Budget
from .claims.finding import Finding
from .claims.inequality import Inequality
from .cover.goal import Goal
from .draft import Draft

Purpose = Literal["facts", "calibration", "bound", "floor", "enclosure"]
# It is told how to get the proof so far, which takes time, and may pass over that.
Checkpoint = Callable[[Callable[[], Draft]], object] | None


@dataclass(frozen=True)
class Width:
    """The goal of `bound`: both ends of delta_max(eps), at most tol apart."""

    eps: mpq
    tol: mpq
    save: Checkpoint = None
    is_resumed: bool = False

    def is_reached(self, draft: Draft) -> bool:
        return bool(draft.known.upper(self.eps) - draft.known.lower(self.eps) <= self.tol)


@dataclass(frozen=True)
class Method:
    """It serves the purposes for which it has a function. A string says why it fell short."""

    # Why it does not serve this problem, for the user. "" means that a later method is quicker.
    objection: Callable[[Draft, Purpose], str | None]
    # Adds whatever is quickly had for every eps, such as calibration or a bound.
    facts: Callable[[Draft, Budget], object] | None = None
    # These two decide a claim, on a fork of their own. "Undecided" carries a reason.
    calibration: Callable[[Draft, Budget], Finding | None] | None = None
    bound: Callable[[Draft, Inequality, Budget], Finding | None] | None = None
    # Puts a piecewise-linear floor under delta_max, for claims, curves and risk bounds.
    floor: Callable[[Draft, Goal, Budget], str | None] | None = None
    enclosure: Callable[[Draft, Width, Budget], str | None] | None = None
    # Its verdict on calibration is had sooner than all the facts, so it is asked first.
    is_quick: bool = False
    # An unfinished floor of it is worth little, so a costly one should follow coarser ones.
    is_costly: Callable[[Draft], bool] = lambda _: False
    # Its floor at every eps takes far longer than that of a later method.
    is_slow: Callable[[Draft], bool] = lambda _: False
    # Its floor reaches wherever it is asked to, so other facts would only lengthen the proof.
    needs_no_facts: bool = False
    any_target: bool = False  # otherwise it is asked only about the 0-1 target with argmax
