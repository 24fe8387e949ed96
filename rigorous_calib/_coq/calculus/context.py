"""What each lemma may assume: the class count, and the ranges of the parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from gmpy2 import mpq

from ..._trusted.expansion.substitution import map_operands
from ..._trusted.formulas.tree import Formula, unpacked
from ..._trusted.problem.problem import Parameter
from ..formulas import Printer, parameter
from ..script import Script, conjunction, real

_PRINTER = Printer("K")


def text(formula: Formula) -> str:
    """It needs no brackets."""
    return _PRINTER.argument(formula)


def function(formula: Formula, names: str = "t : R") -> str:
    return f"(fun {names} => {_PRINTER.text(formula)})"


def ranges_text(box: Sequence[Parameter]) -> str:
    return conjunction(f"{lo} <= {parameter(name)} <= {hi}" for name, lo, hi in box)


def premises(classes: int | Literal["all"], box: Sequence[Parameter]) -> str:
    """Of a statement about every class count, or about ranges of parameters."""
    return f"{ranges_text(box)} -> " * bool(box) + "forall K, (2 <= K)%nat -> " * (classes == "all")


@dataclass(frozen=True)
class Context:
    """Proof terms may mention K and N for every class count, and B if there are parameters."""

    script: Script
    classes: int | Literal["all"]
    box: tuple[Parameter, ...] = ()
    part: tuple[Parameter, ...] = ()  # of the box, if Part says that the parameters lie in it

    @property
    def size(self) -> str:
        return "K" if self.classes == "all" else str(self.classes)

    @property
    def two(self) -> str:
        """The proof that there are two classes or more."""
        return "N" if self.classes == "all" else f"(two_or_more {self.classes} eq_refl)"

    def lemma(self, kind: str, statement: str, proof: str | Sequence[str], *args: str) -> str:
        """A proof term. `statement` is what follows the name, and `args` fill its own binders."""
        premises = {"K": "nat", "N": "(2 <= K)%nat"} if self.classes == "all" else {}
        premises |= {"B": ranges_text(self.box)} if self.box else {}
        premises |= {"Part": ranges_text(self.part)} if self.part else {}
        binders = "".join(f"({name} : {meaning}) " for name, meaning in premises.items())
        name = self.script.lemma(kind, binders + statement, proof)
        return f"({' '.join([name, *premises, *args])})"

    def halves(self) -> tuple[str, "Context", "Context"]:
        """A tactic that cuts the range which has been cut least, and the two parts."""
        part = self.part or self.box
        shares = [(x.hi - x.lo) / (y.hi - y.lo) for x, y in zip(part, self.box, strict=True)]
        i = shares.index(max(shares))
        cut = (part[i].lo + part[i].hi) / 2
        below, above = (
            replace(self, part=(*part[:i], x, *part[i + 1 :]))
            for x in (part[i]._replace(hi=cut), part[i]._replace(lo=cut))
        )
        return f"destruct (Rle_dec {parameter(part[i].name)} {real(cut)}).", below, above

    def entered(self, proof: str) -> str:
        """A proof term of this part, where lra knows that the parameters lie in it."""
        return f"((fun Part : {ranges_text(self.part)} => {proof}) ltac:(lra))"

    def narrowed(self, formula: Formula) -> Formula:
        """With this class count, and these ranges."""
        if formula == "K" and self.classes != "all":
            return mpq(self.classes)
        op, *rest = unpacked(formula)
        if op == "parameter":
            return next(
                (op, x.name, rest[1], x.lo, x.hi)
                for x in self.part or self.box
                if x.name == rest[0]
            )
        return map_operands(formula, self.narrowed)
