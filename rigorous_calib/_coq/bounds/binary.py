"""Lines under delta_binary and points over it, from the rule `binary`."""

from functools import cache
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.checker.knots import lower_hull
from ..._trusted.claims.facts import BinaryLine, BinaryPoint
from ..._trusted.intervals.ends import HALF, ONE, ZERO
from ..._trusted.reading import Json
from ..errors import Unexportable
from ..pointwise.witnesses import Costs, costs
from ..script import real, vector
from ..steps import Proof, Step
from .ceilings import mixed
from .covers import segments
from .floors import Line


class _Sample(NamedTuple):
    step: Step
    entry: Json
    line: BinaryLine
    point: BinaryPoint


class Binary:
    """Each lemma says that its line is under delta_binary, or over it, on the line's range."""

    def __init__(self, proof: Proof) -> None:
        self.proof = proof
        self.script = proof.script
        self._samples: list[_Sample] = []
        for step in proof.each("binary"):
            entries = step.entries["points"]
            start = len(step.before.every(BinaryLine)), len(step.before.every(BinaryPoint))
            facts = (
                step.after.every(BinaryLine)[start[0] :],
                step.after.every(BinaryPoint)[start[1] :],
            )
            self._samples += [_Sample(step, *x) for x in zip(entries, *facts, strict=True)]
        self._under = cache(self._line)
        self._over = cache(self._point)

    def _costs(self, step: Step, entry: Json) -> Costs:
        view = self.proof.view(step, 2, "scores")
        return costs(view, view.model.witness(entry), (0, 1), None)

    def _least(self, step: Step, entry: Json, p: tuple[mpq, mpq]) -> tuple[mpq, str]:
        least = self.proof.view(step, 2).least(p, entry["least"])
        _, value, lemma = mixed(self.proof, 2, [(ONE, p, least)])
        return value, lemma

    def _near(self, found: Costs, distribution: str) -> str:
        allowed = self.proof.admissible(2)
        return (
            f"(least_risk_near _ _ _ _ {allowed} {distribution} ({found.lemma} _ {distribution} I))"
        )

    def _line(self, i: int) -> tuple[Line, str]:
        step, entry = self._samples[i][:2]
        low, lemma = self._least(step, step.entries["centre"], (HALF, HALF))
        found = self._costs(step, entry)
        first, second = found.costs
        line = Line(ZERO, ONE, low - (first + second) / 2, (second - first) / 2)
        proof = [
            "intros E. pose proof (binary_distribution eps ltac:(lra)) as D. unfold delta_binary.",
            f"generalize {lemma} {self._near(found, 'D')}. spell. lra.",
        ]
        claim = f"eps : 0 <= eps <= 1 -> {line.text('eps')} <= delta_binary eps"
        return line, self.script.lemma("under_binary", claim, proof)

    def _point(self, i: int) -> tuple[mpq, str]:
        step, entry = self._samples[i][:2]
        eps = reading.rational(entry["eps"])
        p = (1 + eps) / 2, (1 - eps) / 2
        least, lemma = self._least(step, entry, p)
        found = self._costs(step, step.entries["centre"])
        value = found.at((HALF, HALF)) - least
        proof = [
            f"assert (D : distribution 2 {vector([HALF, HALF])}) by (spell; lra). "
            "unfold delta_binary.",
            *(
                f"replace ((1 {sign} {real(eps)}) / 2) with {real(x)} by lra."
                for sign, x in zip("+-", p, strict=True)
            ),
            f"generalize {lemma} {self._near(found, 'D')}. spell. lra.",
        ]
        return value, self.script.lemma(
            "over_binary", f": delta_binary {real(eps)} <= {value}", proof
        )

    def under(self, eps: mpq) -> tuple[Line, str]:
        """The line that is highest at eps."""
        if not self._samples:
            raise Unexportable("delta_binary has a Coq proof only by the rule binary")
        heights = [x.line.offset + x.line.slope * eps for x in self._samples]
        return self._under(heights.index(max(heights)))

    def over(self, lo: mpq, hi: mpq) -> tuple[Line, str] | None:
        """A chord whose range holds lo and hi."""
        numbers = {(x.point.eps, x.point.value): i for i, x in enumerate(self._samples)}
        hull = lower_hull([(ZERO, ZERO), *numbers])
        left, right = [x for x in hull[:-1] if x[0] <= lo], [x for x in hull if x[0] >= hi]
        right = [x for x in right if left and x[0] > left[-1][0]]
        if not right:
            return None
        ends = [left[-1], right[0]]
        found = [self._over(numbers[x]) if x[0] else (ZERO, "binary_at_zero") for x in ends]
        (line,) = segments(tuple((x[0], value) for x, (value, _) in zip(ends, found, strict=True)))
        chord = f"binary_chord _ _ {real(line.lo)} {real(line.hi)} eps {self.proof.admissible(2)}"
        proof = (
            f"intros E. pose proof {found[0][1]}. pose proof {found[1][1]}. apply ({chord}); lra."
        )
        claim = f"eps : {line.lo} <= eps <= {line.hi} -> delta_binary eps <= {line.text('eps')}"
        return line, self.script.lemma("chord", claim, proof)
