"""The coordinates in which a loss may be read as a function of sums over the classes."""

from collections.abc import Iterator
from contextlib import suppress

from gmpy2 import mpq

from ...._trusted.calculus.univariate import T
from ...._trusted.errors import Rejected
from ...._trusted.formulas.atoms.exp import Exp
from ...._trusted.formulas.graph import Node
from ...._trusted.inequalities.derivatives import partial
from ...._trusted.intervals.ends import is_finite
from ...._trusted.problem.problem import Problem
from ...._trusted.reading import Json
from ...._trusted.separable.sums import COUNT, SHIFT, Sums, Y
from ...._trusted.theorems.move.coupled import Coupled, coupled
from ...._trusted.theorems.rules.coupled import hypotheses
from ...budget import Budget
from .proofs import proofs_of


def _sharpnesses(problem: Problem) -> list[mpq]:
    """A sum of exp(b s_k) suggests the temperature."""
    direct = Sums(problem.classes, None)
    with suppress(Rejected):
        direct.loss(problem.loss)
    exponents = [term.args[0] for term in direct.sums if isinstance(term.atom, Exp)]
    rates = [rate for u in exponents if (rate := partial(u, T).rational or mpq(0)) > 0]
    return list(dict.fromkeys(rates))[:2] if problem.scores.ignores_shifts else []


def _direct(problem: Problem, moves: bool) -> list[Json]:
    """Scores with a least value and a fixed sum lie on a simplex, once that value is the origin."""
    scores = problem.scores
    is_simplex = scores.total is not None and is_finite(scores.lo) and problem.classes != "all"
    return [{"origin": str(scores.lo)}] if moves and is_simplex and scores.lo != 0 else [{}]


def _ignores_shifts(form: Coupled) -> bool:
    return not (SHIFT.variables <= form.loss.variables or form.has_shifted_terms)


def readings(problem: Problem, moves: bool = False) -> Iterator[tuple[Json, Coupled]]:
    """The keys of a step, with the form that they give. Raises Rejected if there is none."""
    found, refusal = [], None
    for keys in [*({"sharpness": str(b)} for b in _sharpnesses(problem)), *_direct(problem, moves)]:
        try:
            found.append((keys, coupled(problem, keys)))
        except Rejected as reason:
            refusal = refusal or reason
    if refusal and not found:
        raise refusal
    # A loss that ignores a common shift has no hope in the scores, which then run free.
    on_simplex = [(keys, form) for keys, form in found if keys and _ignores_shifts(form)]
    yield from on_simplex[:1] or found


def names_in(keys: Json) -> dict[Node, str]:
    """What the user calls the variables of a goal."""
    letter = "q" if "sharpness" in keys else "s"
    names = {Y: f"{letter}[y]", T: f"{letter}[k]", COUNT: "K"}
    return {COUNT: "K"} if "origin" in keys else names


def admissible_coupled(problem: Problem) -> list[Json]:
    with suppress(Rejected):
        for keys, form in readings(problem):
            with suppress(Rejected):
                proofs = proofs_of(hypotheses(form), {}, Budget())
                return [{"rule": "coupled", "classes": problem.classes, **keys, "proofs": proofs}]
    return []
