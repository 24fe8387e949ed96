"""Curves as CSV and as LaTeX, with lower bounds rounded down and upper bounds up."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil, floor

from .._explain.markup import escaped
from .._trusted.claims.statements.claim import classes_in_words
from .band import Band


def decimal(x: Fraction | float, places: int, up: bool = False) -> str:
    """Empty if x is infinite."""
    if isinstance(x, float):
        return ""
    whole, part = divmod((ceil if up else floor)(x * 10**places), 10**places)
    return f"{whole}.{part:0{places}}"


def rows(curve: Band, steps: int, places: int = 6) -> Iterator[tuple[str, str, str, str]]:
    """eps, lower, upper and minorant, at so many even steps up to the largest regret."""
    largest = Fraction(str(curve._largest))
    digits = next((n for n in range(1, 9) if largest / steps * 10**n % 1 == 0), 8)
    for share in (Fraction(n, steps) for n in range(1, steps + 1)):
        eps = Fraction(floor(share * largest * 10**digits), 10**digits)
        yield (
            decimal(eps, digits),
            decimal(curve.lower(eps), places),
            decimal(curve.upper(eps), places, up=True),
            decimal(curve.minorant(eps), places),
        )


def as_cell(name: str) -> str:
    """A spreadsheet would take a leading sign for the start of a formula."""
    return f"({name})" if re.match(r"\s*[-+=@]", name) else name


def as_csv(curves: Sequence[Band]) -> str:
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["loss", "classes", "eps", "lower", "upper", "minorant"])
    for curve in curves:
        classes = curve.certificate.statement["classes"]
        writer.writerows([as_cell(curve.name), classes, *row] for row in rows(curve, 100))
    return file.getvalue()


def _typewritten(curve: Band) -> str:
    name = curve.name if curve.name.isascii() else curve.certificate.checked.loss
    return r"\texttt{" + escaped(" ".join(name.split())) + "}"


def as_latex(curves: Sequence[Band]) -> str:
    columns = [list(rows(curve, 10, places=4)) for curve in curves]
    infinity = r"\infty"
    body = [
        " & ".join([row[0][0], *(f"$[{lo}, {hi or infinity}]$" for _, lo, hi, _ in row)]) + r" \\"
        for row in zip(*columns, strict=True)
    ]
    classes = classes_in_words(curves[0].certificate.statement["classes"])
    checked = [curve.certificate.checked for curve in curves]
    lines = [
        f"% Certified enclosures of delta_max(eps) for {classes}, rounded outward.",
        *(f"% L(s,y) = {c.loss}, with scores {c.scores}" for c in checked),
        *(f"% {key}: {words}" for curve in curves for key, words in curve._problem.setting.items()),
        r"\begin{tabular}{" + "c" * (len(curves) + 1) + "}",
        r"\hline",
        " & ".join([r"$\varepsilon$", *map(_typewritten, curves)]) + r" \\",
        r"\hline",
        *body,
        r"\hline",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"
