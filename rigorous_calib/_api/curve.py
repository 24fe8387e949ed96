"""Certified bounds on delta_max at every eps, for figures and tables."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from gmpy2 import mpq

from .._language import read_claim, read_number
from .._language.values import is_list
from .._search.budget import Budget
from .._search.claims.binary import values_at
from .._search.claims.chords import REACH
from .._search.claims.curve import Narrowing
from .._search.claims.inequality import Inequality
from .._search.fractions import rounded
from .._search.guard import Stopped, guarded
from .._trusted.checker.knots import Knots
from .._trusted.claims.bound import expand
from .._trusted.errors import InputError
from .._trusted.formulas.tree import Formula
from .._trusted.intervals.ends import ZERO, finite
from .._trusted.reading import Json
from . import numbers, report, tables
from .band import Band
from .bounds import Number
from .certificate import Certificate, Source
from .files import PathLike, require_distinct, write_files
from .posing import Decoder, Target, pose, warn_about
from .prove import require_meaning
from .runs import Run, delivered, numbered
from .session import TIMEOUT, session

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DRAWN = [mpq(n, 100) for n in range(1, 101)]
_SUBJECT = {"kind": "curve"}
_BINARY = ("delta_binary", "eps")


def _pairs(knots: Knots) -> list[list[str | None]]:
    return [[str(eps), numbers.text(y)] for eps, y in knots]


class Curve(Band, report.Reported):
    """The band of one loss, as a result."""

    def to_json(self) -> dict[str, Json]:
        checked = self.certificate.checked
        return {
            "name": self.name,
            "loss": checked.loss,
            "scores": checked.scores,
            "classes": checked.statement["classes"],
            **report.setting(checked.statement),
            "lower": _pairs(self._lower),
            "upper": _pairs(self._upper),
            "minorant": _pairs(self._minorant),
            **report.check_keys(checked),
            "shortfall": self.shortfall,
        }

    def _report(self) -> tuple[str, report.Rows]:
        checked = self.certificate.checked
        return f"delta_max of {self.name}, certified at every eps in (0, {self._largest}]", [
            *report.problem_rows(checked),
            *(
                (f"eps = {eps}", f"[{lo}, {hi or 'inf'}]")
                for eps, lo, hi, _ in tables.rows(self, 10)
            ),
            *report.check_rows(checked),
            *report.stop_rows(self.shortfall),
        ]


@dataclass(frozen=True, repr=False)
class Curves:
    """One `Curve` for each loss, in the order given. Index it, or draw and tabulate them all."""

    _curves: tuple[Curve, ...]
    _claim: Formula | None

    def __getitem__(self, index: int) -> Curve:
        return self._curves[index]

    def __iter__(self) -> Iterator[Curve]:
        return iter(self._curves)

    def __len__(self) -> int:
        return len(self._curves)

    @property
    def certificates(self) -> list[Certificate]:
        return [curve.certificate for curve in self]

    @property
    def certificate(self) -> Certificate | None:
        """The certificate, if there is just one loss."""
        return self[0].certificate if len(self) == 1 else None

    @property
    def shortfall(self) -> str | None:
        return "; ".join(f"{c.name}: {c.shortfall}" for c in self if c.shortfall) or None

    def plot(
        self,
        path: PathLike | None = None,
        *,
        labels: Sequence[str] | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
        title: str | None = None,
        log: str | None = None,
    ) -> "Figure":
        """The matplotlib figure. With a path it is also written, as .pdf, .png or .svg.

        `labels` has one entry for each loss. Text between dollars is typeset. `log` is "x", "y"
        or "xy".
        """
        from .figures.bands import draw
        from .figures.canvas import render
        from .figures.captions import read_look

        look = read_look(len(self), labels, xlabel, ylabel, title, log)
        figure = draw(self._curves, self._claim, look)
        if path is not None:
            write_files({path: render(figure, path)})
        return figure

    def to_csv(self) -> str:
        """The bounds at each hundredth of eps, rounded outward."""
        return tables.as_csv(self._curves)

    def to_latex(self) -> str:
        """A tabular of the bounds at each tenth of eps, rounded outward."""
        return tables.as_latex(self._curves)

    def to_json(self) -> dict[str, Json]:
        return {"curves": [curve.to_json() for curve in self], "shortfall": self.shortfall}

    def __repr__(self) -> str:
        return "\n\n".join(map(repr, self))

    def _repr_html_(self) -> str:
        return "".join(curve._repr_html_() for curve in self)


def _shortfall(band: Band, tol: mpq, cause: str | None) -> str | None:
    end = REACH * band._largest
    if band._closed_until < end:
        reached = "open above"
    elif (width := band._width()) > tol:
        reached = f"{float(rounded(width, True, 2)):g} wide"
    else:
        return None
    return f"the band holds, but is {reached} on (0, {float(end):g}]: {cause}"


def _curve(
    name: str, run: Run, search: Narrowing, claimed: Formula | None, budget: Budget
) -> Curve:
    problem = run.problem
    tol = search.tol
    cause = budget.explain(search.narrow(budget) or "the search found no closer bounds")
    certificate, proof = run.conclude(_SUBJECT, budget)
    band = Curve(name, certificate, None)

    def drawn(bound: Formula) -> Knots:
        places = [share * band._largest for share in _DRAWN]
        draft = proof.fork()
        node = expand(bound, problem.classes)[0]
        try:
            values = guarded(lambda: values_at(draft, node, places, budget, tol / 100), budget)
        except (InputError, Stopped) as reason:  # the loss may have no meaning at K = 2
            warnings.warn(f"delta_binary of {name} is left out: {reason}", stacklevel=4)
            return ()
        # A thin line says that the value is known, which a rough enclosure does not show.
        known = [(e, x) for e, x in zip(places, values, strict=True) if x.is_bounded]
        hairline = max([2 * tol, *(abs(finite(x.lo)) for _, x in known)]) / 100
        return tuple((e, finite(x.lo)) for e, x in known if x.hi - x.lo <= hairline)

    return replace(
        band,
        shortfall=_shortfall(band, tol, cause),
        _binary=drawn(_BINARY) if problem.is_zero_one else (),
        _claimed=drawn(claimed) if claimed else (),
    )


def _one_each(given: Any, count: int, what: str) -> list[Any]:
    """A file or a certificate for each loss. One name stands for NAME-1.json, NAME-2.json, ..."""
    if given is None:
        return [None] * count
    if isinstance(given, str | os.PathLike):
        return numbered(given, count)
    each = list(given) if isinstance(given, Curves) or is_list(given) else [given]
    if len(each) != count:
        raise InputError(f"{what} needs one entry for each loss: {count}, and not {len(each)}")
    return each


def curve(
    losses: str | Callable | Sequence[str | Callable],
    classes: int | str,
    tol: Number = "1e-3",
    *,
    claim: str | None = None,
    scores: str | None = None,
    target: Target = None,
    decode: Decoder = None,
    dim: int | None = None,
    output: PathLike | Sequence[PathLike] | None = None,
    resume: "Source | Sequence[Source] | Curves | None" = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Curves:
    """Enclose delta_max of each loss between two piecewise-linear functions of eps.

    The band is at most `tol` wide up to 0.95 of the largest regret, unless `.shortfall` says why
    not. `claim`, such as "delta_max >= eps^2/2", is drawn in the figure but not decided.
    Certificates are written to `output`, during a long run as well, and `resume` continues them.
    For several losses, give a list, or one name for the files NAME-1.json, NAME-2.json, ...
    """
    given: Any = losses
    given = list(given) if is_list(given) else [given]
    if not given:
        raise InputError("a curve needs at least one loss")
    read = [pose(loss, classes, scores, target, decode, dim) for loss in given]
    width = read_number(tol, "tol")
    if not mpq(1, 10**6) <= width <= 10**30:
        raise InputError(f"the width of a curve must lie between 1e-6 and 1e30, not {tol}")
    problems = [posed.problem for posed in read]
    if len({problem.target for problem in problems}) > 1:
        raise InputError("these losses have different targets: choose one for all with --target")
    claimed = None if claim is None else read_claim(claim).bound
    if claim is not None:
        if claimed is None:
            raise InputError('only a bound can be drawn, such as "delta_max >= eps^2/2"')
        for problem in problems:
            require_meaning(problem, Inequality(claimed, ZERO, problem.target.largest_regret))
    for posed in read:
        warn_about(posed)
    outputs = _one_each(output, len(read), "output")
    sources = _one_each(resume, len(read), "resume")
    runs = [Run(*each) for each in zip(problems, outputs, sources, strict=True)]
    for run in runs:
        run.require("curve")
    if output is not None:
        require_distinct(outputs)
    curves: list[Curve] = []
    with (
        session(timeout, jobs, executor, scheduler, progress, trust_workers) as whole,
        ExitStack() as stack,
    ):
        # Each loss has a file before the first takes long, so that all can be resumed.
        budgets = [stack.enter_context(run.recording(_SUBJECT, whole)) for run in runs]
        searches = [Narrowing(run.searched, width, x) for run, x in zip(runs, budgets, strict=True)]
        for n, (posed, run, search) in enumerate(zip(read, runs, searches, strict=True)):
            waiting = sum(not other.is_reached for other in searches[n + 1 :])
            share = budgets[n].at_most(whole.remaining / (1 + waiting))
            curves.append(_curve(posed.name, run, search, claimed, share))
    return delivered(Curves(tuple(curves), claimed), *runs)
