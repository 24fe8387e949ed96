"""That a loss is admissible at a few classes, from the rule `admissible`."""

from gmpy2 import mpq

from ..._trusted.intervals.ends import ZERO, is_finite
from ..._trusted.problem.scores import ScoreSet
from ..._trusted.reading import Json
from ..errors import Shortfall
from ..formulas import is_decreasing
from ..script import real, vector
from .views import View


def even_score(scores: ScoreSet, count: int) -> mpq:
    """The common value of so many equal scores inside the set."""
    if scores.total is not None:
        return scores.total / count
    ends = [x for x in (scores.lo + 1, scores.hi - 1) if is_finite(x)]
    return sum(ends, ZERO) / max(len(ends), 1)


def centre(view: View) -> list[mpq]:
    """Scores inside the score set."""
    if is_decreasing(view.problem):
        return [mpq(-k) for k in range(view.dim)]
    return [even_score(view.problem.scores, view.dim)] * view.dim


def admissible(in_scores: View, view: View, step: Json) -> str:
    """The lemma `admissible K`."""
    size = view.classes
    defined = in_scores.defined()
    sure = [tuple(mpq(int(k == y)) for k in range(size)) for y in range(size)]
    found = [view.least(p, proof) for p, proof in zip(sure, step["least"], strict=False)]
    least = min(x.value for x in found)
    if not is_finite(least):
        raise Shortfall("the rule admissible has no Coq proof that this loss is bounded below")
    proof = [
        f"split; [exists {vector(centre(view))}; spell; lra|]. exists {real(least)}.",
        *(
            f"assert (B{y} : forall s, scores {size} s -> {least} <= loss {size} s {y})"
            f" by (intros s S; generalize ({x.lemma} s S); spell; lra)."
            for y, x in enumerate(found)
        ),
        *(
            f"pose proof (first_class_suffices {size} _ {y} ltac:(lia) B0) as B{y}."
            for y in range(len(found), size)
        ),
        f"intros s S. pose proof ({defined} s S).",
        f"{' '.join(f'specialize (B{y} s S).' for y in range(size))} spell. tauto.",
    ]
    return view.script.lemma("admissible", f": admissible {size}", proof)
