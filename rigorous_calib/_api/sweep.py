"""delta_max at one eps, or the best constant, against K or against a parameter."""

import csv
import io
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import inf
from typing import TYPE_CHECKING, Any

from gmpy2 import mpq

from .._explain.notation import in_latex
from .._language import read_classes, read_number, read_parameters, read_shape
from .._language.values import is_list
from .._trusted.errors import InputError
from .._trusted.formulas.tree import Formula
from .._trusted.reading import Json
from . import numbers, report, tables
from .bounds import Number, delta_max
from .certificate import Certificate
from .enclosure import Enclosure
from .files import PathLike, require_writable, saved, write_files
from .interrupts import interruptible
from .posing import Decoder, Target, pose
from .rate import Rate, rate
from .runs import numbered
from .series import Series
from .session import TIMEOUT, read_timeout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EXAMPLE = 'as in "K=2,3,10" or "gamma=0,1/2,1"'
_MOST_VALUES = 200


@dataclass(frozen=True, repr=False)
class Sweep:
    """One `Series` for each loss. Each of its results has a certificate of its own."""

    over: str
    values: tuple[Fraction, ...]
    series: tuple[Series, ...]
    _quantity: str
    _axis: str  # the same, typeset

    def _each(self) -> Iterator[tuple[str, Fraction, Enclosure | Rate]]:
        return ((one.name, *item) for one in self.series for item in one.results.items())

    @property
    def certificates(self) -> list[Certificate]:
        return [result.certificate for *_, result in self._each()]

    @property
    def certificate(self) -> Certificate | None:
        """The certificate, if there is just one point."""
        return self.certificates[0] if len(self.certificates) == 1 else None

    @property
    def shortfall(self) -> str | None:
        notes = []
        for one, x in product(self.series, self.values):
            why = one.results[x].shortfall if x in one.results else "nothing was certified in time"
            notes += [f"{one.name} at {self.over} = {x}: {why}"] if why else []
        return "; ".join(notes) or None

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
        """As for `Curves.plot`. A mark is a lower end, and its bar reaches the upper end."""
        from .figures.canvas import render
        from .figures.captions import read_look
        from .figures.dots import draw

        look = read_look(len(self.series), labels, xlabel, ylabel, title, log)
        figure = draw(
            self.series, self.values, f"${in_latex(('parameter', self.over))}$", self._axis, look
        )
        if path is not None:
            write_files({path: render(figure, path)})
        return figure

    def to_csv(self) -> str:
        """Both ends at each value, rounded outward."""
        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["loss", self.over, "lower", "upper"])
        for name, x, result in self._each():
            ends = tables.decimal(result.lower, 12), tables.decimal(result.upper, 12, up=True)
            writer.writerow([tables.as_cell(name), numbers.text(x), *ends])
        return file.getvalue()

    def to_json(self) -> dict[str, Json]:
        points = [{"name": name, "value": str(x)} | y.to_json() for name, x, y in self._each()]
        return {"over": self.over, "points": points, "shortfall": self.shortfall}

    def _report(self) -> tuple[str, report.Rows]:
        rows = []
        for name, x, y in self._each():
            ends = f"[{numbers.text(y.lower)}, {numbers.text(y.upper) or inf}]"
            rows.append((f"{self.over} = {x}", f"{ends} for {name}"))
        if any(x.checked.trusted_workers for x in self.certificates):
            rows.append(("trusts", report.TRUSTING))
        headline = f"{self._quantity}, certified at these values of {self.over} and no others"
        return headline, [*rows, *report.stop_rows(self.shortfall)]

    def __repr__(self) -> str:
        return report.as_text(*self._report())

    def _repr_html_(self) -> str:
        return report.as_html(*self._report())


def read_grid(over: Any) -> tuple[str, list[mpq]]:
    """From "K=2,3,10", "K=2..6" or {"K": [2, 3, 10]}."""
    if isinstance(over, str) and over.count("=") == 1:
        over = dict([over.split("=")])
    if not (isinstance(over, Mapping) and len(over) == 1):
        raise InputError(f"a sweep is over one name, with its values, {_EXAMPLE}")
    ((name, given),) = over.items()
    name = str(name).strip()
    if isinstance(given, str):
        if "[" in given or (".." in given and name != "K"):
            raise InputError(f"a sweep takes single values, {_EXAMPLE}; for a range, use --for")
        ends = re.fullmatch(r"\s*(\d{1,10})\s*\.\.\s*(\d{1,10})\s*", given)
        given = range(int(ends[1]), int(ends[2]) + 1) if ends else given.split(",")
    if not (is_list(given) and 0 < len(given) <= _MOST_VALUES):
        raise InputError(f"a sweep takes 1 to {_MOST_VALUES} values, {_EXAMPLE}")
    values = sorted({read_number(x, f"a value of {name}") for x in given})
    if name != "K":
        read_parameters({name: [0, 1]})  # refuses a name that means something else
    return name, values


def _at(text: Any, name: str, value: mpq) -> Any:
    """The text with the value in the place of the parameter, but not of a keyword."""
    if name == "K" or not isinstance(text, str):
        return text
    return re.sub(rf"\\?(?<![A-Za-z_]){name}(?!\w|\s*=[^=])", f"({value})", text)


