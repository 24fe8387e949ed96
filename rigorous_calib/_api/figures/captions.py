"""What the user chooses of a figure's look, and the names in its legend."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill

from matplotlib.mathtext import MathTextParser

from ..._explain.notation import in_latex
from ..._trusted.errors import InputError
from ..._trusted.formulas.tree import Formula
from ..._trusted.words.formulas import show

_NAME = re.compile(r"(?!(exp|log|logsumexp|softplus)\b)[A-Za-z][\w.]+(\([\w\s.,=/]*\))?")
_LONGEST_FORMULA = 75  # characters, as it is typed
_LONGEST_LABEL = 300


def literal(text: str) -> str:
    """Text that matplotlib neither typesets as mathematics nor hides from the legend."""
    return fill(text, 44).replace("$", r"\$").lstrip("_")


def typeset(formula: Formula) -> str | None:
    """None if it would not fit in a legend."""
    if len(show(formula)) > _LONGEST_FORMULA:
        return None
    # Mathtext sets every \sum at display size, every \frac tiny, and no space after a subscript.
    latex = in_latex(formula).replace(r"\sum", r"\Sigma").replace(r"\frac", r"\dfrac")
    return "$" + re.sub(r"(\\(?:Sigma|max)_(?:\w|\{[^{}]*\})) ", r"\1\\,", latex) + "$"


def legend(name: str, loss: Formula | None) -> str:
    """A formula is typeset. A name from the catalogue keeps its place before it."""
    formula = None if loss is None else typeset(loss)
    if formula is None:
        return literal(name)
    return f"{literal(name)}: {formula}" if _NAME.fullmatch(name) else formula


def _chosen(text: object, what: str) -> str:
    """Between dollars it is mathematics, which matplotlib sets without TeX."""
    if not isinstance(text, str) or len(text) > _LONGEST_LABEL:
        raise InputError(f"{what} is text of at most {_LONGEST_LABEL} characters")
    dollars = text.count("$") - text.count(r"\$")
    for line in text.split("\n") if dollars and dollars % 2 == 0 else ():
        try:
            MathTextParser("path").parse(line)
        except (ValueError, RecursionError) as error:
            cause = str(error).strip().splitlines()[-1]
            raise InputError(f"cannot typeset {what} {text!r}: {cause}") from None
    return text


@dataclass(frozen=True)
class Look:
    labels: tuple[str, ...] = ()  # one for each loss, or none
    xlabel: str | None = None
    ylabel: str | None = None
    title: str | None = None
    log: str = ""  # which of the axes x and y

    def label(self, number: int, name: str, loss: Formula | None) -> str:
        """What the legend calls the loss with that number."""
        return self.labels[number] if self.labels else legend(name, loss)


def read_look(
    count: int,
    labels: str | Sequence[str] | None = None,
    xlabel: str | None = None,
    ylabel: str | None = None,
    title: str | None = None,
    log: str | None = None,
) -> Look:
    given = list(labels) if isinstance(labels, list | tuple) else [] if labels is None else [labels]
    if given and len(given) != count:
        raise InputError(f"give one label for each loss: {count}, not {len(given)}")
    if log not in (None, "x", "y", "xy"):
        raise InputError(f"the log axes are x, y or xy, not {log!r}")
    texts = {"the label of x": xlabel, "the label of y": ylabel, "the title": title}
    x, y, top = (None if text is None else _chosen(text, what) for what, text in texts.items())
    return Look(tuple(_chosen(text, "the label") for text in given), x, y, top, log or "")
