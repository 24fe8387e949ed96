"""That delta_max is 0 at a gap, from the rule `sharp`."""

from itertools import product

from gmpy2 import mpq

from ..._trusted import reading
from ..._trusted.checker.facts import Ceiling
from ..._trusted.intervals.ends import ONE, ZERO
from ..._trusted.theorems.rules.sharp import orthants
from ..errors import Shortfall, Unexportable
from ..expansion.identities import standard
from ..script import conjunction, lines, real, vector
from ..steps import Proof, Step
from .grouping import Grouping, Near, Shares
from .speeds import Bounds, Speeds, Vector


class _Sharp:
    def __init__(self, proof: Proof, step: Step) -> None:
        self.entries = step.entries
        self.last = step.entries["last"]
        self.groups = Grouping(proof, step.entries["counts"], standard)
        self.p, self.x = (reading.rationals(step.entries[key]) for key in ("p", "scores"))
        self.at, self.values = self.groups.at(self.x)
        self.speeds = Speeds(self.at, self.x, self.last == "stays")
        self.risk, self.same = self.groups.risk(self.p)
        self.orthants = orthants(proof.problem.scores, self.x, self.last)
        self.moving = range(len(self.orthants[0]))

    def _own(self, g: int) -> str:
        """The speed of a group that moves of itself."""
        return f"(d {g}%nat - c)" if self.last == "stays" else f"(d {g}%nat)"

    def _basis(self, signs: tuple[int, ...]) -> list[Vector]:
        counts = self.groups.counts
        rows = [tuple(mpq(signs[g] * (g == i)) for i in self.moving) for g in self.moving]
        balance = tuple(mpq(-signs[i] * counts[i], counts[-1]) for i in self.moving)
        last = {"moves": [], "stays": [(ZERO,) * len(signs)], "balances": [balance]}
        return rows + last[self.last]

    def _in_orthant(self, signs: tuple[int, ...], rays: list[list[str]]) -> list[str]:
        basis = self._basis(signs)
        bounds = []
        for ray in map(reading.rationals, rays):
            common = ray[-1] * (self.last == "stays")
            along = tuple(signs[g] * (ray[g] - common) for g in self.moving)
            bounds.append(Bounds(self.speeds, basis, along).below(ONE, self.risk))
        if min(map(sum, zip(*(x.weights for x in bounds), strict=True))) < 0:
            raise Shortfall("the Coq proof of the rule sharp misses the sign of a gradient")
        names = " ".join(f"e{g}" for g in self.moving)
        speeds = (
            f"d {g}%nat = {''.join(f'{real(w)} * e{i} + ' for i, w in enumerate(row))}"
            + ("c" if self.last == "stays" else "0")
            for g, row in enumerate(basis)
        )
        claim = conjunction([*(f"0 <= e{g}" for g in self.moving), *speeds])
        found = ", ".join(f"({real(signs[g])} * {self._own(g)})" for g in self.moving)
        pattern = " & ".join(f"e{g}" for g in self.moving)
        shared = set(lines([self.speeds.start(self.risk).fact]))
        facts = [fact for x in bounds for fact in x.facts]
        kept = " ".join(dict.fromkeys(x.name for x in facts))
        return [
            f"assert (exists {names}, {claim}) as ({pattern} & Signs) by (exists {found}; "
            f"clear - Common Cone {' '.join(f'Side{g}' for g in self.moving)}; lra).",
            *(line for line in lines(facts) if line not in shared),
            f"clear - Signs {kept}. lra.",
        ]

    def _cone(self) -> str:
        """What the score set says of the speeds."""
        counts = self.groups.counts
        sides = [{signs[g] for signs in self.orthants} for g in self.moving]
        parts = [f"0 <= {real(min(x))} * d {g}%nat" for g, x in enumerate(sides) if len(x) == 1]
        balance = " + ".join(f"{n} * d {g}%nat" for g, n in enumerate(counts))
        parts += [f"{balance} = 0"] * (self.last == "balances")
        return conjunction(parts)

    def steep(self) -> str:
        """The lemma that the risk does not start to fall, along any way within the cone."""
        start = self.speeds.start(self.risk)
        name = self.at.nodes.at
        if self.speeds.rate(self.risk):
            raise Shortfall("that a common shift keeps this loss has no Coq proof")
        rays = dict(zip(self.orthants, self.entries["rays"], strict=True))
        values = conjunction(f"{name} {g}%nat = {x}" for g, x in enumerate(self.x))
        along, here = (self.groups.pooled_risk(self.p, x) for x in ("(way r)", name))
        risks = f"(fun r => {along}) ({here})"
        proof = [
            f"intros Way Common Cone. assert (Values : {values}) by (repeat split).",
            *lines([start.fact]),
            f"exists {start.speed}. split.",
            f"{{ apply (starts_same _ _ _ {start.fact.name}); intros; now rewrite ?{self.same}. }}",
        ]
        sides = [sorted({signs[g] for signs in self.orthants}) for g in self.moving]
        splits = [
            f"destruct (Rle_lt_dec {self._own(g)} 0) as [Side{g} | Side{g}]"
            if len(sides[g]) == 2
            else f"pose proof I as Side{g}"
            for g in self.moving
        ]
        proof.append(f"{'; '.join(splits)}.")
        for signs in product(*sides):
            proof += ["{", *self._in_orthant(signs, rays[signs]), "}"]
        ways = f"(forall g, starts (fun r => way r g) ({name} g) (d g))"
        premises = f"{ways} -> c = d {self.groups.size - 1}%nat -> {self._cone()}"
        claim = f"way d (c : R) : {premises} -> exists V, starts {risks} V /\\ 0 <= V"
        return self.groups.script.lemma("steep", claim, proof)

    def near(self) -> Near:
        groups = self.groups
        name = self.at.nodes.at
        chart, sags = groups.sagging
        if chart != "plain" and self.last == "balances":
            raise Unexportable("that this loss is convex in the scores has no Coq proof")
        out = f"(fun g => sets_out_{chart} ({name} g) (z g))"
        cited = " ".join(f"(proj2 ({out} {g}%nat))" for g in range(groups.size))
        steep = f"{self.steep()} _ _ _ (fun g => proj1 ({out} g)) eq_refl"
        given = f"{vector(self.p)} {name} z V {groups.written} T {sags} P Start Rises"
        proof = [
            groups.with_scores(name),
            *groups.pooled(self.p),
            f"destruct ({steep}) as (V & Start & Rises).",
            f"{{ generalize Z {cited}. clear. unfold {name}. by_groups. lra. }}",
            f"generalize (least_where_steep {given}) Better Slack. clear. lra.",
        ]
        return Near(groups, self.p, ZERO, proof)


def by_sharp(proof: Proof, step: Step, ceiling: Ceiling, shares: Shares, stated: mpq) -> Near:
    return _Sharp(proof, step).near()
