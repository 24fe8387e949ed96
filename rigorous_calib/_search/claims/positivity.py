"""Where `bound` has no lower end over 0, calibration still shows that the value is positive."""

import time
from dataclasses import replace

from ..budget import Budget
from ..draft import Draft
from ..guard import shortfall_of
from ..methods import with_facts
from ..pointwise.admissible import admits
from ..theorems.move.method import calibrate

_LEAST_SECONDS, _MOST_SECONDS, _GRACE = 1.0, 10.0, 0.2


def is_positive(draft: Draft) -> bool:
    shown = any(fact.is_calibration for fact in draft.known.facts)
    return shown and draft.is_admissible(draft.problem.classes)


def _search(draft: Draft, budget: Budget) -> None:
    trial = draft.fork()
    admits(trial, trial.problem.classes)
    if not is_positive(trial) and calibrate(trial, budget):
        trial = with_facts(trial, budget)
    if is_positive(trial):
        draft.checker = trial.checker


def add_positivity(draft: Draft, budget: Budget) -> None:
    """It is quick, so it gets a moment even after the time for the two ends has run out."""
    if draft.problem.is_zero_one and not budget.interrupted.is_set():
        seconds = min(max(budget.remaining, _LEAST_SECONDS), _MOST_SECONDS)
        moment = replace(budget, deadline=time.monotonic() + seconds)
        shortfall_of(lambda: _search(draft, moment), moment, _GRACE)
