"""Steps at the distribution on two classes, for a risk that is a sum of lines.

They are far quicker to find than by an oracle. Each is kept only if the checker finds it tight.
"""

from contextlib import suppress

from gmpy2 import mpq

from ..._trusted.claims.facts import binary_at
from ..._trusted.errors import Rejected
from ..._trusted.intervals.ends import HALF, ZERO
from ..._trusted.pointwise.graphs import Graph
from ..._trusted.reading import Json
from ..draft import Draft
from ..fractions import texts
from ..pointwise.models import graph_of
from .lines import FAILURES, best_scores, least_proof, lines_of


def _placed(graph: Graph, scores: list[mpq]) -> list[str]:
    """Shifted to the fixed sum, if there is one."""
    if graph.region.total is None:
        return texts(scores)
    over = sum(n * s for n, s in zip(graph.counts, scores, strict=True)) - graph.region.total
    return texts(s - over / sum(graph.counts) for s in scores)


def _entry(graph: Graph, eps: mpq, tol: mpq) -> Json:
    lines = lines_of(graph, (HALF + eps / 2, HALF - eps / 2))
    scores = _placed(graph, best_scores(lines, 2, tol))
    return {"scores": scores, "least": least_proof(graph, lines)}


def add_binary(draft: Draft, eps: mpq, tol: mpq) -> None:
    """Encloses delta_binary(eps) well within tol, or adds nothing."""
    if eps == 1 or not draft.problem.scores.ignores_shifts:
        return
    with suppress(Rejected, *FAILURES):
        graph = graph_of(draft.problem, (1, 1), "scores").graph
        centre, point = _entry(graph, ZERO, tol), {"eps": str(eps)} | _entry(graph, eps, tol)
        step = {"rule": "binary", "view": "scores", "centre": centre, "points": [point]}
        trial = draft.fork().add([step])
        found = binary_at(trial.known, eps)
        if found.hi - found.lo <= tol / 100:
            draft.checker = trial.checker


def add_tie(draft: Draft, eps: mpq, tol: mpq) -> None:
    """A witness that meets the lower end, or nothing. Its scores are best for two equal classes."""
    classes = int(draft.problem.classes)
    counts, p = (1, 1, classes - 2), (HALF + eps / 2, HALF - eps / 2, ZERO)
    with suppress(Rejected, *FAILURES):
        graph = graph_of(draft.problem, counts, "scores").graph
        _, tied, rest = best_scores(lines_of(graph, (HALF, HALF, ZERO)), 3, tol)
        step = {
            "rule": "witness",
            "classes": classes,
            "view": "scores",
            **({"counts": list(counts)} if classes > 3 else {}),
            "best": 0,
            "predicted": 1,
            "scores": _placed(graph, [tied, tied, rest]),
            "points": [{"p": texts(p), "least": least_proof(graph, lines_of(graph, p))}],
        }
        trial = draft.fork().add([step])
        if trial.known.upper(eps) - trial.known.lower(eps) <= tol / 100:
            draft.checker = trial.checker
