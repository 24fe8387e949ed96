"""The best constant c with delta_max >= c * shape."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from math import inf

from gmpy2 import mpq

from .._language import read_shape
from .._search.claims.inequality import Inequality
from .._search.families.rate import best_for_family
from .._search.rates.best import best_constant
from .._trusted.checker.conclusion import problem_of
from .._trusted.claims.bound import read_bound
from .._trusted.errors import InputError
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ZERO
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.words.formulas import show
from . import numbers, report
from .bounds import Number, read_tol
from .certificate import Certificate, Source
from .families import facts_at, require_used
from .files import PathLike
from .posing import Decoder, Parameters, Target, pose, warn_about
from .prove import require_meaning
from .runs import Run, delivered
from .session import TIMEOUT, session
from .witnesses import Witness


@dataclass(frozen=True, repr=False)
class Rate(report.Reported):
    """Checked bounds lower <= c <= upper. A missing upper bound is a float infinity."""

    certificate: Certificate
    witness: Witness | None  # where the upper bound comes from
    shortfall: str | None  # why the ends are further apart than was asked
    _is_chosen: bool = False  # the caller gave no shape

    @property
    def lower(self) -> Fraction:
        return Fraction(self.certificate.statement["lower"])

    @property
    def upper(self) -> Fraction | float:
        stated = self.certificate.statement["upper"]
        return inf if stated is None else Fraction(stated)

    @property
    def shape(self) -> str:
        statement = self.certificate.statement
        return show(read_bound(statement["shape"], problem_of(statement).leaves))

    @property
    def values(self) -> dict[str, Fraction]:
        """Those of any parameters at which the upper bound was found."""
        values = self.certificate.statement.get("worst", {}).get("values", {})
        return {name: Fraction(x) for name, x in values.items()}

    @property
    def eps(self) -> Fraction | None:
        """The worst that was found. It is 0 if the upper bound is a limit."""
        worst = self.certificate.statement.get("worst")
        return worst and Fraction(worst["eps"])

    @property
    def instead(self) -> str | None:
        """A bound of another shape that was proved, where c is 0 or seems to be."""
        other = self.certificate.statement.get("instead")
        return other and f"delta_max >= {show(read_bound(other['bound']))}"

    def to_json(self) -> dict[str, Json]:
        checked = self.certificate.checked
        exact = self.lower == self.upper
        return {
            "lower": numbers.text(self.lower, exact),
            "upper": numbers.text(self.upper, exact),
            "shape": self.shape,
            **report.statement_keys(checked),
            "eps": None if self.eps is None else str(self.eps),
            **({"values": {k: str(x) for k, x in self.values.items()}} if self.values else {}),
            "witness": self.witness.to_json() if self.witness else None,
            "instead": self.instead,
            "shortfall": self.shortfall,
        }

    def _report(self) -> tuple[str, report.Rows]:
        checked = self.certificate.checked
        choice = f"{self.shape}, chosen from eps and eps^2 by how delta_max seems to start"
        return checked.conclusion, [
            *report.problem_rows(checked),
            *([("shape", choice)] if self._is_chosen else ()),
            *(self.witness._rows() if self.witness else ()),
            *report.check_rows(checked),
            *report.stop_rows(self.shortfall),
        ]


def read_relative_tol(value: object) -> mpq:
    tol = read_tol(value)
    if tol >= 1:
        raise InputError(f"here tol is relative, so it is under 1 (1/10 is 10%), not {value}")
    return tol


def _has_shape(stated: dict[str, Json], shape: Formula | None, problem: Problem) -> bool:
    """Without a shape, either of those that are chosen will do."""
    shapes = ("eps", ("^", "eps", mpq(2))) if shape is None else (shape,)
    return read_bound(stated["shape"], problem.leaves) in shapes


def rate(
    loss: str | Callable,
    classes: int | str,
    shape: str | None = None,
    tol: Number = "1/10",
    *,
    scores: str | None = None,
    target: Target = None,
    decode: Decoder = None,
    dim: int | None = None,
    parameters: Parameters = None,
    output: PathLike | None = None,
    resume: Source | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Rate:
    """Enclose the best c with delta_max >= c * shape at every eps, for one K or for "all".

    The shape is a formula in eps and K; by default it is eps or eps^2, whichever fits.
    The search ends once lower >= (1 - tol) * upper. With `parameters`, such as
    {"gamma": [0, 5]}, the one c serves every value in each closed range.
    The certificate is written to `output`, during a long run as well, and `resume` continues one.
    """
    posed = pose(loss, classes, scores, target, decode, dim, parameters)
    problem = posed.problem
    width = read_relative_tol(tol)
    formula = None if shape is None else read_shape(shape, problem.parameters)
    require_used(posed, formula)
    if formula is not None:
        require_meaning(problem, Inequality(formula, ZERO, problem.target.largest_regret))
    warn_about(posed)
    run = Run(problem, output, resume, not problem.parameters)
    subject = {"kind": "rate"}
    run.require("rate", shape=lambda stated: _has_shape(stated, formula, problem))
    with session(timeout, jobs, executor, scheduler, progress, trust_workers) as whole:
        with run.recording(subject, whole) as budget:
            if problem.parameters:
                shortfall = best_for_family(problem, formula, width, budget)
            else:
                shortfall = best_constant(run.searched, formula, width, budget)[1]
            shortfall = budget.explain(shortfall)
        certificate, draft = run.conclude(subject, budget)
    worst = certificate.statement.get("worst")
    witness = None
    if worst and mpq(worst["eps"]):
        witness = Witness.best(facts_at(draft.known, worst), mpq(worst["eps"]), worst["classes"])
    return delivered(Rate(certificate, witness, shortfall, shape is None), run)
