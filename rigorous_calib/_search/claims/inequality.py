"""The claim delta_max >= bound, on a range of eps."""

from dataclasses import dataclass

from gmpy2 import mpq

from ..._trusted.checker.knots import Knots
from ..._trusted.claims.bound import expand
from ..._trusted.formulas import tree
from ..._trusted.formulas.graph import Node
from ..._trusted.formulas.tree import Formula
from ..._trusted.problem.problem import Classes, Problem
from ..._trusted.reading import Json
from ..draft import Draft
from ..pointwise.admissible import admit
from .pieces import compare


@dataclass(frozen=True)
class Inequality:
    bound: Formula
    lo: mpq
    hi: mpq

    def node(self, classes: Classes) -> Node:
        return expand(self.bound, classes)[0]

    def to_json(self) -> dict[str, Json]:
        return {"bound": tree.to_json(self.bound), "eps": [str(self.lo), str(self.hi)]}

    def follows(self, draft: Draft, hints: Knots = ()) -> bool:
        return compare(draft, self.bound, self.lo, self.hi, [eps for eps, _ in hints])

    def start(self, problem: Problem) -> Draft:
        draft = Draft.of(problem)
        if tree.mentions(self.bound, "delta_binary"):
            admit(draft, 2)
        return draft
