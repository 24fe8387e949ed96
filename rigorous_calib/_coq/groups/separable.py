"""The rules `separable_witness` and `separable_tie`: each class has a term of its own."""

from collections.abc import Sequence
from fractions import Fraction

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.checker.facts import Ceiling, Witness
from ..._trusted.formulas.graph import Node, linear, variable
from ..._trusted.formulas.ranges import Limits, Ranges, span
from ..._trusted.intervals.ends import ONE, ZERO, finite
from ..._trusted.intervals.interval import Interval
from ..._trusted.problem.target import Point
from ..._trusted.separable.terms import recognised
from ..errors import Shortfall, Unexportable
from ..expansion.identities import standard
from ..expansion.linking import Linker
from ..graphs.curves import Bisection
from ..graphs.nodes import Nodes
from ..graphs.terms import Terms
from ..graphs.unary import rounded, unit_of
from ..script import lines, real, vector
from ..steps import Proof, Step
from .grouping import Grouping, Near, Shares
from .witnesses import cost

_T = variable(0)


class _Terms:
    """psi and phi as Coq's proof of the form has them. The variable of a node is t."""

    def __init__(self, groups: Grouping) -> None:
        self.groups = groups
        self.script = groups.script
        self.form = groups.proof.theorems.form(groups.classes)
        domain = self.form.domain
        box = Ranges([Interval(domain.lo, domain.hi)])
        self.whole = Terms(Nodes(self.script, "x"), box, not domain.is_closed)
        linker = Linker(self.whole, groups.classes, 1, standard)
        self.psi, self.phi = (linker.formula(f, {}) for f in (self.form.psi, self.form.phi))

    def term(self, q: mpq, multiplier: mpq) -> Node:
        return linear([(q, self.psi.node), (1, self.phi.node), (multiplier, _T)])

    def bound(self, q: mpq, multiplier: mpq, least: mpq, near: mpq, has_room: bool) -> str:
        """The lemma that the term is at least that. It is least near that point."""
        domain = self.form.domain
        node = self.term(q, multiplier)
        pieces = Bisection(self.whole, _T, node, least, near, has_room).on(domain.lo, domain.hi)
        term = f"{real(q)} * {self.psi.source} + {self.phi.source} + {real(multiplier)} * x 0%nat"
        proof = [
            "intros T. open_ranges.",
            *lines([*self.psi.facts, *self.phi.facts]),
            f"enough ({least} <= {self.whole.text(node)}) as B"
            f" by (generalize B {self.psi.proof} {self.phi.proof}; clear; lra). clear - T.",
            *pieces,
        ]
        claim = f"(x : nat -> R) : {domain.text} (x 0%nat) -> {least} <= {term}"
        return f"(fun t => {self.script.lemma('term', claim, proof)} (fun _ => t))"

    def least(self, p: Point, multiplier: mpq, levels: Sequence[mpq], lemmas: Sequence[str]) -> str:
        """The proof of a lower bound on the risk of s."""
        side = "ltac:(now right)" if self.form.total is None else "ltac:(now left)"
        each = "".join(f"(conj {x} " for x in lemmas) + "I" + ")" * len(lemmas)
        given = f"{vector(p)} {real(multiplier)} {vector(levels)} s {self.form.proof} T"
        return f"(terms_in_groups {given} ltac:(by_groups; lra) S {side} {each})"


def _simple(x: Interval) -> mpq:
    """The short fraction that an enclosure suggests."""
    if x.is_exact:
        return finite(x.lo)
    return mpq(Fraction(*map(int, finite(x.lo).as_integer_ratio())).limit_denominator(10**15))


def _line(node: Node, domain: Interval) -> tuple[Interval, mpq]:
    """The offset and the slope of a node that is affine in truth, if not by its form."""
    lo = next((x for x in (domain.lo, domain.hi - 1) if isinstance(x, mpq)), ZERO)
    a, b, c = (lo + finite(min(domain.hi - lo, ONE)) * mpq(k, 4) for k in (1, 2, 3))
    slope = _simple((span(node, b) - span(node, a)) * (1 / (b - a)))
    offset, check = (span(node, t) + -slope * t for t in (a, c))
    if abs(finite(offset.lo) - finite(check.lo)) > mpq(1, 10**25):
        raise Unexportable("the terms of this separable loss have no Coq proof")
    return offset, slope


