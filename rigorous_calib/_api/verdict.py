"""The result of `prove`."""

from dataclasses import dataclass
from fractions import Fraction

from .._trusted.claims.bound import read_bound, read_range
from .._trusted.claims.statements.claim import bound_in_words
from .._trusted.families.ranges import in_words, read_ranges
from .._trusted.intervals.ends import INF
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.words.formulas import show
from . import report
from .certificate import Certificate
from .witnesses import Counterexample, Overshoot


@dataclass(frozen=True, repr=False)
class Verdict(report.Reported):
    """The answer to a claim. It is true only if the claim was proved."""

    claim: str
    certificate: Certificate | None  # if undecided, it shows `instead` and no more
    counterexample: Counterexample | Overshoot | None
    reason: str | None  # why the claim is undecided
    _problem: Problem
    unchecked: str | None = None  # what the search believes of an undecided claim
    advice: str | None = None  # what to ask instead

    @property
    def verdict(self) -> str:
        """One of "proved", "refuted" and "undecided", as the checker found it."""
        return self.certificate.checked.verdict if self.certificate else "undecided"

    @property
    def instead(self) -> str | None:
        """The weaker statement that was certified, if the claim is undecided. For a family, see
        `holds_on` as well.
        """
        if self.certificate and self.holds_on:
            boxes = map(read_ranges, self.certificate.statement["holds_on"])
            return f"the claim for {', and for '.join(map(in_words, boxes))}"
        weaker = self.certificate.statement.get("instead") if self.certificate else None
        if weaker is None:
            return None
        bound = read_bound(weaker["bound"])
        lo, hi = read_range(weaker["eps"], INF)
        return bound_in_words(bound, lo, hi, self._problem.classes, weaker.get("claim", "bound"))

    @property
    def holds_on(self) -> list[dict[str, tuple[Fraction, Fraction]]]:
        """The parts of the parameters' ranges on which a claim that was not proved does hold."""
        boxes = self.certificate.statement.get("holds_on", []) if self.certificate else []
        return [{k: (Fraction(lo), Fraction(hi)) for k, (lo, hi) in box.items()} for box in boxes]

    @property
    def read_as(self) -> str | None:
        """How the loss is read, if not just as it is written."""
        return self.certificate.checked.read_as if self.certificate else None

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def to_json(self) -> dict[str, Json]:
        found: dict[str, Json] = (
            {"counterexample": self.counterexample.to_json()} if self.counterexample else {}
        )
        if self._problem.parameters:
            found["holds_on"] = self.certificate and self.certificate.statement.get("holds_on")
        return {
            "verdict": self.verdict,
            "claim": self.claim,
            "classes": self._problem.classes,
            "loss": show(self._problem.loss),
            "scores": str(self._problem.scores),
            **report.setting(self._problem.to_json()),
            "statement": self.certificate.checked.conclusion if self.certificate else None,
            **report.check_keys(self.certificate.checked if self.certificate else None),
            "reason": self.reason,
            "instead": self.instead,
            "unchecked": self.unchecked,
            "advice": self.advice,
        } | found

    def _report(self) -> tuple[str, report.Rows]:
        rows = [
            ("loss", f"L(s,y) = {show(self._problem.loss)}"),
            ("scores", str(self._problem.scores)),
            *self._problem.setting.items(),
            *([("read as", self.read_as)] if self.read_as else ()),
            *(self.counterexample._rows() if self.counterexample else ()),
            *([("reason", self.reason)] if self.reason else ()),
            *([("unchecked", self.unchecked)] if self.unchecked else ()),
            *([("try", self.advice)] if self.advice else ()),
        ]
        if self.certificate is None:
            return f"Undecided: {self.claim}.", rows
        checked = self.certificate.checked
        if checked.statement["classes"] != self._problem.classes:
            rows.append(("every K", "the claim fails at this K, so it does not hold for every K"))
        return checked.conclusion, [*rows, *report.check_rows(checked)]
