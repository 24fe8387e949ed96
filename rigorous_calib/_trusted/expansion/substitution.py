"""New formulas from old ones."""

from collections.abc import Callable

from ..formulas.tree import Formula, indices, operands


def map_operands(formula: Formula, change: Callable[[Formula], Formula]) -> Formula:
    if type(formula) is not tuple:
        return formula
    return (formula[0], *indices(formula), *map(change, operands(formula)))


def substitute(formula: Formula, variable: str, value: Formula) -> Formula:
    if type(formula) is str and formula == variable:
        return value
    return map_operands(formula, lambda operand: substitute(operand, variable, value))