def by_separable_witness(
    proof: Proof, step: Step, ceiling: Ceiling, shares: Shares, stated: mpq
) -> Near:
    groups = Grouping(proof, ceiling.counts, standard)
    own = _Terms(groups)
    theirs = recognised(step.before, groups.classes)
    if theirs.form.sharpness != (ONE if own.form.coordinate == "q" else None):
        raise Unexportable("the coordinates of this separable loss have no Coq proof")
    p = tuple(sum((w * ceiling.points[i][g] for w, i in shares), ZERO) for g in range(groups.size))
    found = cost(groups, ceiling.witness, p)
    parts = []
    for share, i in shares:
        point = ceiling.points[i]
        entry = step.entries["points"][i]["least"]
        multiplier, levels = theirs.least_each(point, entry)
        gaps = (linear([(1, own.term(q, ZERO)), (-1, theirs.form.term(q))]) for q in point)
        offsets, slopes = zip(*(_line(gap, theirs.form.interval) for gap in gaps), strict=True)
        if len(set(slopes)) > 1 or (own.form.total is None and slopes[0]):
            raise Unexportable("the terms of this separable loss have no Coq proof")
        levels = [h + finite(x.lo) for h, x in zip(levels, offsets, strict=True)]
        parts.append((share, point, multiplier - slopes[0], levels, entry["points"]))
    total = own.form.total or ZERO
    reached = sum(
        w * (sum(n * h for n, h in zip(groups.counts, levels, strict=True)) - multiplier * total)
        for w, _, multiplier, levels, _ in parts
    )
    room = stated - found.value + reached
    cited = []
    if room < 0:
        raise Shortfall("the Coq proof of the rule separable_witness misses this upper bound")
    for _, point, multiplier, levels, near in parts:
        units = [unit_of(room / (n * groups.size), 3) if room else ZERO for n in groups.counts]
        lower = [rounded(h, u) - u if u else h for h, u in zip(levels, units, strict=True)]
        starts = [reading.rationals(x or [str(own.form.domain.middle)])[0] for x in near]
        lemmas = [
            own.bound(q, multiplier, h, t, room > 0)
            for q, h, t in zip(point, lower, starts, strict=True)
        ]
        cited.append(own.least(point, multiplier, lower, lemmas))
    last = (
        f"generalize {' '.join(cited)} Cost Slack. {groups.as_mixture(p, [x[:2] for x in parts])}"
    )
    return Near(groups, p, stated, [*found.lines, last])


def _far(t: str) -> tuple[mpq, mpq]:
    """The start and the direction of a ray that tends to a coordinate."""
    return (ZERO, ONE if t == "inf" else -ONE) if t.endswith("inf") else (mpq(t), ZERO)


def by_separable_tie(proof: Proof, step: Step, eps: mpq) -> str:
    """The lemma delta_max K eps <= 0. The least value of each term must be rational."""
    entries = step.entries
    p = reading.rationals(step.entries["p"])
    groups = Grouping(proof, entries["counts"], standard)
    multiplier = mpq(entries["multiplier"])
    own = _Terms(groups)
    listed = entries["coordinates"]
    if own.form.coordinate != "s":
        raise Unexportable("the rule separable_tie has no Coq proof for a loss in q")
    rays = [_far(t) for t in listed]
    for q in p[len(listed) :]:
        ends = [_far(str(t)) for t in (own.form.domain.lo, own.form.domain.hi)]
        rays.append(min([*rays, *ends], key=lambda ray: _at(own.term(q, multiplier), ray).hi))
    top = max(range(1, groups.size), key=lambda g: rays[g][::-1])
    lead = max(x for x, _ in rays) - rays[top][0]
    starts = [x + lead * (d == rays[top][1] != 0) for x, d in rays]
    values = [_at(own.term(q, multiplier), ray) for q, ray in zip(p, rays, strict=True)]
    found = cost(groups, Witness(tuple(starts), tuple(d for _, d in rays)), p)
    levels = [finite(x.lo) if x.is_exact else ZERO for x in values]
    least = sum(n * h for n, h in zip(groups.counts, levels, strict=True))
    if found.value > least - multiplier * (own.form.total or ZERO) or starts[top] < max(starts):
        raise Unexportable("the rule separable_tie has no Coq proof for these coordinates")
    lemmas = [
        own.bound(q, multiplier, h, x, False) for q, h, (x, _) in zip(p, levels, rays, strict=True)
    ]
    last = f"generalize {own.least(p, multiplier, levels, lemmas)} Cost. {groups.as_mixture(p, [])}"
    return groups.ceiling(p, (0, top), eps, ZERO, [*found.lines, last])


def _at(node: Node, ray: tuple[mpq, mpq]) -> Interval:
    return Limits([ray[0]], [ray[1]])[node]
