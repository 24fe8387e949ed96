"""What the names in a formula stand for, and what to say about one that stands for nothing."""

from dataclasses import dataclass, field, replace

from .._trusted.families.ranges import RESERVED
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula
from . import build, entries

_VARIABLES = {
    "loss": "a whole loss is a formula in s, q, y and K, such as logsumexp(s) - s[y]",
    "phi": "a function in a family is a formula in t, such as llw((1 + t)^2)",
    "bound": "a bound is a formula in eps and K, such as eps^2/2",
    "constant": "an argument is a number or a formula in K, such as 1/2 or K - 1",
    "number": "write a rational number, such as 0.25, 1/4 or 1e-3",
}
_RESERVED = ("eps", "delta_max", "delta_binary")
_UNAVAILABLE = ("sin", "cos", "tan", "arcsin", "arccos", "arctan", "atan", "erf", "erfc")
_OPERATIONS = (*tree.FUNCTIONS, "max", "min", "sum", "logsumexp", "topsum", "delta_binary")


@dataclass(frozen=True)
class Scope:
    kind: str
    values: dict[str, Formula] = field(default_factory=dict)
    functions: dict[str, Formula] = field(default_factory=dict)  # formulas in t
    indices: dict[str, str] = field(default_factory=dict)
    from_one: frozenset[str] = frozenset()  # the indices of sums from 1 to K
    element: str | None = None  # the class at which a bare s or q is taken

    @staticmethod
    def of(kind: str) -> "Scope":
        variables = {"phi": ["K", "t"], "bound": ["K", "eps"], "number": []}.get(kind, ["K"])
        values = {name: name for name in variables} | {"e": build.E}
        return Scope(kind, values, indices={"y": "y"} if kind == "loss" else {})

    def with_index(self, name: str, index: str, from_one: bool) -> "Scope":
        shifted = self.from_one | {name} if from_one else self.from_one - {name}
        return replace(self, indices=self.indices | {name: index}, from_one=shifted)

    def refusal(self, name: str) -> str:
        return f"'{name}' has no meaning here: {_VARIABLES[self.kind]}"

    def unknown(self, name: str) -> str:
        if self.kind == "loss" and name in ("s", "q"):
            return f"{name} is a vector: write {name}[y], max({name}) or sum({name}[k] for k != y)"
        if self.kind == "loss" and name == "t":
            return "a formula in t needs a family, as in llw((1 + t)^2) or ww(exp(t))"
        if self.kind == "loss" and name == "p":
            return "the softmax probabilities are called q: write q_y or q[y]"
        if name == "k" and self.kind != "number":
            return f"the number of classes is the capital K; {_VARIABLES[self.kind]}"
        if name in _UNAVAILABLE:
            return f"{name} is not available: formulas are built from exp, log, powers, max and if"
        if len(name) <= 2 or name in _RESERVED or self.kind == "number":
            return self.refusal(name) + self._range_advice(name)
        if meant := entries.meant(name, [*_OPERATIONS, *self.values]):
            return f"unknown name '{name}'; did you mean {meant}?"
        listed = "; `rigorous-calib losses` lists the names" * (self.kind in ("loss", "phi"))
        return f"unknown name '{name}': {_VARIABLES[self.kind]}{listed}{self._range_advice(name)}"

    def _range_advice(self, name: str) -> str:
        is_free = self.kind != "number" and name not in (*RESERVED, *_RESERVED) and len(name) < 12
        return f'. If it is a parameter, give its range: --for "{name} in [0,1]"' * is_free
