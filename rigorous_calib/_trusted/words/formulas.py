"""Prints a formula in a spelling that can be typed back in."""

from collections.abc import Sequence

from ..formulas.tree import REDUCTIONS, Formula, operands, unpacked

# How tightly a piece of text binds. One that starts with a minus sign counts as a sum.
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def show(formula: Formula) -> str:
    return _text(formula)[0]


def _operand(formula: Formula, least: int) -> str:
    text, binding = _text(formula)
    return text if binding >= least else f"({text})"


def _text(formula: Formula) -> tuple[str, int]:
    if isinstance(formula, str):
        return formula, _ATOM
    if not isinstance(formula, tuple):
        return str(formula), _SUM if formula < 0 else _PRODUCT if formula % 1 else _ATOM
    op, args = formula[0], operands(formula)
    if op in ("+", "*", "max", "min") and len(args) == 1:
        return _text(args[0])
    if op == "+":
        first, *rest = map(show, args)
        return first + "".join(f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in rest), _SUM
    if op == "*" or _is_reciprocal(formula):
        return _product(args if op == "*" else [formula])
    if op == "^":
        # t^1/2 would be mistaken for a root.
        exponent = "(1)" if show(args[1]) == "1" else _operand(args[1], _ATOM)
        return f"{_operand(args[0], _ATOM)}^{exponent}", _POWER
    if op in ("s", "q"):
        return f"{op}[{formula[1]}]", _ATOM
    if op == "parameter":
        return str(formula[1]), _ATOM
    if op == "same":
        return f"[{formula[1]} == {formula[2]}]", _ATOM
    if op in REDUCTIONS:
        return _reduction(*unpacked(formula)), _ATOM
    head = f"{formula[1]}, " if op == "entry" else ""
    return f"{op}({head}{', '.join(map(show, args))})", _ATOM


def _is_reciprocal(formula: Formula) -> bool:
    return type(formula) is tuple and formula[0] == "^" and formula[2] == -1


def _product(factors: Sequence[Formula]) -> tuple[str, int]:
    sign, above, below = "", [], []
    if not isinstance(weight := factors[0], tuple | str):
        factors = factors[1:]
        sign = "-" if weight < 0 else ""
        above += [str(abs(weight.numerator))] if abs(weight.numerator) != 1 else []
        below += [str(weight.denominator)] if weight.denominator != 1 else []
    for factor in factors:
        if _is_reciprocal(factor):
            below.append(_operand(operands(factor)[0], _POWER))
        else:
            above.append(_operand(factor, _POWER))
    text = sign + ("*".join(above) or "1")
    if below:
        text += f"/{below[0]}" if len(below) == 1 else f"/({'*'.join(below)})"
    return text, _SUM if sign else _PRODUCT


def _reduction(op: str, index: str, skip: str | int | None, body: Formula, *order: Formula) -> str:
    head = ("max" if op == "largest" else op) + "(" + "".join(f"{a}, " for a in order)
    if skip is None and body == ("s", index):
        return f"{head}s)"
    return f"{head}{show(body)} for {index}{'' if skip is None else f' != {skip}'})"
