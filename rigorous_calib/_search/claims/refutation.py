"""Turns a sample that seems to break a claim into a counterexample in small fractions."""

from collections.abc import Callable, Iterator
from itertools import product

from gmpy2 import mpq

from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import ZERO
from ..._trusted.reading import Json
from ..cover.goal import Worst
from ..draft import Draft

_DENOMINATORS = (*range(1, 13), 15, 16, 20, 24, 30, 40, 50, 60, 100, 200, 1000, 10**4, 10**6)


def simpler_distributions(worst: Worst, least_gap: mpq) -> Iterator[Worst]:
    """Nearby distributions, the simplest first, and at last the given one."""
    seen = set()
    for denominator in _DENOMINATORS:
        scaled = [x * denominator for x in worst.p]
        counts = [x // 1 for x in scaled]
        by_remainder = sorted(range(len(scaled)), key=lambda k: counts[k] - scaled[k])
        for k in by_remainder[: denominator - sum(counts)]:
            counts[k] += 1
        near = worst._replace(p=tuple(mpq(n, denominator) for n in counts))
        close = max(abs(x - y) for x, y in zip(near.p, worst.p, strict=True)) <= mpq(1, 8)
        if close and near.gap >= least_gap and near.gap > ZERO and near.p not in seen:
            seen.add(near.p)
            yield near
    if worst.p not in seen:
        yield worst


def with_simple_scores(base: Draft, steps: list[Json], refutes: Callable[[Draft], bool]) -> Draft:
    """The steps added, with the scores of the last one as short as still refutes the claim."""
    *first, last = steps
    if last["rule"] in ("witness", "subgradient"):
        scores, counts = [mpq(x) for x in last["scores"]], last.get("counts")
        total = base.problem.scores.total
        start = base.fork().add(first)
        if counts is None and total is None and base.problem.scores.ignores_shifts:
            depths = (2, 8, max(scores) - min(scores))
            variants = [*([max(x - max(scores), -d) for x in scores] for d in depths), scores]
        else:
            variants = [scores]
        plain = {key: value for key, value in last.items() if key != "direction"}
        for step in [plain, last][: 1 + ("direction" in last)]:
            for denominator, variant in product(_DENOMINATORS, variants):
                near = [mpq(round(x * denominator), denominator) for x in variant]
                if total is not None:
                    near = _with_sum(near, counts or [1] * len(near), total)
                try:
                    trial = start.fork().add([step | {"scores": list(map(str, near))}])
                except Rejected:
                    continue  # the rounded scores left the set, or predict another class
                if refutes(trial):
                    return trial
    return base.fork().add(steps)


def _with_sum(scores: list[mpq], counts: list[int], total: mpq) -> list[mpq]:
    """The lowest scores make up the sum, so that ties stay ties."""
    lowest = [x == min(scores) for x in scores]
    share = (total - sum(n * x for n, x in zip(counts, scores, strict=True))) / sum(
        n for n, low in zip(counts, lowest, strict=True) if low
    )
    return [x + share * low for x, low in zip(scores, lowest, strict=True)]
