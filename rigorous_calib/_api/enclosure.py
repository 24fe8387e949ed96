"""The result of `delta_max` and `delta_binary`."""

from dataclasses import dataclass
from fractions import Fraction
from math import inf

from .._trusted.reading import Json
from . import numbers, report
from .certificate import Certificate
from .witnesses import Witness


@dataclass(frozen=True, repr=False)
class Enclosure(report.Reported):
    """Checked bounds lower <= value <= upper. A missing or infinite bound is a float infinity."""

    certificate: Certificate
    witness: Witness | None  # where the upper bound is attained
    stopped: str | None  # None at the requested width, else "timeout", "interrupted" or "stalled"
    shortfall: str | None  # the same in words

    @property
    def lower(self) -> Fraction | float:
        stated = self.certificate.statement["lower"]
        return -inf if stated is None else inf if stated == "inf" else Fraction(stated)

    @property
    def upper(self) -> Fraction | float:
        stated = self.certificate.statement["upper"]
        return inf if stated is None else Fraction(stated)

    @property
    def positive(self) -> bool:
        """Whether the value is certified to be over 0, for each K. `lower` may still be 0."""
        return self.lower > 0 or "positive" in self.certificate.statement

    def to_json(self) -> dict[str, Json]:
        checked = self.certificate.checked
        exact = self.lower == self.upper
        return {
            "lower": numbers.text(self.lower, exact),
            "upper": numbers.text(self.upper, exact),
            "positive": self.positive,
            "eps": checked.statement["eps"],
            **report.statement_keys(checked),
            "witness": self.witness.to_json() if self.witness else None,
            "stopped": self.stopped,
            "shortfall": self.shortfall,
        }

    def _report(self) -> tuple[str, report.Rows]:
        checked = self.certificate.checked
        return checked.conclusion, [
            *report.problem_rows(checked),
            *(self.witness._rows() if self.witness else ()),
            *report.check_rows(checked),
            *report.stop_rows(self.shortfall),
        ]
