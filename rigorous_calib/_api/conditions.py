"""The paper's conditions for one loss, as a table."""

import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from fractions import Fraction
from html import escape
from typing import NamedTuple

from gmpy2 import mpq

from .._language import read_classes, read_distribution, read_eps, read_loss
from .._search.draft import Draft
from .._search.paper.conditions import table_steps
from .._trusted.checker.enclosure import in_words
from .._trusted.checker.facts import Facts
from .._trusted.claims.statements.claim import classes_in_words
from .._trusted.errors import InputError
from .._trusted.intervals.ends import End, is_finite
from .._trusted.intervals.interval import Interval
from .._trusted.paper.statements import conditions as statement
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.separable.form import separable
from .._trusted.words.formulas import show
from . import numbers, report
from .bounds import Number
from .certificate import Certificate, certify
from .files import PathLike, require_writable, saved
from .reasons import judgement
from .session import TIMEOUT, session

_WIDTH = mpq(1, 10**8)


class Condition(NamedTuple):
    title: str
    verdict: str  # "proved", "refuted", "undecided" or "not applicable"
    reason: str
    consequence: str  # the theorem that follows, or ""


@dataclass(frozen=True, repr=False)
class Conditions:
    """`rows` is keyed by "assumption2", "condition1" to "condition8" and "order_preserving".

    `values` holds (lower, upper) for those of "zeta", "theorem_3_9" and "theorem_3_10" that apply.
    """

    rows: dict[str, Condition]
    values: dict[str, tuple[Fraction, Fraction]]
    eps: Fraction
    at: tuple[Fraction, ...]
    certificate: Certificate | None  # None if nothing was decided
    _heading: report.Rows

    @property
    def read_as(self) -> str | None:
        """The rewritten loss that the verdicts are about, or None if it is the given one."""
        return self.certificate.checked.read_as if self.certificate else None

    def to_json(self) -> dict[str, Json]:
        values = {
            name: {"lower": numbers.text(lo, lo == hi), "upper": numbers.text(hi, lo == hi)}
            for name, (lo, hi) in self.values.items()
        }
        return {
            "conditions": {name: row._asdict() for name, row in self.rows.items()},
            "values": dict.fromkeys(statement.QUANTITIES) | values,
            "eps": str(self.eps),
            "at": list(map(str, self.at)),
        } | ({"read_as": self.read_as} if self.read_as else {})

    def _enclosures(self) -> list[str]:
        places = {"zeta": f" at eps = {self.eps}", "theorem_3_9": ""}
        return [
            in_words(statement.QUANTITIES[name], Interval(*map(mpq, ends)))
            + places.get(name, f" at eps = {self.eps}, p = {numbers.vector(self.at)}")
            for name, ends in self.values.items()
        ]

    def __str__(self) -> str:
        lines = [report.as_text("The paper's conditions", self._heading), ""]
        for title, verdict, reason, consequence in self.rows.values():
            lines.append(f"{title:18}  {verdict:14}  {reason}")
            lines += [f"{'':34}  => {consequence}"] * bool(consequence)
        return "\n".join([*lines, "", *self._enclosures()]).rstrip()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            shown = (f'<{tag} style="text-align:left">{escape(x)}</{tag}>' for x in cells)
            return f"<tr>{''.join(shown)}</tr>"

        head = row("th", ["", "verdict", "reason", "what follows"])
        body = "".join(row("td", cells) for cells in self.rows.values())
        values = "".join(f"<p><code>{escape(line)}</code></p>" for line in self._enclosures())
        heading = report.as_html("The paper's conditions", self._heading)
        return f"{report.typeset(self.certificate)}{heading}<table>{head}{body}</table>{values}"


def _rounded(known: Facts, eps: mpq, p: tuple[mpq, ...]) -> dict[str, tuple[End, End]]:
    shown = {name: statement.quantity(known, name, eps, p) for name in statement.QUANTITIES}
    return {
        name: numbers.outward(x.lo, x.hi, max(_WIDTH, x.hi - x.lo) * 2)
        for name, x in shown.items()
        if is_finite(x.lo) and is_finite(x.hi)
    }


def conditions(
    loss: str | Callable,
    scores: str | None = None,
    *,
    classes: int | str = "all",
    eps: Number = "1/4",
    at: str | Sequence[Number] | None = None,
    output: PathLike | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Conditions:
    """Decide Assumption 2, Conditions 1 to 8 and order preservation, as far as the rules reach.

    zeta is enclosed at `eps`, and the delta(eps, p) of Theorem 3.10 at p = `at`, which is
    ((1 + eps)/2, (1 - eps)/2) unless given. The certificate, if any, is written to `output`.
    """
    read = read_loss(loss, scores)
    gap = read_eps(eps)
    problem = Problem(read.formula, read.scores, read_classes(classes))
    p: tuple[mpq, ...] = ((1 + gap) / 2, (1 - gap) / 2)
    if at is not None:
        p = read_distribution(at, None if problem.classes == "all" else problem.classes)
        if max(p) - min(p) < gap:
            raise InputError(
                f"no class of {numbers.vector(p)} is {gap} below the most probable one"
            )
    if output is not None:
        require_writable(output)
    for warning in read.warnings:
        warnings.warn(warning, stacklevel=2)
    with session(timeout, jobs, executor, scheduler, progress, trust_workers) as budget:
        attempt = table_steps(problem, gap, p, budget)
        steps = attempt.steps
        stopped = budget.cause if budget.spent else attempt.shortfall

    draft = Draft.of(problem).add(steps)
    known = draft.known
    verdicts = {name: v for name in statement.PROPERTIES if (v := statement.verdict(known, name))}
    values = _rounded(known, gap, p)
    stated = {
        "kind": "conditions",
        "eps": str(gap),
        "at": list(map(str, p)),
        "verdicts": verdicts,
        "values": {name: {"lower": str(lo), "upper": str(hi)} for name, (lo, hi) in values.items()},
    }
    form = separable(problem)
    rows = {
        name: Condition(title, *judgement(name, known, steps, form, stopped))
        for name, title in statement.PROPERTIES.items()
    }
    heading = [
        ("loss", f"L(s,y) = {show(problem.loss)}"),
        ("scores", str(problem.scores)),
        ("classes", classes_in_words(problem.classes)),
    ]
    certificate = certify(stated, draft) if verdicts else None
    if certificate and certificate.checked.read_as:
        heading.append(("read as", certificate.checked.read_as))
    table = Conditions(
        rows,
        {name: (Fraction(str(lo)), Fraction(str(hi))) for name, (lo, hi) in values.items()},
        Fraction(str(gap)),
        numbers.fractions(p),
        certificate,
        heading,
    )
    return saved(table, {output: bytes(certificate)}) if output and certificate else table
