"""The evidence that a result shows: a witness, a counterexample or an overshoot."""

from dataclasses import dataclass, field
from fractions import Fraction

from gmpy2 import mpq

from .._format.ceilings import lowest_ceiling
from .._search.fractions import rounded
from .._search.pointwise.models import model_of
from .._trusted.checker.facts import Facts
from .._trusted.checker.facts import Witness as Scores
from .._trusted.intervals.ends import finite
from .._trusted.pointwise.model import expected
from .._trusted.reading import Json
from . import numbers, report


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
    def best(known: Facts, eps: mpq, classes: int | None = None) -> "Witness | None":
        """The checked witness with the least upper bound at eps, for that class count or any."""
        best = lowest_ceiling(known, eps, classes)
        if best is None:
            return None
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
    def of(failure: dict[str, Json], known: Facts) -> "Counterexample":
        eps = Fraction(failure["eps"])
        witness = Witness.best(known, mpq(eps), failure["classes"])
        if witness is None:
            raise RuntimeError("a refutation has no witness")
        model = model_of(known.problem, witness.counts or (1,) * witness.classes)
        ray = tuple(map(mpq, witness.direction)) if witness.direction else None
        exact = Scores(tuple(map(mpq, witness.scores)), ray)
        costs = model.costs(exact)
        actions = () if witness.better is None else known.problem.target.actions(model.size)
        risk = expected(costs, list(map(mpq, witness.p)))
        # Where the best scores are irrational or infinite, the witness is only near them.
        upper = finite(known.upper(mpq(eps), witness.classes))
        excess = rounded(max(upper, mpq(0)), up=True, digits=2)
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
