"""How a result looks in a terminal and in a notebook."""

from collections.abc import Sequence
from html import escape

from .._trusted.checker.conclusion import Checked

Rows = Sequence[tuple[str, str]]


def problem_rows(checked: Checked) -> Rows:
    classes = checked.statement["classes"]
    return [
        ("loss", f"L(s,y) = {checked.loss}"),
        ("scores", checked.scores),
        ("classes", "every K >= 2" if classes == "all" else f"K = {classes}"),
    ]


def as_text(headline: str, rows: Rows) -> str:
    width = max(len(label) for label, _ in rows)
    return "\n".join([headline, *(f"  {label:{width}}  {value}" for label, value in rows)])


def as_html(headline: str, rows: Rows) -> str:
    left = 'style="text-align:left"'
    body = "".join(
        f"<tr><th {left}>{escape(label)}</th><td {left}><code>{escape(value)}</code></td></tr>"
        for label, value in rows
    )
    return f"<p><strong><code>{escape(headline)}</code></strong></p><table>{body}</table>"
