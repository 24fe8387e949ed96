"""What every figure shares. pyplot is not used, so no backend or global state is involved."""

import io
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..._trusted.errors import InputError
from ..files import PathLike
from .captions import Look

# Without a date, the same curves give the same file.
_METADATA = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
SETTINGS: Any = {
    "text.usetex": False,  # a loss is no TeX, and TeX may not be installed
    "text.parse_math": True,
    "hatch.linewidth": 0.4,
    "pdf.fonttype": 42,  # publishers refuse the Type 3 fonts that are embedded by default
    "svg.hashsalt": "rigorous-calib",
}


class _Figure(Figure):
    def draw(self, renderer: Any) -> None:
        """Some of the text is made only now, which may be in the user's own call of savefig."""
        with rc_context(SETTINGS):
            super().draw(renderer)

    def _repr_png_(self) -> bytes:
        """A notebook shows this, whether or not pyplot was ever imported."""
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=110, metadata={"Software": None})
        return file.getvalue()


def new_figure(look: Look) -> tuple[Figure, Axes]:
    figure = _Figure(figsize=(5.2, 3.9), layout="constrained")
    axes = figure.subplots()
    axes.set(**{f"{axis}scale": "log" for axis in look.log})
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def finish(axes: Axes, keys: list[Artist], look: Look, place: Any) -> None:
    """The legend, and the user's own words."""
    chosen = {"xlabel": look.xlabel, "ylabel": look.ylabel, "title": look.title}
    axes.set(**{key: text for key, text in chosen.items() if text is not None})
    holder = axes.figure if place.startswith("outside") else axes
    holder.legend(
        handles=keys, loc=place, fontsize=9, handleheight=1, edgecolor="none", framealpha=0.85
    )


def format_of(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()[1:]
    if suffix not in _METADATA:
        raise InputError(f"a figure is written as .pdf, .png or .svg, not as {path}")
    return suffix


def render(figure: Figure, path: PathLike) -> bytes:
    """The contents of a file of that name."""
    file = io.BytesIO()
    kind = format_of(path)
    with rc_context(SETTINGS):
        figure.savefig(file, format=kind, dpi=200, metadata=_METADATA[kind])
    return file.getvalue()
