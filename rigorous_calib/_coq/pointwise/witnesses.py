"""Lemmas that bound a risk from above, by the cost of given scores."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from ..._trusted.checker.facts import Witness
from ..._trusted.formulas.graph import Node, constant, subtract, walk
from ..._trusted.formulas.ranges import Ranges
from ..._trusted.formulas.unary import Unary
from ..._trusted.intervals.ends import ONE, ZERO, finite, is_finite
from ..._trusted.intervals.interval import point
from ..._trusted.problem.target import Point
from ..._trusted.reading import Json
from ..._trusted.targets.regions import walls_in
from ..errors import Shortfall, Unexportable
from ..formulas import is_decreasing
from ..graphs import unary
from ..graphs.limits import Limits, finite_node
from ..graphs.nodes import Nodes, canonical
from ..graphs.terms import Known, Terms, total
from ..script import Fact, conjunction, lines, real, vector
from .admissible import centre
from .views import View, in_canonical_order

_FAR = mpq(2) ** 4000  # past every corner that numbers of a certificate make


class Costs(NamedTuple):
    """A lemma: for each p that is 0 outside a support, some scores approach a risk of p . costs."""

    costs: tuple[mpq, ...]
    lemma: str

    def at(self, p: Point) -> mpq:
        return sum((x * cost for x, cost in zip(p, self.costs, strict=True)), ZERO)


def support(points: Sequence[Point]) -> list[int]:
    return [y for y, column in enumerate(zip(*points, strict=True)) if any(column)]


class _Scores:
    """Rational scores in the score set."""

    def __init__(self, view: View, scores: Sequence[mpq]) -> None:
        script = view.script
        self.view = view
        self.name = script.define("witness", f":= {vector(scores)[1:-1]}")
        self.terms = Terms(Nodes(script, self.name), Ranges(list(map(point, scores))))
        claim = f": scores {view.classes} {self.name}"
        self.allowed = script.lemma("allowed", claim, f"unfold {self.name}. spell. lra.")
        self.hypotheses = [
            f"assert ({self.name} {k}%nat = {x}) by reflexivity." for k, x in enumerate(scores)
        ]

    def predicts(self, action: int | None) -> list[str]:
        """Lines that prove it."""
        if action is None:
            return ["exact I."]
        walls = [self.terms.weighted(-ONE, wall) for wall in _walls(self.view, action)]
        if not all(known.value >= 0 for known in walls):
            raise Shortfall("that a witness predicts its action has no Coq proof")
        decoded = self.view.as_decoder(self.name, self.allowed)
        return [f"spell. {decoded}.", *lines(total(walls).facts), "parts; lra."]


def _walls(view: View, action: int) -> list[Node]:
    return [canonical(wall) for wall in walls_in(view.graph, action)]


def _property(size: int, action: int | None) -> str:
    return "(fun _ => True)" if action is None else f"(fun s => predicts {size} s {action})"


def _upper(terms: Terms, losses: Sequence[Node]) -> tuple[list[mpq], tuple[Fact, ...]]:
    found = [terms.weighted(-ONE, loss) for loss in losses]
    if not all(is_finite(known.value) for known in found):
        raise Shortfall("the cost of a witness has no Coq proof")
    return [-finite(known.value) for known in found], total(found).facts


def _at_scores(
    view: View, witness: Witness, classes: Collection[int], action: int | None
) -> tuple[list[mpq], list[str]]:
    at = _Scores(view, witness.scores)
    losses = [loss if y in classes else constant(0) for y, loss in enumerate(view.losses)]
    values, facts = _upper(at.terms, losses)
    sides = " | ".join("right" if y in classes else "left" for y in range(view.classes))
    return values, [
        *at.hypotheses,
        f"apply (attained _ _ _ {at.name} _ {at.allowed}); [|apply (risk_le _ _ _ _ D)].",
        *("{", *at.predicts(action), "}"),
        *lines(facts),
        view.as_graph(at.name, at.allowed),
        f"parts; [{sides}]; lra.",
    ]


def _far_enough(walls: Sequence[Node], witness: Witness) -> list[mpq]:
    """A point of the ray from which on each wall is straight, and at most 0."""
    pieces = [x for x in walk(walls) if not x.is_affine]
    if any(not x.is_linear and x.atom.name != "max" for x in pieces):
        raise Unexportable("a ray whose decoder is not piecewise linear has no Coq proof")
    direction = witness.direction or [ZERO] * len(witness.scores)
    gaps = [*walls, *(subtract(u, v) for x in pieces for u in x.args for v in x.args)]
    reach = ZERO
    while True:
        start = [x + reach * d for x, d in zip(witness.scores, direction, strict=True)]
        here = Ranges(list(map(point, start)))
        beyond = Ranges([point(x + _FAR * d) for x, d in zip(start, direction, strict=True)])
        if all((here[x].hi <= 0) == (beyond[x].hi <= 0) for x in gaps):
            return start
        reach = 2 * reach + 1


def _in_the_limit(
    view: View, witness: Witness, classes: Collection[int], action: int | None
) -> tuple[list[mpq], list[str]]:
    """Along the ray, while a score on the border is approached from the centre."""
    walls = [] if action is None else _walls(view, action)
    start = _far_enough(walls, witness)
    size = view.classes
    inward = [
        c - x if _is_on_border(view, witness) else ZERO
        for c, x in zip(centre(view), start, strict=True)
    ]
    limits = Limits(
        view.script, list(zip(start, witness.direction or [ZERO] * view.dim, inward, strict=True))
    )
    found = {y: limits.of(view.losses[y]) for y in classes}
    ends = [finite_node(found[y]) if y in classes else constant(0) for y in range(size)]
    values, facts = _upper(limits.constants, ends)
    written = f"pose proof (along_terms n). cbv [{limits.name} vector nth along]."
    allowed = view.script.lemma(
        "allowed", f"n : scores {size} ({limits.name} n)", f"spell. {written} lra."
    )
    at = f"({limits.name} n)", f"({allowed} n)"
    nodes = " ".join(
        view.nodes.name(x) for x in walk(view.graph.sorted_losses[size:]) if x.atom.name == "max"
    )
    cases = (
        f"cbv [{nodes}]. " * bool(nodes) + f"{written} unfold Rmax. repeat destruct Rle_dec; lra."
    )
    predicts = "exact I." if action is None else f"spell. {view.as_decoder(*at)}. {cases}"
    sides = [
        f"right; apply (tends_below _ (tends_same _ _ {found[y].fact.name} (fun n => eq_sym "
        f"({view.equations[y]} {' '.join(at)})) eq_refl)); lra"
        if y in classes
        else "left; lra"
        for y in range(size)
    ]
    return values, [
        f"apply (approached _ _ _ {limits.name} _ D {allowed}).",
        f"{{ intro n. {predicts} }}",
        *lines([*facts, *(limit.fact for limit in found.values())]),
        "cbv [each classes seq fold_right vector nth].",
        f"parts; [{' | '.join(sides)}].",
    ]


def _is_on_border(view: View, witness: Witness) -> bool:
    scores = view.problem.scores
    is_tied = is_decreasing(view.problem) and len(set(witness.scores)) < view.dim
    is_at_end = any(x in (scores.lo, scores.hi) for x in witness.scores)
    return view.whole.is_open and (is_tied or is_at_end)


def costs(view: View, witness: Witness, classes: Collection[int], action: int | None) -> Costs:
    """`view` is in the scores. Only the costs of these classes are bounded."""
    size = view.classes
    is_limit = witness.direction or _is_on_border(view, witness)
    values, proof = (_in_the_limit if is_limit else _at_scores)(view, witness, classes, action)
    zeros = conjunction(f"p {y}%nat = 0" for y in range(size) if y not in classes)
    near = f"approaches {size} {_property(size, action)} p (dot {size} p {vector(values)})"
    statement = f"p : distribution {size} p -> {zeros} -> {near}"
    return Costs(tuple(values), view.script.lemma("costs", statement, ["intros D Z.", *proof]))


def _touching(view: View, here: Terms, node: Node, weight: mpq, slope: mpq) -> Fact | None:
    """That a term is least at the witness, though its value there may be irrational."""
    (u,) = node.args
    where = here.range(u)
    if not (isinstance(node.atom, Unary) and where.is_exact) or here.range(node).is_exact:
        return None
    lemma = unary.tangent(view.script, node.atom, weight, slope, finite(where.lo))
    needs = view.whole.positive(u) if node.atom.name in ("log", "xlogx", "power") else ()
    if lemma is None or needs is None:
        return None
    low, high = (
        f"{real(weight)} * {t(node)} - {real(slope)} * {t(u)}" for t in (here.text, view.whole.text)
    )
    same = f"replace {here.text(u)} with {real(finite(where.lo))} by lra"
    tactic = f"{here.nodes.unfold(node)}; {same}; refine ({lemma} {view.whole.text(u)} _); lra"
    return view.script.fact(f"{low} <= {high}", tactic, [*needs, *here.ends(u, ZERO, ZERO)])


def beyond_least(view: View, at: Terms, witness: Witness, p: Point, leaf: Json) -> Known:
    """Of the risk of any scores, less that of the witness, at which `at` has the terms."""
    risk = view.model.risk
    box = view.model.box()
    split = risk.split(p, box, risk.numbers(leaf, box))
    x = [*witness.scores, ZERO]
    parts = [
        Known(box.difference(a, b).least(w) - w * (x[a] - x[b])) for w, a, b in split.differences
    ]
    for listed, weight, given in split.terms:
        node, slopes = in_canonical_order(listed, given)
        if not node.variables:
            claim = f"{at.text(node)} = {view.whole.text(node)}"
            parts.append(Known(ZERO, (view.script.fact(claim, "reflexivity"),)))
        elif len(slopes) == 1 and (fact := _touching(view, at, node, weight, slopes[0])):
            parts.append(Known(ZERO, (fact,)))
        else:
            parts += [view.whole.term(node, weight, slopes), at.weighted(-weight, node)]
            parts += [at.weighted(a, u) for a, u in zip(slopes, node.args, strict=True)]
    gain = total(parts)
    if not is_finite(gain.value):
        raise Shortfall("the rule subgradient has no Coq proof for these slopes")
    return gain


def nearly_best(view: View, witness: Witness, p: Point, leaf: Json, action: int) -> tuple[mpq, str]:
    """The rule `subgradient`: an excess, and the lemma that scores approach H(p) plus that."""
    if _is_on_border(view, witness):
        raise Unexportable("the rule subgradient has no Coq proof at the border of this score set")
    at = _Scores(view, witness.scores)
    size = view.classes
    found = beyond_least(view, at.terms, witness, p, leaf)
    gain = finite(found.value)
    near = f"approaches {size} {_property(size, action)} {vector(p)}"
    proof = [
        "intros A.",
        *at.hypotheses,
        f"apply (attained _ _ _ {at.name} _ {at.allowed}).",
        *("{", *at.predicts(action), "}"),
        f"enough (risk {size} {at.name} {vector(p)} + {real(gain)} <= least_risk "
        f"{size} {vector(p)}) by lra.",
        "apply le_least_risk; [exact A | spell; lra |]. intros s S.",
        view.as_graph(),
        view.as_graph(at.name, at.allowed),
        *view.hypotheses(),
        *lines(found.facts),
        "lra.",
    ]
    statement = f": admissible {size} -> {near} (least_risk {size} {vector(p)} + {real(-gain)})"
    return -gain, view.script.lemma("nearly_best", statement, proof)
