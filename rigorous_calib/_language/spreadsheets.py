"""The cells of a matrix of costs, as it is typed or as a spreadsheet saves it."""

import csv
import re
from dataclasses import dataclass

from .._trusted.errors import InputError

Rows = list[list[str]]

_NUMBER = re.compile(r"[-+−]?[0-9.,][-+0-9.,/ eE]*")
_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average)\W*", re.IGNORECASE)


def typed_rows(text: str) -> Rows:
    """Rows end at a semicolon, a line end or a bracket, and costs at a comma or else a space."""
    lines = filter(str.strip, re.split(r"[;\n]|\]\s*,?", text.replace("[", "")))
    return [line.strip().split(",") if "," in line else line.split() for line in lines]


def _numbers(cells: list[str]) -> int:
    return sum(_NUMBER.fullmatch(cell) is not None for cell in cells)


def _without_preamble(rows: Rows, outcomes: int) -> Rows:
    """Titles and notes may stand above the last row of words that comes before all the costs."""
    first = next((i for i, row in enumerate(rows) if _numbers(row) >= outcomes), 0)
    rows = rows[max((i for i in range(first) if not _numbers(rows[i])), default=0) :]
    is_title = len(rows) > 1 and not _numbers(rows[0]) and sum(map(bool, rows[0])) < outcomes
    return rows[is_title:]


def _without_empty_columns(rows: Rows) -> Rows:
    used = {k for row in rows for k, cell in enumerate(row) if cell}
    return [[cell for k, cell in enumerate(row) if k in used] for row in rows]


def _counts(cells: list[str]) -> bool:
    return cells in ([str(k + start) for k in range(len(cells))] for start in (0, 1))


def _has_header(rows: Rows, outcomes: int) -> bool:
    first, names = rows[0], rows[0][-outcomes:]
    has_corner = len(first) == outcomes + 1
    if not _numbers(names) or (has_corner and not first[0]):
        return True
    labels = [row[0] for row in rows]
    if has_corner and not _numbers(labels[:1]) and _counts(labels[1:]):
        return True
    if _counts(names) and len(rows) > outcomes:
        raise InputError(
            f"the first row, {','.join(names)}, may be a header or the costs of an action: "
            "give the file a header row of words"
        )
    return False


def _without_labels(rows: Rows, outcomes: int) -> Rows:
    has_header = bool(rows) and _has_header(rows, outcomes)
    has_empty_corner = has_header and len(rows[0]) == outcomes + 1 and not rows[0][0]
    rows = rows[has_header:]
    labels = [row[0] for row in rows]
    for label in filter(_SUMMARY.fullmatch, labels):
        raise InputError(f"the row '{label}' seems to sum up the others: remove or rename it")
    are_numbered = has_header and _counts(labels) and all(len(row) > outcomes for row in rows)
    has_labels = has_empty_corner or are_numbered or not _numbers(labels)
    return [row[has_labels:] for row in rows]


def _with_decimal_points(rows: Rows, has_semicolons: bool) -> Rows:
    """Where commas may mark decimals, points may mark thousands."""
    cells = [cell for row in rows for cell in row]
    is_continental = has_semicolons or any("," in cell for cell in cells)
    for match in filter(None, map(_THOUSANDS.fullmatch, cells)):
        if is_continental:
            raise InputError(
                f"the '{match[1]}' in the cost {match[0]} may mark decimals or thousands: "
                "leave it out, or add a 0 at the end"
            )
    return [[cell.replace(",", ".") for cell in row] for row in rows]


@dataclass(frozen=True)
class Spreadsheet:
    """The text of a .csv file."""

    text: str

    def rows(self, outcomes: int) -> Rows:
        """The costs alone."""
        lines = [line for line in self.text.splitlines() if line.strip()]
        if len(lines) == 1:
            return typed_rows(lines[0])
        usual = (x for x in ";\t" if 2 * sum(x in line for line in lines) > len(lines))
        delimiter = next(usual, ",")
        try:
            rows = [list(map(str.strip, row)) for row in csv.reader(lines, delimiter=delimiter)]
        except csv.Error as error:
            raise InputError(f"cannot read the file of costs: {error}") from None
        table = _without_empty_columns(_without_preamble(list(filter(any, rows)), outcomes))
        return _with_decimal_points(_without_labels(table, outcomes), delimiter == ";")
