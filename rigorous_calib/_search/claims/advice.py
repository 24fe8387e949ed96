"""What the search believes of a loss whose calibration it left undecided, and what may help."""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from ..._trusted.formulas.tree import is_symmetric
from ..._trusted.intervals.ends import ZERO
from ..._trusted.problem.problem import Problem
from ..budget import Budget
from ..draft import FEW_CLASSES, Draft, has_cover
from ..pointwise.admissible import admits
from ..theorems.move.method import calibrate
from .finding import Finding
from .samples import Samples

_SOME_CLASSES = 10


def zeros_among(samples: Samples) -> list[mpq]:
    """The eps at which delta_max seems to vanish."""
    noise = ZERO if samples.are_exact else mpq(1, 10**7)
    return [eps for eps, value in sorted(samples.values.items()) if value <= noise * eps]


def belief(scans: Sequence[Samples]) -> str | None:
    taken = [samples for samples in scans if samples.values]
    for samples in taken:
        if zeros := zeros_among(samples):
            place = f"eps = {zeros[-1]} and K = {samples.problem.classes}"
            return f"it seems not to be calibrated: wrong scores cost next to nothing at {place}"
    if not taken:
        return None
    eps = min(taken[-1].values)
    counts = ", ".join(str(samples.problem.classes) for samples in taken)
    counts = counts.replace(", all", " and beyond")
    least = f"{float(taken[-1].values[eps]):.2g}"
    return f"it seems calibrated at K = {counts}: the least excess found at eps = {eps} is {least}"


def _options(problem: Problem, found: Finding, budget: Budget) -> Iterator[str]:
    if budget.spent:
        yield "letting it run on" if budget.interrupted.is_set() else "a longer --timeout"
        return
    if problem.classes == "all":
        one = Draft.of(problem.with_classes(_SOME_CLASSES))
        if admits(one, _SOME_CLASSES) and not calibrate(one, budget):
            yield f"one K, since the move applies at K = {_SOME_CLASSES}"
            return
    if found.instead:
        yield "a bound on a range of eps that starts above 0"
    elif not has_cover(problem.classes) and is_symmetric(problem.loss):
        yield f"at most {FEW_CLASSES} classes, where any loss has bounds at eps away from 0"


def advice(problem: Problem, found: Finding, budget: Budget) -> str | None:
    return "; or ".join(_options(problem, found, budget)) or None
