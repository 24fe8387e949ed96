"""The tables and the figure of atlas.md, from the atlas's entries in certificates/claims.toml.

Neighbouring entries about one problem make one row, which the first one's note names.
"""

import json
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure
from PIL import Image

import rigorous_calib as rc
from rigorous_calib._api.claims_file import Entry, read_claims
from rigorous_calib._trusted.claims.bound import read_bound
from rigorous_calib._trusted.reading import Json
from rigorous_calib._trusted.words.formulas import show

DOCS = Path(__file__).parent
CERTIFICATES = DOCS.parent / "certificates"
FIGURE = DOCS / "atlas.png"
PREFIX = "Atlas: "  # of the source of each entry; the rest is the title of its table
PROBLEM = ("loss", "scores", "parameters", "target", "decode")


class Result(NamedTuple):
    entry: Entry
    stated: dict[str, Json]


class Constant(NamedTuple):
    """The best c with delta_max >= c*eps^2 for every K."""

    table: str
    label: str
    lower: Fraction
    upper: Fraction


def _file(entry: Entry) -> Path:
    return CERTIFICATES / f"{entry.name}.json"


def _result(entry: Entry) -> Result:
    stated = json.loads(_file(entry).read_bytes())["statement"]
    if any(stated.get(key) != value for key, value in entry.subject.items()):
        raise ValueError(f"{entry.name}.json is about another statement than its entry")
    return Result(entry, stated)


@cache
def results() -> list[Result]:
    """As the files state them. `check` is apart, since it is slow and `verify` does it in CI."""
    entries = read_claims(CERTIFICATES / "claims.toml")
    return [_result(entry) for entry in entries if entry.source.startswith(PREFIX)]


def check() -> None:
    for entry, _ in results():
        rc.verify(_file(entry))


def _tables() -> Iterator[tuple[str, list[list[Result]]]]:
    for source, table in groupby(results(), lambda x: x.entry.source):
        rows = groupby(table, lambda x: [x.entry.arguments.get(key) for key in PROBLEM])
        yield source.removeprefix(PREFIX), [list(row) for _, row in rows]


def _rounded(x: Fraction, rounding: str) -> str:
    return f"{Context(4, rounding).divide(x.numerator, x.denominator).normalize():f}"


def ends_in_words(lower: str, upper: str | None) -> str:
    """Exactly if they meet, and else rounded outward."""
    if lower == upper:
        return lower
    down = _rounded(Fraction(lower), ROUND_FLOOR)
    if upper is None:
        return f"at least {down}"
    return f"{down} to {_rounded(Fraction(upper), ROUND_CEILING)}"


def is_calibrated(stated: dict[str, Json]) -> bool | None:
    """None if the statement leaves it open. The atlas's shapes are positive."""
    if stated["kind"] == "rate":
        return Fraction(stated["lower"]) > 0 or None
    if stated["claim"] != "calibrated":
        return None
    return {"proved": True, "refuted": False}.get(stated["verdict"])


def _classes(stated: dict[str, Json]) -> str:
    """A refutation for every K is about the one K of its counterexample."""
    classes = stated.get("failure", {}).get("classes", stated["classes"])
    return "every K" if classes == "all" else f"K = {classes}"


def _link(words: str, entry: Entry) -> str:
    return f"[{words}](../certificates/{entry.name}.json)"


def _by_classes(result: Result) -> int:
    return 0 if result.stated["classes"] == "all" else result.stated["classes"]


def _verdicts(row: list[Result]) -> str:
    lines: dict[str, Entry] = {}
    for entry, stated in sorted(row, key=_by_classes):
        if "yes, every K" in lines:
            break
        if (verdict := is_calibrated(stated)) is not None:
            lines.setdefault(f"{'yes' if verdict else '**no**'}, {_classes(stated)}", entry)
    return "<br>".join(_link(*line) for line in lines.items()) or "not certified"


def _shape(entry: Entry, stated: dict[str, Json]) -> str:
    return entry.arguments["shape"] if "parameters" in stated else show(read_bound(stated["shape"]))


def _constants(row: list[Result]) -> str:
    lines = [
        _link(ends_in_words(stated["lower"], stated["upper"]), entry)
        + f" × `{_shape(entry, stated)}`, {_classes(stated)}"
        for entry, stated in row
        if stated["kind"] == "rate"
    ]
    lines += [f"0, {_classes(x.stated)}" for x in row if is_calibrated(x.stated) is False]
    return "<br>".join(lines) or "not certified"


def _ranges(stated: dict[str, Json]) -> list[str]:
    return [f"{name} in [{lo}, {hi}]" for name, (lo, hi) in stated.get("parameters", {}).items()]


def _problem(entry: Entry, stated: dict[str, Json]) -> str:
    given = entry.arguments
    options = [f"{key} `{given[key]}`" for key in ("scores", "target", "decode") if given.get(key)]
    return "<br>".join([f"`{given['loss']}`", *options, *_ranges(stated)])


def tables() -> Iterator[str]:
    for title, rows in _tables():
        yield from (f"## {title}", "", "| loss | as typed | calibrated | best constant |")
        yield "|---" * 4 + "|"
        for row in rows:
            cells = row[0].entry.note, _problem(*row[0]), _verdicts(row), _constants(row)
            yield f"| {' | '.join(cells)} |"
        yield ""


def plotted() -> list[Constant]:
    return [
        Constant(
            title,
            ", ".join([row[0].entry.note, *_ranges(stated)]),
            Fraction(stated["lower"]),
            Fraction(stated["upper"]),
        )
        for title, rows in _tables()
        for row in rows
        for entry, stated in row
        if stated["kind"] == "rate" and stated["classes"] == "all"
        if _shape(entry, stated) == "eps^2" and is_calibrated(stated)
    ]


def caption() -> str:
    """The figure's numbers. The file keeps them, so that a test can tell if it is out of date."""
    return "\n".join(f"{x.table}: {x.label}: {x.lower} to {x.upper}" for x in plotted())


def draw() -> None:
    constants = sorted(plotted(), key=lambda x: (x.lower, x.upper))
    figure = Figure(figsize=(8, 1.2 + 0.24 * len(constants)), layout="constrained")
    axes = figure.subplots()
    for number, title in enumerate(dict.fromkeys(x.table for x in plotted())):
        rows = [(i, x.lower, x.upper) for i, x in enumerate(constants) if x.table == title]
        heights, lowers, uppers = ([float(x) for x in column] for column in zip(*rows, strict=True))
        colour = f"C{number}"
        axes.hlines(heights, lowers, uppers, color=colour, linewidth=2)
        axes.plot(lowers, heights, "osD^v"[number], color=colour, markersize=5, label=title)
        axes.plot(uppers, heights, "|", color=colour, markersize=9)
    axes.set_yticks(range(len(constants)), [x.label for x in constants], fontsize=9)
    axes.set_ylim(-0.7, len(constants) - 0.3)
    axes.set_xscale("log")
    axes.set_xticks([0.03, 0.1, 0.25, 0.5, 1, 2], ["0.03", "0.1", "0.25", "0.5", "1", "2"])
    axes.set_xlabel(r"best $c$ with $\delta_{\max} \geq c\,\varepsilon^2$ for every $K$")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper left", fontsize=9)
    figure.savefig(FIGURE, dpi=110, metadata={"Description": caption()})


def is_drawn() -> bool:
    if not FIGURE.exists():
        return False
    with Image.open(FIGURE) as image:
        return image.info["Description"] == caption()


def refresh() -> None:
    """A current figure is kept, since its bytes differ between machines."""
    check()
    if not is_drawn():
        draw()
