"""Random losses from the scope of the two-class move, against excess risks found in floats."""

import random
from functools import reduce

import numpy as np
import pytest
from proofs import problem

from rigorous_calib._search.budget import Budget
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.theorems.move import steps
from rigorous_calib._search.theorems.move.method import calibrate
from rigorous_calib._search.theorems.move.readings import admissible_coupled
from rigorous_calib._trusted.formulas import tree

OF_Q = ["(-log(T))", "(-T)", "T^2", "(-sqrt(T))", "T*log(T)", "(T - C)^2", "(C - T)^3"]
OF_Q += ["max(0, C - T)", "max(0, C - T)^2", "abs(T - C)", "(-(1 - T)^2*log(T))", "exp(-3*T)"]
OF_S = ["exp(T)", "softplus(T)", "sigmoid(T)", "max(0, C + T)", "max(0, C + T)^2", "(C + T)^2"]
OF_S += ["sigmoid(T)^2*softplus(T)", "max(0, T - C)^2", "(softplus(T) + max(0, T - C))"]
OUTER = ["T", "T", "log(1 + T)", "T/(1 + T)", "(T - 1)^2", "sqrt(T)", "max(T, 2)"]
DISTRIBUTIONS = [(0.4, 0.3, 0.3), (0.55, 0.45, 0), (0.5, 0.4, 0.1), (0.4, 0.2, 0.4), (0.9, 0, 0.1)]
OPERATIONS = {
    "+": sum,
    "sum": sum,
    "*": lambda x: reduce(np.multiply, x),
    "max": lambda x: reduce(np.maximum, x),
    "min": lambda x: reduce(np.minimum, x),
    "^": lambda x: np.power(*x),
    "exp": lambda x: np.exp(*x),
    "log": lambda x: np.log(*x),
    "abs": lambda x: np.abs(*x),
    "softplus": lambda x: np.logaddexp(0, *x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x[0])),
    "logsumexp": lambda x: reduce(np.logaddexp, x),
}


def random_loss(rng):
    def of(shapes, argument):
        shape = rng.choice(shapes).replace("C", rng.choice(["(1/5)", "(1/3)", "(3/5)", "1"]))
        return f"({shape.replace('T', f'({argument})')})"

    def own():
        return f"({of(OF_Q, 'q[y]')} + {rng.choice(['0', '1', '3'])}*{of(OF_Q[:2], 'q[y]')})"

    def total(shapes, argument):
        return f"sum({of(shapes, argument)} for {rng.choice(['k', 'k != y'])})"

    weight = rng.choice(["1", "3", "(1/4)", "(1/K)"])
    kinds = [
        lambda: own(),
        lambda: f"{own()} + {weight}*{total(OF_Q, 'q[k]')}",
        lambda: f"{own()}/sqrt(1/9 + {weight}*{total(OF_Q, 'q[k]')}^2)",
        lambda: f"{weight}*{own()} + {of(OUTER, 'sum(q[k]^2 for k != y)')}",
        lambda: f"{of(OF_S, '-s[y]')} + {weight}*{total(OF_S, 's[k]')}",
        lambda: f"{of(OF_S, '-s[y]')}/9 + {total(OF_S, 's[k]')} on sum-zero",
        lambda: f"softmax + {weight}*{total(OF_S, 's[k]')}",
        lambda: f"{own()} + {weight}*{total(OF_S, 's[k]')} + {total(OF_S, '-s[k]')}",
        lambda: of(OUTER, f"sum({of(OF_S, 's[k] - s[y]')} for k != y)"),
    ]
    return rng.choice(kinds)()


def losses_at(formula, s):
    q = np.exp(s - reduce(np.logaddexp, s))

    def at(part, bound):
        if type(part) is not tuple:
            return 3.0 if part == "K" else float(part)
        op, operands = part[0], tree.operands(part)
        if op in ("s", "q"):
            return (s if op == "s" else q)[bound[part[1]]]
        if op in tree.REDUCTIONS:
            classes = [k for k in range(3) if k != bound.get(part[2])]
            return OPERATIONS[op]([at(operands[0], bound | {part[1]: k}) for k in classes])
        return OPERATIONS[op]([at(operand, bound) for operand in operands])

    return [at(formula, {"y": y}) for y in range(3)]


def least_risk(asked, p, top, centre=(0.0, 15, 15), reach=15.0):
    """On ever finer grids of the top score and of its leads over the two others."""
    best = np.inf
    for points in (13, *[5] * 22):
        axes = np.meshgrid(*(c + np.linspace(-reach, reach, points) for c in centre))
        level, *leads = (axis.ravel() for axis in axes)
        leads = np.clip(leads, 0, 30)
        s = np.insert(level - leads, top, level, axis=0)
        s -= s.mean(axis=0) if asked.scores.total is not None else 0
        with np.errstate(all="ignore"):
            costs = losses_at(asked.loss, s)
            risks = sum(x * cost for x, cost in zip(p, costs, strict=True) if x) + 0 * level
        i = np.nanargmin(risks)
        centre, best = np.array([level[i], *leads[:, i]]), min(best, risks[i])
        reach *= 0.2 if points > 5 else 0.6
    return best, centre


def least_excess(asked):
    """The search among wrong scores also starts from the best right ones, tied."""
    excesses = []
    for p in DISTRIBUTIONS:
        right, (level, _, lead) = least_risk(asked, p, 0)
        wrong = min(least_risk(asked, p, 1)[0], least_risk(asked, p, 1, (level, 0, lead), 1)[0])
        excesses.append(wrong - right)
    return min(excesses)


def is_proved(asked):
    draft = Draft.of(asked).add(admissible_coupled(asked))
    return calibrate(draft, Budget()) is None


@pytest.mark.parametrize("loss", ["ww(hinge)", "ova(sigmoid)", "zzh(exp)", "-log(min(q[y], 0.3))"])
def test_floats_see_that_a_loss_is_not_calibrated(loss):
    assert least_excess(problem(loss)) < 1e-7


def test_no_proved_loss_has_a_sampled_excess_of_zero(monkeypatch):
    monkeypatch.setattr(steps, "MOST_BOXES", 4)  # or each failure takes seconds
    rng = random.Random(1)
    losses = [problem(random_loss(rng)) for _ in range(12)]
    proved = list(filter(is_proved, losses))
    assert 3 <= len(proved) < len(losses)
    for asked in proved:
        assert least_excess(asked) > 1e-7
