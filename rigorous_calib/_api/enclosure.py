"""The result of `delta_max` and `delta_binary`."""

from dataclasses import dataclass
from fractions import Fraction
from math import inf

from gmpy2 import mpq

from .._trusted.checker.facts import Ceiling, Facts
from .._trusted.checker.knots import interpolate
from .._trusted.reading import Json
from . import numbers, report
from .certificate import Certificate


@dataclass(frozen=True)
class Witness:
    """A distribution, and scores that predict a wrong class for it. Classes count from 0."""

    classes: int
    p: tuple[Fraction, ...]
    scores: tuple[Fraction, ...]
    predicted: int
    direction: tuple[Fraction, ...] | None = None  # the scores go to infinity along this ray
    counts: tuple[int, ...] | None = None  # each entry stands for this many equal classes
    # With another target, `predicted` is an action, and this one costs less by the regret.
    better: int | None = None
    regret: Fraction | None = None

    @staticmethod
    def best(known: Facts, eps: mpq) -> "Witness | None":
        """The checked witness that gives the least upper bound at eps."""
        usable = [c for c in known.every(Ceiling) if eps <= c.knots[-1][0]]
        if not usable:
            return None
        best = min(usable, key=lambda c: interpolate(c.knots, eps))
        scores, direction = best.witness
        p = next(p for p, (gap, _) in zip(best.points, best.knots, strict=True) if gap >= eps)
        better = regret = None
        if not known.problem.is_zero_one:
            target = known.problem.target
            actions = target.actions(len(p))
            better = max(actions, key=lambda other: target.regret(p, best.predicted, other))
            regret = Fraction(str(target.regret(p, best.predicted, better)))
        return Witness(
            best.classes,
            numbers.fractions(p),
            numbers.fractions(scores),
            best.predicted,
            numbers.fractions(direction) if direction else None,
            best.counts if max(best.counts) > 1 else None,
            better,
            regret,
        )

    def to_json(self) -> dict[str, Json]:
        vectors = {"p": self.p, "scores": self.scores, "direction": self.direction}
        return (
            {"classes": self.classes, "predicted": self.predicted}
            | {key: list(map(str, vector)) for key, vector in vectors.items() if vector}
            | ({"counts": list(self.counts)} if self.counts else {})
            | ({} if self.better is None else {"better": self.better, "regret": str(self.regret)})
        )

    def _rows(self) -> report.Rows:
        scores = numbers.vector(self.scores, self.counts)
        if self.direction:
            scores += f" + r {numbers.vector(self.direction, self.counts)} as r -> infinity"
        choice = "predicts entry" if self.better is None else "takes action"
        return [
            ("worst p", f"{numbers.vector(self.p, self.counts)} at K = {self.classes}"),
            ("worst s", f"{scores}, which {choice} {self.predicted} (counting from 0)"),
            *([("regret", self._regret())] if self.better is not None else ()),
        ]

    def _regret(self) -> str:
        return f"action {self.better} is better, by {self.regret}"


@dataclass(frozen=True, repr=False)
class Enclosure:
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
        checked, exact = self.certificate.checked, self.lower == self.upper
        return {
            "lower": numbers.text(self.lower, exact),
            "upper": numbers.text(self.upper, exact),
            "positive": self.positive,
            "eps": checked.statement["eps"],
            "classes": checked.statement["classes"],
            "loss": checked.loss,
            "scores": checked.scores,
            **report.setting(checked.statement),
            "statement": checked.conclusion,
            **report.check_keys(checked),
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
            *([("stopped", self.shortfall)] if self.shortfall else ()),
        ]

    def __repr__(self) -> str:
        return report.as_text(*self._report())

    def _repr_html_(self) -> str:
        return report.typeset(self.certificate) + report.as_html(*self._report())
