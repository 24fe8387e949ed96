"""Writes out the spellings that need the numbers of outcomes and scores, such as abs(k - y).

Until then they are operations that no certificate holds:

    ("entry", i)                 the index i as a number
    ("pick", n, reduction)       the reduction's term at the index n
    ("kth", n, reduction)        its n-th largest term; "topsum" is the sum of the n largest
    ("when", condition, term)    a reduction's term, which is left out unless the condition holds
    ("cost", a, y)  ("bit", n, k)
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from gmpy2 import mpq

from .._trusted import limits
from .._trusted.errors import InputError
from .._trusted.formulas import tree
from .._trusted.formulas.tree import Formula, Operation
from .._trusted.intervals.ends import ZERO
from .._trusted.words.formulas import show
from . import build

Matrix = tuple[tuple[mpq, ...], ...]

RANKS = ("kth", "topsum")
_OPERATIONS = ("pick", "when", "cost", "bit", *RANKS)
NEEDS_A_COUNT = (
    "an index is used as a number, or a number as an index, and that needs one number of classes "
    f"up to {limits.EXPANDED_CLASSES}, such as K = 3"
)


def number_of(index: build.Index) -> Formula:
    return ("entry", index)


def pick(vector: str, position: Formula) -> Formula:
    index = build.new_index()
    return ("pick", position, ("sum", index, None, (vector, index)))


def is_numbered(formula: Formula) -> bool:
    parts = (x for x in tree.subformulas(formula) if isinstance(x, tuple))
    return any(x[0] in _OPERATIONS or (x[0] == "entry" and len(x) == 2) for x in parts)


def ranked(op: str, rank: int, terms: Sequence[Formula]) -> Formula:
    """The largest, over the sets of so many terms, of their least or of their sum."""
    if not 1 <= rank <= len(terms):
        raise InputError(f"{op} counts from 1 to {len(terms)} here, so {rank} is no rank")
    found: list[Formula] = []
    for chosen in combinations(terms, rank):
        found.append(build.extreme("min", *chosen) if op == "kth" else build.add(*chosen))
        if len(found) > limits.FORMULA_SIZE:
            break
    return build.limited(build.extreme("max", *found))


class _NeedsOutcome(Exception):
    """The formula must be written out for each y."""


def _known(index: build.Index) -> int:
    if isinstance(index, str):
        raise _NeedsOutcome
    return index


def _sees_scores(formula: Formula) -> bool:
    return tree.mentions(formula, "s") or tree.mentions(formula, "q")


@dataclass(frozen=True)
class Sizes:
    outcomes: int
    dim: int
    costs: Matrix | None = None  # None for the 0-1 target
    unrolls_all: bool = False

    def loss(self, formula: Formula) -> Formula:
        """The same function in the operations of the checker."""
        self.require_entries(formula)
        try:
            return self.folded(formula)
        except _NeedsOutcome:
            each = (build.rename(formula, {"y": y}) for y in range(self.outcomes))
            return build.limited(("entry", "y", *map(self.folded, each)))

    def require_k_scores(self) -> None:
        """For a sum whose limits name K. It is read as one over all the scores."""
        if self.dim != self.outcomes:
            raise InputError(
                f"a sum runs up to K = {self.outcomes}, but there are {self.dim} scores: "
                "write sum(... for k) for all of them, or sum(... for k < K)"
            )

    def require_entries(self, formula: Formula) -> None:
        for part in tree.subformulas(formula):
            if isinstance(part, tuple) and part[0] == "entry" and isinstance(part[1], str):
                size, what = (self.outcomes, "outcomes") if part[1] == "y" else (self.dim, "scores")
                if (count := len(tree.operands(part))) not in (0, size):
                    raise InputError(f"entry(...) has {count} values, but there are {size} {what}")

    def folded(self, formula: Formula) -> Formula:
        if not isinstance(formula, tuple):
            return mpq(self.outcomes) if formula == "K" else formula
        op, *rest = tree.unpacked(formula)
        if op in tree.REDUCTIONS:
            return self._reduction(formula)
        if op in _OPERATIONS:
            return self._numbered(formula)
        if op in ("s", "q", "same", "entry"):
            return self._indexed(formula)
        if op == "*":
            return self._product(rest)
        args = list(map(self.folded, rest))
        if op in ("max", "min"):
            return build.extreme(op, *args)
        if op in ("+", "^"):
            return build.add(*args) if op == "+" else build.power(*args)
        return build.apply(op, *args)

    def _product(self, factors: list[Formula]) -> Formula:
        """A factor such as [y > 0] guards the others, which may name a score that is not there."""
        weights = [self.folded(x) for x in factors if not _sees_scores(x)]
        if ZERO in weights:
            return ZERO
        return build.multiply(*weights, *(self.folded(x) for x in factors if _sees_scores(x)))

    def _indexed(self, formula: Operation) -> Formula:
        op, index, *rest = formula
        if op == "same":
            is_known = isinstance(index, int) and isinstance(rest[0], int)
            return mpq(int(index == rest[0])) if is_known else formula
        if op != "entry":
            if isinstance(index, int) or (index == "y" and self.dim < self.outcomes):
                self._require_score(_known(index), op)
            return formula
        if not rest:
            return mpq(_known(index))
        if isinstance(index, str):
            return (op, index, *map(self.folded, rest))
        if index >= len(rest):
            raise InputError(f"entry({index}, ...) has only {len(rest)} values, counted from 0")
        return self.folded(rest[index])

    def _require_score(self, number: int, vector: str = "s") -> None:
        if not 0 <= number < self.dim:
            raise InputError(
                f"there is no {vector}[{number}]: the scores count from 0 to {self.dim - 1}, "
                f"as --dim is {self.dim}"
            )

    def _whole(self, formula: Formula, what: str) -> int:
        value = self.folded(formula)
        if build.uses(value, "y") and not _sees_scores(value):
            raise _NeedsOutcome
        if not (isinstance(value, mpq) and value.denominator == 1):
            raise InputError(
                f"{what} must be a whole number, not {show(build.name_indices(value))}"
            )
        return int(value)

    def _terms(self, reduction: Operation) -> list[Formula]:
        _, index, skip, body, *_ = reduction
        skipped, terms = None if skip is None else _known(skip), []
        for term in (build.rename(body, {index: k}) for k in range(self.dim) if k != skipped):
            if not (isinstance(term, tuple) and term[0] == "when"):
                terms.append(self.folded(term))
            elif self._whole(tree.operands(term)[0], "the end of a range"):
                terms.append(self.folded(tree.operands(term)[1]))
        return terms

    def _reduction(self, formula: Operation) -> Formula:
        op, index, skip, body, *order = formula
        if not (is_numbered(body) or (self.unrolls_all and op in ("sum", "largest"))):
            return (op, index, skip, self.folded(body), *order)
        terms = self._terms(formula)
        if op == "sum":
            return build.add(ZERO, *terms) if terms else ZERO
        if not terms:
            raise InputError("a maximum runs over no score, for some y")
        if op == "largest":
            return build.extreme("max", *terms)
        if op == "logsumexp":
            return build.apply("log", build.add(*(build.apply("exp", x) for x in terms)))
        if len(terms) < self.dim:
            raise InputError(f"{op} runs over all the scores here")
        return (op, index, None, ("entry", index, *terms), *order)

    def _numbered(self, formula: Operation) -> Formula:
        op, first, second = formula
        n = self._whole(first, "a rank" if op in RANKS else "an index")
        if op in RANKS:
            return ranked(op, n, self._terms(second))
        if op == "pick":
            self._require_score(n)
            return self.folded(build.rename(second[3], {second[1]: n}))
        k = self._whole(second, "an index")
        if op == "cost":
            return self._cost(n, k)
        if min(n, k) < 0:
            raise InputError(f"bit({n}, {k}) needs two numbers that are 0 or more")
        return mpq(n >> k & 1)

    def _cost(self, action: int, outcome: int) -> mpq:
        actions = len(self.costs) if self.costs else self.outcomes
        if not (0 <= action < actions and 0 <= outcome < self.outcomes):
            raise InputError(
                f"there is no c[{action},{outcome}]: the target has {actions} actions and "
                f"{self.outcomes} outcomes, counted from 0"
            )
        return self.costs[action][outcome] if self.costs else mpq(int(action != outcome))
