"""Draws certified curves. pyplot is not used, so no backend or global state is involved."""

import io
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .._trusted.checker.knowledge import Knots, interpolate
from .._trusted.errors import InputError
from .files import PathLike, write_files

if TYPE_CHECKING:
    from .curve import Curves

# Without a date, the same curves give the same file.
_METADATA = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """A notebook shows this, whether or not pyplot was ever imported."""
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=110, metadata={"Software": None})
        return file.getvalue()


def _xy(knots: Knots) -> tuple[list[float], list[float]]:
    return [float(eps) for eps, _ in knots], [float(y) for _, y in knots]


def _literal(text: str) -> str:
    """Text that matplotlib neither typesets as mathematics nor hides from the legend."""
    return fill(text, 44).replace("$", r"\$").lstrip("_")


def draw(curves: "Curves") -> Figure:
    figure = _Figure(figsize=(5.2, 3.9), layout="constrained")
    axes = figure.subplots()
    handles, styles = [], {}
    for i, curve in enumerate(curves):
        colour = _COLOURS[i % len(_COLOURS)]
        lower, upper, minorant = map(curve._knots, ("lower", "upper", "minorant"))
        if upper:
            axes.fill(*_xy(lower + upper[::-1]), color=colour, alpha=0.2, linewidth=0)
        axes.plot(*_xy(upper), color=colour, linewidth=0.6)
        handles += axes.plot(*_xy(lower), color=colour, linewidth=1.4, label=_literal(curve.name))
        extras: list[Any] = [(r"$\delta_{\mathrm{binary}}$", (0, (5, 3)), curve._binary, colour)]
        if any(y - interpolate(minorant, eps) > lower[-1][1] / 100 for eps, y in lower):
            extras.append(("convex minorant", (0, (1, 1.5)), minorant, colour))
        if curves._claim:
            shared = all(other._claimed == curve._claimed for other in curves)
            label = _literal(f"claimed: {curves._claim}")
            extras.append((label, "-.", curve._claimed, "0.25" if shared else colour))
        for label, style, knots, shade in extras:
            axes.plot(*_xy(knots), color=shade, linestyle=style, linewidth=1)
            styles[label] = Line2D([], [], color="0.25", linestyle=style, linewidth=1, label=label)
    classes = curves[0].certificate.statement["classes"]
    where = "infimum over $K$" if classes == "all" else f"$K = {classes}$"
    axes.set(xlim=(0, 1), xlabel=r"$\varepsilon$")
    axes.set_ylabel(rf"certified bounds on $\delta_{{\max}}(\varepsilon)$, {where}")
    axes.set_ylim(bottom=-axes.get_ylim()[1] / 100)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(handles=[*handles, *styles.values()], frameon=False, loc="upper left", fontsize=9)
    return figure


def format_of(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in _METADATA:
        raise InputError(f"a figure is written as .pdf, .png or .svg, not as {path}")
    return suffix


def save(figure: Figure, path: PathLike) -> None:
    file, kind = io.BytesIO(), format_of(path)
    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with rc_context({"pdf.fonttype": 42, "svg.hashsalt": "rigorous-calib"}):
        figure.savefig(file, format=kind, dpi=200, metadata=_METADATA[kind])
    write_files({path: file.getvalue()})
