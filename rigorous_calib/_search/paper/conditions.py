"""Proofs and refutations of the paper's conditions, and enclosures of what its theorems use."""

from collections.abc import Iterator
from functools import partial

from gmpy2 import mpq

from ..._trusted.calculus.univariate import smooth_pieces
from ..._trusted.claims.facts import properties
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.ranges import span
from ..._trusted.inequalities.signs.pieces import derivatives
from ..._trusted.intervals.ends import HALF, INF, NEG_INF, ONE, ZERO, End, finite, is_finite
from ..._trusted.paper.rules.against_condition7 import parted
from ..._trusted.paper.rules.lemma import LEMMAS
from ..._trusted.paper.rules.llw_gaps import rescaling, rivals
from ..._trusted.problem.problem import Problem
from ..._trusted.reading import Json
from ..._trusted.separable.form import Separable
from ..._trusted.theorems.core import read_core
from ..._trusted.theorems.forms import convex_llw
from ..budget import Attempt, Budget
from ..claims.binary import binary_steps
from ..draft import Draft
from ..fractions import nearest
from ..guard import shortfall_of
from ..pointwise.admissible import admits, rays
from ..theorems.facts import add_facts, is_llw
from ..theorems.points import minimiser, samples

_PROBABILITIES = [mpq(p) for p in ("1/2", "1/5", "9/10", "1/100")]
_LEVELS = [mpq(x) for x in ("1", "1/2", "1/5", "1/10", "2", "1/50", "5", "1/1000")]
_MEANS = 32
_WIDTH = mpq(1, 10**9)


def _height(node: Node, t: mpq) -> End:
    return span(node, t).hi


def _levels(phi: Node) -> list[mpq]:
    """Simple levels first. Then the kinks, and points where 1/phi' is not convex."""
    suspects = []
    for slope in derivatives(phi, 1, ZERO, INF):
        lo = slope.field.lo
        hi = slope.field.hi
        bend = slope.derivative()
        curvature = bend * bend * 2 - slope * bend.derivative()
        suspects += [finite(lo), *[t for t in samples(lo, hi, 7) if curvature.limit(t).hi < 0][:8]]
    return [x for x in dict.fromkeys(_LEVELS + suspects) if x > 0]


def _against_condition7(draft: Draft, budget: Budget) -> Iterator[Json]:
    phi = convex_llw(draft.known)
    for p in _PROBABILITIES:
        origin = partial(_height, parted(phi, p, ZERO))
        shift = minimiser(origin, NEG_INF, INF)
        for level in _levels(phi):
            raised = partial(_height, parted(phi, p, level))
            best = minimiser(raised, NEG_INF, INF)
            if budget.spent or not is_finite(raised(ZERO)):
                continue
            if raised(ZERO) - raised(best) < origin(ZERO) - origin(shift):
                for size in (10, 100, 10**4, 10**6):  # the shortest numbers that pass
                    step = {"p": p, "shift": nearest(shift, size), "level": level}
                    bracket = [str(nearest(best, size)), str(mpq(2, size))]
                    numbers = {key: str(x) for key, x in step.items()}
                    yield {"rule": "against_condition7", **numbers, "bracket": bracket}


def _near_best(form: Separable, q: mpq) -> list[str]:
    """The best score for q, between two neighbours. It is exact at a kink or a simple fraction."""
    lo = form.interval.lo
    hi = form.interval.hi
    height = partial(_height, form.term(q))
    t = minimiser(height, lo, hi, 50)
    kinks = [piece.lo for piece in smooth_pieces(form.term(q), form.interval)]
    t = min((finite(x) for x in (*kinks, nearest(t, 10**3), t) if lo < x < hi), key=height)
    reach = finite(min(max(abs(t), ONE), t - lo, hi - t)) / 2**24
    return [str(x) for x in (t - reach, t, t + reach)]


def _pairs(form: Separable, eps: mpq, means: list[mpq]) -> Json:
    scores = [[_near_best(form, m + u) for u in (0, eps / 2, -eps / 2)] for m in means]
    return {"rule": "pairs", "eps": str(eps), "means": list(map(str, means)), "scores": scores}


