"""Evaluates a formula tree in floats, straight from its definition."""

import math

from rigorous_calib._trusted.formulas import tree


def sparsemax(values):
    """The maximum of u.values + (1 - u.u)/2, with the projection found by bisection."""
    lo, hi = max(values) - 1, max(values)
    for _ in range(80):
        level = (lo + hi) / 2
        lo, hi = (level, hi) if sum(max(0, x - level) for x in values) > 1 else (lo, level)
    u = [max(0, x - lo) for x in values]
    return sum(a * x for a, x in zip(u, values, strict=True)) + (1 - sum(a * a for a in u)) / 2


def entmax(values, a):
    """The maximum of u.values + (1 - the sum of u^a)/(a (a - 1)), likewise."""

    def shares(level):
        return [max(0, (a - 1) * (x - level)) ** (1 / (a - 1)) for x in values]

    lo, hi = max(values) - 1 / (a - 1), max(values)
    for _ in range(80):
        level = (lo + hi) / 2
        lo, hi = (level, hi) if sum(shares(level)) > 1 else (lo, level)
    u = [x / sum(shares(lo)) for x in shares(lo)]
    bonus = (1 - sum(x**a for x in u)) / (a * (a - 1))
    return sum(share * x for share, x in zip(u, values, strict=True)) + bonus


OPERATIONS = {
    "+": sum,
    "sum": sum,
    "*": math.prod,
    "max": max,
    "largest": max,
    "min": min,
    "^": lambda x: math.pow(*x),
    "exp": lambda x: math.exp(*x),
    "log": lambda x: math.log(*x),
    "abs": lambda x: abs(*x),
    "step": lambda x: float(x[0] >= 0),
    "softplus": lambda x: math.log(1 + math.exp(*x)),
    "sigmoid": lambda x: 1 / (1 + math.exp(-x[0])),
    "logsumexp": lambda x: math.log(sum(map(math.exp, x))),
    "sparsemax": sparsemax,
    "entmax": entmax,
}


def softmax(s):
    return [math.exp(x) / sum(map(math.exp, s)) for x in s]


def value(formula, s, y, **variables):
    def at(part, classes):
        if type(part) is not tuple:
            return ({"K": len(s)} | variables)[part] if type(part) is str else float(part)
        op, operands = part[0], tree.operands(part)
        index = [classes.get(i, i) for i in tree.indices(part)]
        if op in ("s", "q"):
            return (s if op == "s" else softmax(s))[index[0]]
        if op == "same":
            return float(index[0] == index[1])
        if op == "entry":
            return [at(operand, classes) for operand in operands][index[0]]
        if op in tree.REDUCTIONS:
            others = [k for k in range(len(s)) if k != index[1]]
            terms = [at(operands[0], classes | {part[1]: k}) for k in others]
            return OPERATIONS[op](terms, *map(float, operands[1:]))
        return OPERATIONS[op]([at(operand, classes) for operand in operands])

    return at(formula, {"y": y})