def _require_one_question(name: str, losses: list[Any], classes: Any, eps: Any, shape: Any) -> None:
    if not losses:
        raise InputError("a sweep needs at least one loss")
    if (eps is None) == (shape is None):
        raise InputError("give either eps, for delta_max there, or a shape, for its best constant")
    if name == "K" and classes is not None:
        raise InputError("this sweep is over K, so give no other number of classes")
    if name != "K" and classes is None:
        raise InputError(f'a sweep over {name} needs the number of classes, or "all"')
    if name != "K" and all(_at(x, name, mpq(0)) == x for x in (*losses, shape)):
        raise InputError(f"no loss mentions {name}; write it as text, as in focal({name})")


def _in_general(read: Callable[..., Formula], name: str, values: list[mpq]) -> Formula | None:
    """A formula with the parameter left open. Some places, such as entmax's order, take none."""
    try:
        return read(None if name == "K" else {name: [values[0], values[-1]]})
    except InputError:
        return None


def _quantity(name: str, values: list[mpq], classes: Any, eps: Any, shape: Any) -> tuple[str, str]:
    """What is enclosed, as text and as the label of an axis."""
    count = None if classes is None else read_classes(classes)
    where = "" if count is None else ", infimum over $K$" if count == "all" else f", $K = {count}$"
    if shape is None:
        at = read_number(eps, "eps")
        text = f"delta_max({at})"
        axis = rf"certified bounds on $\delta_{{\max}}({at})$"
    else:
        formula = _in_general(lambda x: read_shape(shape, read_parameters(x)), name, values)
        bound = r"c\,\mathrm{shape}" if formula is None else in_latex(("*", "c", formula))
        text = f"The best c with delta_max >= c*({' '.join(shape.split())})"
        axis = rf"best $c$ in $\delta_{{\max}} \geq {bound}$"
    return text + where.replace("$", ""), axis + where


def sweep(
    losses: str | Callable | Sequence[str | Callable],
    over: str | Mapping[str, Sequence[Number]],
    classes: int | str | None = None,
    *,
    eps: Number | None = None,
    shape: str | None = None,
    tol: Number | None = None,
    scores: str | None = None,
    target: Target = None,
    decode: Decoder = None,
    dim: int | None = None,
    output: PathLike | None = None,
    timeout: float | None = TIMEOUT,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    progress: bool | None = None,
    trust_workers: bool = False,
) -> Sweep:
    """Enclose delta_max(eps), or the best constant of a shape, at each of a few values.

    `over` is such as {"K": [2, 3, 10]} or {"gamma": [0, 1, 2]}. `tol` is as for `delta_max`, but
    1e-4 by default, or as for `rate`. The points share the `timeout`. Their certificates are
    written to `output` as NAME-1.json, NAME-2.json, ..., by loss and then by rising value.
    """
    given: Any = losses
    given = list(given) if is_list(given) else [given]
    name, values = read_grid(over)
    _require_one_question(name, given, classes, eps, shape)
    deadline = time.monotonic() + read_timeout(timeout)
    setting: Any = {"scores": scores, "target": target, "decode": decode, "dim": dim}
    effort: Any = {"jobs": jobs, "executor": executor, "scheduler": scheduler}
    effort |= {"progress": progress, "trust_workers": trust_workers}
    files = []
    if output is not None:
        require_writable(output)
        files = numbered(output, len(given) * len(values))
    for file in files:
        require_writable(file)

    def question(loss: Any, x: mpq) -> tuple[Any, Any]:
        return _at(loss, name, x), str(x) if name == "K" else classes

    def result(loss: Any, x: mpq, left: int) -> Enclosure | Rate:
        options = setting | effort | {"timeout": max(deadline - time.monotonic(), 0) / left}
        if eps is not None:
            return delta_max(*question(loss, x), eps, "1e-4" if tol is None else tol, **options)
        return rate(
            *question(loss, x), _at(shape, name, x), "1/10" if tol is None else tol, **options
        )

    def caption(loss: Any) -> tuple[str, Formula | None]:
        posed = [pose(*question(loss, x), **setting) for x in values]  # bad input fails first
        if question(loss, values[0])[0] == loss:
            is_one = len({x.problem.loss for x in posed}) == 1
            return posed[0].name, posed[0].problem.loss if is_one else None

        def read(ranges: Any) -> Formula:
            return pose(loss, str(classes), scores, parameters=ranges).problem.loss

        return " ".join(loss.split()), _in_general(read, name, values)

    captions = list(map(caption, given))
    quantity = _quantity(name, values, classes, eps, shape)
    series = [Series(text, {}, formula) for text, formula in captions]
    pending = list(product(zip(given, series, strict=True), values))
    with interruptible():
        for done, ((loss, one), x) in enumerate(pending):
            with suppress(TimeoutError):  # one slow point must not cost the others
                one.results[Fraction(str(x))] = result(loss, x, len(pending) - done)
    if not any(one.results for one in series):
        raise TimeoutError("nothing was proved: time ran out")
    swept = Sweep(name, numbers.fractions(values), tuple(series), *quantity)
    found = (one.results.get(x) for one in series for x in swept.values)
    pairs = zip(files, found, strict=False)
    return saved(swept, {file: bytes(point.certificate) for file, point in pairs if point})