def _against_condition8(draft: Draft, form: Separable, budget: Budget) -> None:
    """The last mean is 1/2 where possible, which refutes Condition 4 as well."""
    trials = [(mpq(1, 4), [mpq(1, 4), HALF]), (mpq(1, 8), [mpq(n, 16) for n in range(2, 9)])]
    trials.append((mpq(1, 128), [mpq(n, 128) for n in (1, 2, *range(4, 65, 4))]))
    for eps, means in trials:
        if "condition8" in properties(draft.known) or budget.spent:
            return
        trial = draft.fork()
        step = trial.first((_pairs(form, x, means) for x in [eps]), budget)
        if "condition8" in properties(trial.known):
            draft.add([step])


def _decide(draft: Draft, name: str, budget: Budget) -> None:
    form = draft.form
    classes = draft.problem.classes
    if name == "condition7" and (form is None or not is_llw(form)):
        draft.obstacle = "the rules for Condition 7 need an LLW loss on sum-zero scores"
    elif name == "condition8" and (form is None or form.total is not None):
        draft.obstacle = "Condition 8 is about psi(s_y) + sum_k phi(s_k) with no sum constraint"
    elif form is not None and name not in properties(draft.known):
        obstacle = draft.obstacle
        if name == "condition7":
            draft.first(_against_condition7(draft, budget), budget)
        elif admits(draft, classes):
            _against_condition8(draft, form, budget)
        draft.obstacle = f"{obstacle}, and no counterexample was found"


def condition_steps(problem: Problem, name: str, budget: Budget) -> Attempt:
    """A proof or a refutation of "condition7" or "condition8"."""
    draft = Draft.of(problem)
    add_facts(draft, budget)
    _decide(draft, name, budget)
    return Attempt(draft.steps, None if name in properties(draft.known) else draft.obstacle)


def concavity_steps(draft: Draft, form: Separable) -> Iterator[Json]:
    for stated in [step["core"] for step in draft.steps if step["rule"] == "decoupled"]:
        core = read_core(stated, form)

        def weight(t: mpq, core: Json = core) -> End:
            q = core.q.limit(t)
            return core.w.limit(t).hi if q.lo >= 0 and q.hi <= 1 else INF

        ends = [t for t in (core.lo, core.hi) if is_finite(t)]
        inner = minimiser(weight, core.lo, core.hi, 50)
        t = min([*ends, *samples(core.lo, core.hi, 5), nearest(inner, 1000), inner], key=weight)
        least = core.w.limit(t)
        slacks = (mpq(1, 10**n) for n in (9, 4, 1, 0)) if least.is_bounded else ()
        tries = [nearest(finite(least.lo) * (1 - slack), 10**12) for slack in slacks]
        for value in [least.lo] * least.is_exact + tries:
            yield {"rule": "concavity", "core": stated, "least": str(value), "at": str(t)}


def table_steps(problem: Problem, eps: mpq, p: tuple[mpq, ...], budget: Budget) -> Attempt:
    """Whatever can be shown of the conditions, with the quantities at eps and p."""
    draft = Draft.of(problem)
    shortfall = shortfall_of(lambda: _fill_table(draft, eps, p, budget), budget)
    return Attempt(draft.steps, shortfall)


def _fill_table(draft: Draft, eps: mpq, p: tuple[mpq, ...], budget: Budget) -> None:
    problem = draft.problem
    admitted = admits(draft, problem.classes)
    if admitted:
        add_facts(draft, budget)
    else:
        draft.first(rays(problem), budget)
    for name in ("condition7", "condition8"):
        _decide(draft, name, budget)
    for step in ({"rule": "lemma", "form": name} for name in LEMMAS):
        draft.accepts(step)
    form = draft.form if admitted else None
    if form is not None and form.total is None:
        count = 0 if properties(draft.known).get("condition8") or eps == 1 else _MEANS
        means = [eps / 2 + (1 - eps) * mpq(n, 2 * count) for n in range(count)] + [HALF]
        draft.first((_pairs(form, x, means) for x in [eps]), budget)
        draft.first(concavity_steps(draft, form), budget)
    elif properties(draft.known).get("condition6") and admits(draft, 2):
        gaps = [rescaling(eps, ZERO)[1], rescaling(*rivals(p, eps))[1], eps]
        for step in binary_steps(problem, sorted(set(gaps)), _WIDTH / 2, budget).steps:
            draft.accepts(step)
        draft.accepts({"rule": "llw_gaps", "eps": str(eps), "at": list(map(str, p))})
