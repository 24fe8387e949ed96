"""The ranges of a problem's parameters, and the problem on a part of them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import prod

from gmpy2 import mpq

from .. import limits, reading
from ..errors import require
from ..expansion.substitution import map_operands
from ..formulas import tree
from ..formulas.tree import Formula
from ..inequalities.parameters import Unknown
from ..intervals.ends import ONE, ZERO
from ..problem.problem import Parameter, Problem
from ..reading import Json

Ranges = tuple[Parameter, ...]  # in the order of their names

MOST_PARAMETERS = 4
RESERVED = ("s", "q", "y", "t", "e", "K", "eps")
NAME = re.compile("[A-Za-z][A-Za-z0-9_]{0,29}")


def read_ranges(value: Json) -> Ranges:
    require(type(value) is dict, "the parameters are not an object")
    require(0 < len(value) <= MOST_PARAMETERS, f"a family has 1 to {MOST_PARAMETERS} parameters")
    for name in value:
        fits = NAME.fullmatch(name) and name not in RESERVED
        require(bool(fits), f"{ascii(name)[:40]} cannot be the name of a parameter")
    return tuple(Parameter(name, *reading.rationals(value[name], 2)) for name in sorted(value))


def from_json(value: dict[str, Json]) -> Problem:
    ranges = read_ranges(value["parameters"])
    require(all(lo < hi for _, lo, hi in ranges), "a parameter's range is empty or a single point")
    require("target" not in value, "a family has the 0-1 target with argmax")
    bare = Problem.from_json({"loss": "0", "scores": value["scores"], "classes": value["classes"]})
    problem = replace(bare, parameters=ranges)
    return replace(problem, loss=tree.from_json(value["loss"], "K y", problem.leaves))


def is_inside(part: Ranges, whole: Ranges) -> bool:
    return [x.name for x in part] == [x.name for x in whole] and all(
        b.lo <= a.lo <= a.hi <= b.hi for a, b in zip(part, whole, strict=True)
    )


def _folded(formula: Formula) -> Formula:
    """A sum, product or whole power of rationals is worked out, as it would be if typed."""
    op, *operands = tree.unpacked(formula)
    if op not in ("+", "*", "^") or not all(type(x) is mpq for x in operands):
        return formula
    if op != "^":
        return sum(operands, ZERO) if op == "+" else prod(operands, start=ONE)
    return 1 / operands[0] if operands[1] == -1 and operands[0] else formula  # type: ignore[no-any-return]


def _substituted(formula: Formula, meanings: Mapping[str, Formula]) -> Formula:
    if tree.unpacked(formula)[0] == Unknown.name:
        return meanings[tree.unpacked(formula)[1]]
    if not tree.mentions(formula, Unknown.name):
        return formula
    return _folded(map_operands(formula, lambda x: _substituted(x, meanings)))


def _narrowed_ranges(problem: Problem, part: Ranges) -> Problem:
    require(is_inside(part, problem.parameters), "a part does not lie in the parameters' ranges")
    return replace(problem, parameters=tuple(x for x in part if x.lo < x.hi))


def restricted(formula: Formula, problem: Problem, part: Ranges) -> Formula:
    """The formula on a part of the ranges. A parameter with one value there becomes that number."""
    values: dict[str, Formula] = {name: lo for name, lo, _ in part}
    found = _substituted(formula, values | _narrowed_ranges(problem, part).leaves)
    fits = (len(str(x)) <= limits.DIGITS for x in tree.subformulas(found) if type(x) is mpq)
    require(all(fits), "a constant is too long")
    return found


def narrowed(problem: Problem, part: Ranges) -> Problem:
    return replace(_narrowed_ranges(problem, part), loss=restricted(problem.loss, problem, part))


def in_words(ranges: Ranges) -> str:
    return " and ".join(
        f"{name} = {lo}" if lo == hi else f"every {name} in [{lo}, {hi}]" for name, lo, hi in ranges
    )
