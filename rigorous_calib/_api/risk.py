"""From a surrogate excess risk to a certified bound on the excess 0-1 risk."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction

from gmpy2 import mpq

from .._language import read_number
from .._language.values import is_list
from .._search.claims.risk import convert
from .._trusted.claims.statements.risk import Noise
from .._trusted.errors import InputError
from .._trusted.reading import Json
from . import numbers, report
from .bounds import Number
from .certificate import Certificate, Source
from .files import PathLike
from .posing import Decoder, Target, pose, warn_about
from .runs import Run, delivered
from .session import TIMEOUT, session


@dataclass(frozen=True, repr=False)
class RiskBound(report.Reported):
    """Scores with at most the given surrogate excess risk have a 0-1 excess of at most `upper`."""

    certificate: Certificate
    shortfall: str | None  # why the bound may be over 1% above the best possible

    @property
    def upper(self) -> Fraction:
        return Fraction(self.certificate.statement["upper"])

    def to_json(self) -> dict[str, Json]:
        checked = self.certificate.checked
        return {
            "upper": numbers.text(self.upper),
            "excess": checked.statement["excess"],
            "noise": checked.statement.get("noise"),
            **report.statement_keys(checked),
            "shortfall": self.shortfall,
        }

    def _report(self) -> tuple[str, report.Rows]:
        checked = self.certificate.checked
        return checked.conclusion, [
            *report.problem_rows(checked),
            *report.check_rows(checked),
            *report.stop_rows(self.shortfall),
        ]


def _read_noise(noise: Sequence[Number]) -> Noise:
    if not is_list(noise) or len(pair := list(noise)) != 2:
        raise InputError(f"the noise condition is a pair (c, alpha), not {noise!r}")
    c, alpha = read_number(pair[0], "c"), read_number(pair[1], "alpha")
    if not (c > 0 and 0 <= alpha <= 1):
        raise InputError(
            f"the noise condition needs c > 0 and 0 <= alpha <= 1, not {c} and {alpha}"
        )
    return c, alpha


def risk_bound(
    loss: str | Callable,
    classes: int | str,
    excess: Number,
    noise: Sequence[Number] | None = None,
    *,
    scores: str | None = None,
    target: Target = None,
    decode: Decoder = None,
    dim: int | None = None,
    output: PathLike | None = None,
    resume: Source | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> RiskBound:
    """Bound the excess 0-1 risk of any score function whose surrogate excess risk is `excess`.

    With a `target`, the bound is on its expected regret.
    noise=(c, alpha) assumes that each classifier g differs from the Bayes classifier with
    probability at most c * (the excess 0-1 risk of g)^alpha.
    The certificate is written to `output`, during a long run as well, and `resume` continues one.
    """
    posed = pose(loss, classes, scores, target, decode, dim)
    surrogate = read_number(excess, "the excess risk")
    if surrogate < 0:
        raise InputError(f"an excess risk is 0 or more, not {excess}")
    condition = None if noise is None else _read_noise(noise)
    warn_about(posed)
    subject: dict[str, Json] = {"kind": "risk", "excess": str(surrogate)}
    subject |= {"noise": list(map(str, condition))} if condition else {}
    run = Run(posed.problem, output, resume)
    run.require(
        "risk",
        excess=lambda stated: mpq(stated["excess"]) == surrogate,
        assumption=lambda stated: tuple(map(mpq, stated.get("noise", ()))) == (condition or ()),
    )
    with session(timeout, jobs, executor, scheduler, progress, trust_workers) as whole:
        with run.recording(subject, whole) as budget:
            cause = budget.explain(convert(run.searched, surrogate, condition, budget))
        certificate, _ = run.conclude(subject, budget)
    shortfall = cause and f"the bound holds, but may not be the best: {cause}"
    return delivered(RiskBound(certificate, shortfall), run)
