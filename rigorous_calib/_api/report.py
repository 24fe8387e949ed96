"""How a result looks in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from html import escape
from typing import Any

from .._explain import markup
from .._explain.document import summary
from .._trusted.checker.conclusion import problem_of
from .._trusted.reading import Json
from .._trusted.words.checked import TRUSTING, Checked
from .certificate import Certificate

Rows = Sequence[tuple[str, str]]


def problem_rows(checked: Checked) -> Rows:
    classes = checked.statement["classes"]
    return [
        ("loss", f"L(s,y) = {checked.loss}"),
        ("scores", checked.scores),
        ("classes", "every K >= 2" if classes == "all" else f"K = {classes}"),
        *problem_of(checked.statement).setting.items(),
        *([("read as", checked.read_as)] if checked.read_as else ()),
    ]


def check_rows(checked: Checked) -> Rows:
    return [
        *([("checked", f"by the rules {', '.join(checked.rules)}")] if checked.rules else ()),
        *([("trusts", TRUSTING)] if checked.trusted_workers else ()),
    ]


def stop_rows(shortfall: str | None) -> Rows:
    return [("stopped", shortfall)] if shortfall else []


def check_keys(checked: Checked | None) -> dict[str, Json]:
    """What `check_rows` says, for the JSON of a result."""
    if checked is None:
        return {"rules": [], "trusted_workers": False}
    reading = {"read_as": checked.read_as} if checked.read_as else {}
    return {"rules": list(checked.rules), "trusted_workers": checked.trusted_workers, **reading}


def setting(statement: dict[str, Json]) -> dict[str, Json]:
    """The keys that another target, or a parameter, adds to the JSON of a result."""
    if "parameters" in statement:
        return {"parameters": statement["parameters"]}
    if "target" not in statement:
        return {}
    decode = problem_of({"kind": None} | statement).setting["decoder"]
    return {"target": statement["target"], "decode": decode, "dim": statement["dim"]}


def statement_keys(checked: Checked) -> dict[str, Json]:
    """What was certified and how, for the JSON of a result."""
    return {
        "classes": checked.statement["classes"],
        "loss": checked.loss,
        "scores": checked.scores,
        **setting(checked.statement),
        "statement": checked.conclusion,
        **check_keys(checked),
    }


def as_text(headline: str, rows: Rows) -> str:
    width = max(len(label) for label, _ in rows)
    return "\n".join([headline, *(f"  {label:{width}}  {value}" for label, value in rows)])


def typeset(certificate: Certificate | None) -> str:
    """The statement, in HTML whose mathematics a notebook typesets."""
    return markup.as_html(summary(certificate.checked)) if certificate else ""


def as_html(headline: str, rows: Rows) -> str:
    left = 'style="text-align:left"'
    body = "".join(
        f"<tr><th {left}>{escape(label)}</th><td {left}><code>{escape(value)}</code></td></tr>"
        for label, value in rows
    )
    return f"<p><strong><code>{escape(headline)}</code></strong></p><table>{body}</table>"


class Reported(ABC):
    """A result that shows as a headline over rows."""

    @abstractmethod
    def _report(self) -> tuple[str, Rows]: ...

    def __repr__(self) -> str:
        return as_text(*self._report())

    def _repr_html_(self: Any) -> str:
        return typeset(self.certificate) + as_html(*self._report())
