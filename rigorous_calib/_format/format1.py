"""Turns the steps of `rigorous-calib/1` into today's. Stored files rely on every line.

Format 1 holds no graph: it lists slopes in the order of a graph that its checker derived. So this
derives the same graph, writes it down, and names the node of each slope. A mistake here can only
get a file rejected, since the checker decides the result against the file's own statement.
"""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from .._trusted import reading
from .._trusted.calculus.atoms.curve import Composed
from .._trusted.errors import require
from .._trusted.formulas.graph import Key, Node
from .._trusted.formulas.unary import Unary
from .._trusted.pointwise.graphs import Graph, one_each
from .._trusted.problem.problem import Problem
from .._trusted.reading import Json
from .._trusted.work import cached, spend
from .graphs import Recorder, counts_in, views_in, written
from .leaves import cut, named

RULES = (
    *("admissible", "against_condition7", "at", "binary", "closed_form", "compare", "concavity"),
    *("cover", "decoupled", "harmonic", "lemma", "llw_gaps", "margin", "pairs", "power", "refine"),
    *("separable", "separable_floor", "separable_witness", "termwise", "unbounded", "witness"),
)


@cached
def _keys() -> WeakKeyDictionary[Node, Key]:
    return WeakKeyDictionary()


def _key(node: Node) -> Key:
    keys = _keys()
    return keys.get(node) or keys.setdefault(node, _new_key(node))


def _new_key(node: Node) -> Key:
    """Format 1 sorts arguments by their operation, then its data, then their own arguments."""
    atom, args = node.atom, _ordered(node.args)
    head: Key = (atom.name, atom.parameters)
    if isinstance(atom, Unary):
        head = ("apply", head)
    elif isinstance(atom, Composed):
        head = (atom.name, _key(atom.function))
    elif node.is_linear:
        offset, terms = node.parts
        weights = {term: weight for weight, term in terms}
        head = (atom.name, (offset, *(weights[term] for term in args)))
    return (head, *map(_key, args))


def _ordered(nodes: Iterable[Node]) -> list[Node]:
    listed = list(nodes)
    spend(sum(3 + node.depth**2 // 8 for node in listed))
    return sorted(listed, key=_key)


class _Algebra(Recorder):
    def ordered(self, nodes: Iterable[Node]) -> list[Node]:
        return _ordered(nodes)


class _Slopes:
    """Where format 1 has the slopes of each node: users first, along a depth-first walk."""

    def __init__(self, graph: Graph) -> None:
        self._seen: dict[Node, None] = {}
        for loss in graph.losses:
            self._visit(loss)
        numbers = {node: str(n) for n, node in enumerate(graph.nodes)}
        self.has_sum = graph.region.total is not None
        self.spans: dict[str, slice] = {}
        self.size = 0
        for node in reversed(self._seen):
            if node.variables and not (node.is_linear or node.is_variable):
                start = self.size
                self.size += node.atom.slope_count(node)
                self.spans[numbers[node]] = slice(start, self.size)

    def _visit(self, node: Node) -> None:
        if node not in self._seen:
            for argument in _ordered(node.args):
                self._visit(argument)
            self._seen[node] = None

    def leaf(self, numbers: Json) -> Json:
        is_whole = not reading.array(numbers) or len(numbers) >= self.size + self.has_sum
        require(is_whole, f"a box has only {len(numbers)} slopes")
        return named(numbers, self.spans, self.size, self.has_sum)

    def tree(self, entries: Json) -> Json:
        return [
            cut(*reading.array(x, 3)) if reading.array(x) and type(x[0]) is int else self.leaf(x)
            for x in reading.array(entries)
        ]

    def with_tree(self, holder: Json) -> Json:
        return holder | {"least": self.tree(holder["least"])} if "least" in holder else holder

    def with_vertices(self, part: Json) -> Json:
        """In the outline of a long file they are only named, and are upgraded later."""
        is_named = type(part["vertices"]) is str
        return part if is_named else part | {"vertices": self.vertices(part["vertices"])}

    def vertices(self, entries: Json) -> Json:
        pairs = (reading.array(entry, 2) for entry in reading.array(entries))
        return [[p, self.tree(proof)] for p, proof in pairs]


def _witnesses(step: Json, slopes: _Slopes) -> Iterator[Json]:
    """A point with a subgradient has a rule of its own now."""
    points = reading.array(step["points"])
    exact = [x for x in points if "subgradient" in x]
    if len(exact) < len(points) or not points:
        yield step | {"points": [slopes.with_tree(x) for x in points if x not in exact]}
    if exact:
        require(step["view"] == "scores", "a subgradient needs the view of the scores")
        rest = {key: value for key, value in step.items() if key != "view"}
        points = [x | {"subgradient": slopes.leaf(x["subgradient"])} for x in exact]
        yield rest | {"rule": "subgradient", "points": points}


def _with_names(step: Json, slopes: _Slopes) -> Iterator[Json]:
    rule = step["rule"]
    if rule == "admissible":
        least = list(map(slopes.tree, reading.array(step["least"])))
        yield step | {"domain": slopes.tree(step["domain"]), "least": least}
    elif rule == "cover":
        yield step | {"roots": list(map(slopes.with_vertices, reading.array(step["roots"])))}
    elif rule == "refine":
        yield slopes.with_vertices(step)
    elif rule == "binary":
        points = list(map(slopes.with_tree, reading.array(step["points"])))
        yield step | {"centre": slopes.with_tree(step["centre"]), "points": points}
    elif rule == "at" and "wrong" in step:
        wrong = list(map(slopes.tree, reading.array(step["wrong"])))
        yield slopes.with_tree(step) | {"wrong": wrong}
    elif rule == "witness":
        yield from _witnesses(step, slopes)
    else:
        yield step


def vertices(problem: Problem, view: str, entries: Json) -> Json:
    """Some of the vertices of a cover."""
    graph, _ = written(problem, one_each(problem.classes), view, _Algebra)
    return _Slopes(graph).vertices(entries)


def upgraded(problem: Problem, steps: list[Json]) -> Iterator[Json]:
    given: dict[Graph, _Slopes] = {}
    view = "scores"  # of the last cover
    for step in steps:
        require(type(step) is dict, "a step of the proof is not an object")
        rule = reading.choice(step.get("rule"), RULES)
        if rule == "refine":
            reading.record(step, "rule leaves cells vertices")
            step = step | {"view": view, "shared": True}
        if not views_in(step):
            yield step
            continue
        is_walled = "simplex" in views_in(step) and not problem.scores.ignores_shifts
        require(not is_walled, "bounded scores do not fill the simplex")
        view = step["view"] if rule == "cover" else view
        counts = counts_in(step, problem)
        if "counts" in step:
            yield {"rule": "convex", "classes": sum(counts)}
        for name in views_in(step):
            graph, graph_step = written(problem, counts, name, _Algebra)
            if graph not in given:
                given[graph] = _Slopes(graph)
                yield graph_step
        yield from _with_names(step, given[graph])
