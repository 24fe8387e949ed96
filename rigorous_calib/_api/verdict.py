"""The result of `prove`."""

from dataclasses import dataclass, field
from fractions import Fraction

from gmpy2 import mpq

from .._search.fractions import rounded
from .._search.pointwise.models import model_of
from .._trusted.checker import facts
from .._trusted.claims.bound import read_bound, read_range
from .._trusted.claims.statements.claim import bound_in_words
from .._trusted.families.ranges import in_words, read_ranges
from .._trusted.intervals.ends import INF, finite
from .._trusted.pointwise.model import expected
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.words.formulas import show
from . import numbers, report
from .certificate import Certificate
from .enclosure import Witness


@dataclass(frozen=True, kw_only=True)
class Counterexample(Witness):
    """The scores predict a class that is eps or more less likely than the best one."""

    eps: Fraction
    risk: Fraction  # at least the risk of the scores
    excess: Fraction  # at least that risk less the least one
    claimed: Fraction | None  # at most the claimed bound; None for "calibrated"
    values: dict[str, Fraction] = field(default_factory=dict, hash=False)  # of any parameters
    _is_on_border: bool = False  # another action of the decoder is predicted too

    @staticmethod
    def of(failure: dict[str, Json], known: facts.Facts) -> "Counterexample":
        eps = Fraction(failure["eps"])
        witness = Witness.best(known, mpq(eps))
        if witness is None:
            raise RuntimeError("a refutation has no witness")
        model = model_of(known.problem, witness.counts or (1,) * witness.classes)
        ray = tuple(map(mpq, witness.direction)) if witness.direction else None
        exact = facts.Witness(tuple(map(mpq, witness.scores)), ray)
        costs = model.costs(exact)
        actions = () if witness.better is None else known.problem.target.actions(model.size)
        risk = expected(costs, list(map(mpq, witness.p)))
        # Where the best scores are irrational or infinite, the witness is only near them.
        excess = rounded(max(finite(known.upper(mpq(eps))), mpq(0)), up=True, digits=2)
        return Counterexample(
            **vars(witness),
            eps=eps,
            risk=Fraction(str(rounded(finite(risk), up=True))),
            excess=Fraction(failure.get("upper") or str(excess)),
            claimed=Fraction(failure["claimed"]) if "claimed" in failure else None,
            values={name: Fraction(x) for name, x in failure.get("values", {}).items()},
            _is_on_border=sum(model.predicts(exact, action) for action in actions) > 1,
        )

    def _has_tie(self) -> bool:
        keys = list(zip(self.direction or self.scores, self.scores, strict=True))
        counts = self.counts or [1] * len(keys)
        return sum(n for n, x in zip(counts, keys, strict=True) if x == keys[self.predicted]) > 1

    def _regret(self) -> str:
        if self.better is not None:
            return super()._regret()
        return f"that entry is {max(self.p) - self.p[self.predicted]} less likely than the best"

    @property
    def relies_on(self) -> tuple[str, ...]:
        """Which of "a tie", "a zero probability" and "infinite scores" it uses."""
        features = {
            "a tie": self._has_tie() if self.better is None else self._is_on_border,
            "a zero probability": 0 in self.p,
            "infinite scores": any(self.direction or ()),
        }
        return tuple(name for name, present in features.items() if present)

    def to_json(self) -> dict[str, Json]:
        sides = {"risk": self.risk, "excess": self.excess, "claimed": self.claimed}
        return (
            {"eps": str(self.eps)}
            | ({"values": {k: str(x) for k, x in self.values.items()}} if self.values else {})
            | super().to_json()
            | {key: numbers.text(x) for key, x in sides.items() if x is not None}
            | {"relies_on": list(self.relies_on)}
        )

    def _rows(self) -> report.Rows:
        (_, p), (_, scores), *_ = super()._rows()
        risk, excess = numbers.text(self.risk), numbers.text(self.excess)
        return [
            *((name, str(value)) for name, value in self.values.items()),
            ("p", p),
            ("s", scores),
            ("gap" if self.better is None else "regret", self._regret()),
            ("risk of s", f"at most {risk}, and at most {excess} above the least risk"),
            (
                "relies on",
                ", ".join(self.relies_on) or "no tie, zero probability or infinite score",
            ),
        ]


@dataclass(frozen=True)
class Overshoot:
    """delta_max lies over an upper bound. That is about all scores, so it has no witness."""

    eps: Fraction
    classes: int
    lower: Fraction  # at most delta_max
    claimed: Fraction  # at least the claimed bound

    def to_json(self) -> dict[str, Json]:
        sides = {"lower": numbers.text(self.lower), "claimed": numbers.text(self.claimed)}
        return {"eps": str(self.eps), "classes": self.classes} | sides

    def _rows(self) -> report.Rows:
        cost = f"every prediction with a regret of {self.eps} or more costs at least"
        return [("excess", f"{cost} {numbers.text(self.lower)} over the least risk")]


@dataclass(frozen=True, repr=False)
class Verdict:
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
        bound, (lo, hi) = read_bound(weaker["bound"]), read_range(weaker["eps"], INF)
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

    def __repr__(self) -> str:
        return report.as_text(*self._report())

    def _repr_html_(self) -> str:
        return report.typeset(self.certificate) + report.as_html(*self._report())
