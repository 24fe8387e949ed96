"""The one part in which a new formula differs from the loss. docs/rules/spelling.md has proofs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .. import reading
from ..checker.facts import Facts, Respelled
from ..errors import Rejected, require
from ..expansion.entries import may_be_undefined
from ..formulas import tree
from ..formulas.tree import Formula, indices, operands
from ..problem.problem import Problem
from ..reading import Json


class Change(NamedTuple):
    """The fact holds if `old` and `new` are both defined, and equal, at all scores and every K."""

    old: Formula
    new: Formula
    fact: Respelled


def part_at(formula: Formula, path: Sequence[Json]) -> Formula:
    for position in path:
        formula = operands(formula)[reading.integer(position, 0, len(operands(formula)) - 1)]
    return formula


def with_part(formula: Formula, path: Sequence[int], part: Formula) -> Formula:
    if not path or type(formula) is not tuple:
        return part
    args = list(operands(formula))
    args[path[0]] = with_part(args[path[0]], path[1:], part)
    return (formula[0], *indices(formula), *args)


def grouped(formula: Formula, positions: Sequence[Json]) -> Formula:
    """The same sum or product, with these operands bracketed as its first."""
    if type(formula) is not tuple or formula[0] not in ("+", "*"):
        raise Rejected("only + and * have groups")
    require(len(set(positions)) == len(positions) > 0, "a group is empty, or repeats an operand")
    inside = [part_at(formula, [position]) for position in positions]
    outside = [x for position, x in enumerate(operands(formula)) if position not in positions]
    return (formula[0], (formula[0], *inside), *outside)


def is_total(formula: Formula) -> bool:
    """Whether its form alone gives it a value at all scores, for every K."""
    parts = tree.subformulas(formula)
    return not (tree.mentions(formula, "entry") or any(may_be_undefined(x, 2) for x in parts))


def _may_jump(part: Formula) -> bool:
    """Whether a factor may turn 0 just where another turns undefined, as in s/s."""
    factors = operands(part) if tree.unpacked(part)[0] == "*" else ()
    varying = [x for x in factors if tree.mentions(x, "s") or tree.mentions(x, "q")]
    return len(varying) > 1 and not all(map(is_total, varying))


def _require_border_kept(problem: Problem, after: Formula) -> None:
    """Later steps leave out the border of the scores if the formula has no step."""
    has_border = not (problem.scores.open or problem.scores.ignores_shifts)
    loses_steps = tree.mentions(problem.as_stated.loss, "step") and not tree.mentions(after, "step")
    may_jump = has_border and loses_steps and any(map(_may_jump, tree.subformulas(after)))
    require(not may_jump, "the new formula has no step, but may jump on the border of the scores")


def change(step: Json, known: Facts) -> Change:
    is_first = all(isinstance(fact, Respelled) for fact in known.facts)
    require(is_first, "the loss is respelled after another kind of step")
    problem, path = known.problem, reading.array(step["at"])
    require(problem.has_a_score_per_class, "a loss is respelled only if it has K scores")
    before, after = problem.loss, tree.from_json(step["loss"], "K y")
    if "group" in step:
        bracketed = grouped(part_at(before, path), reading.array(step["group"]))
        before, path = with_part(before, path, bracketed), [*path, 0]
    old, new = part_at(before, path), part_at(after, path)
    require(with_part(before, path, new) == after, "the formulas differ outside that part")
    _require_border_kept(problem, after)
    return Change(old, new, Respelled(replace(problem, loss=after, stated=problem.as_stated.loss)))
