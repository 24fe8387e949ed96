"""Each identity is true where it fits, and does not fit where a hypothesis fails."""

import random
from contextlib import suppress
from itertools import permutations

import pytest
from mpmath import mp
from node_values import Undefined, node_value
from proofs import alone, problem

from rigorous_calib._format.graphs import Recorder, _Table
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.expansion.algebra import Algebra
from rigorous_calib._trusted.expansion.listing import in_scores
from rigorous_calib._trusted.formulas.graph import variable, walk
from rigorous_calib._trusted.rewrites.identities import IDENTITIES
from rigorous_calib._trusted.rewrites.standard import STANDARD

# Left of the bar are formulas that fit. Each on the right breaks one hypothesis.
CASES = {
    "exp_of_logs": "exp(2 log(A) - log(B)/2) | exp(1 + log(A)); exp(log(A) + B)",
    "log_of_multiple": "log(3 A) | log(-3 A); log(A); log(3 A + 1)",
    "log_of_exp": "log(exp(A)) | log(softplus(A)); log(2 exp(A))",
    "log_of_sigmoid": "log(sigmoid(A)) | log(softplus(A))",
    "log_of_product": "log(exp(A) sigmoid(B)) | log(A B); log(exp(A) + exp(B))",
    "log_of_power": "log(exp(A)^3); log(softplus(A)^(-1/2)) | log(A^2); log(exp(A))",
    "log_of_sigmoid_tail": """log(1 - sigmoid(A)) | log(2 - sigmoid(A)); log(1 + sigmoid(A));
        log(1 - exp(A)); log(1 - sigmoid(A) - sigmoid(B))""",
    "log_of_exponentials": """log(2 + 3 exp(A) + exp(B)); log(exp(A) + exp(B)) | log(9 - exp(A));
        log(exp(A) - 1); log(exp(A) + sigmoid(B))""",
    "softplus_of_zero": "softplus(A - A) | softplus(A); softplus(A - A + 1)",
    "sigmoid_reflected": "sigmoid(A - 2 B) |",
    "power_of_multiple": "(-2 A)^3; (3 A)^(1/2); (-2 A)^-2 | (-2 A)^(1/2); A^3; (2 A + 1)^3",
    "power_of_exp": "exp(A)^(3/2); exp(A)^-1 | sigmoid(A)^2",
    "power_of_product": "(A B)^3; (exp(A) sigmoid(B))^(1/2) | (A B)^(1/2); (A + B)^2",
    "power_of_power": "(A^2)^(1/2); (A^(3/2))^3; (A^4)^-1 | (A^3)^3; (A^-2)^2; exp(A)^2",
    "reciprocal_as_sigmoid": """1/(1 + exp(A)) | (1 + exp(A))^-2; 1/(2 + exp(A));
        1/(1 + 2 exp(A)); 1/(1 + softplus(A)); 1/(1 + exp(A) + exp(B))""",
    "root_of_exponentials": """sqrt(exp(A) + 2 exp(B)) | (exp(A) + exp(B))^2; sqrt(9 - exp(A));
        (exp(A) + exp(B))^(-1/2); sqrt(exp(A) + sigmoid(B))""",
    "root_as_norm": """sqrt(A^2 + 4 B^2 + 1); (A^(3/2) + B^(3/2))^(1/3) | (A^2 + B^2)^2;
        (A^2 + B^2)^(-1/2); sqrt(A^2 - 1); sqrt(A^2 - B^2); sqrt(A^2 + B^4); sqrt(A^3 + B^3);
        sqrt(sqrt(A) + sqrt(B)); sqrt(A^2 + exp(B))""",
    "power_of_abs": """abs(A - B)^3; abs(A)^(1/2) | abs(A)^-1; max(A, B)^2; max(A, -A, 1)^2;
        (A*(-A - A^2))^2""",
    "power_of_hinge": """max(0, A)^2; max(0, A - B)^(1/2) | max(0, A)^-1; max(1, A)^2;
        max(0, A, B)^2; logsumexp(0*s[k] + [k == y]*A for k)^2""",
    "power_reflected": "(1 - A)^3; (A - B)^2; A^-1 | (1 - A)^(1/2)",
    "product_of_exponentials": "exp(A) exp(B); exp(A) B exp(B) | exp(A) sigmoid(B)",
    "product_of_powers": "A A^2 B; A^-1 A^3; A^(1/2) A^(1/2) | A B^2; A A^(1/2)",
    "product_with_log": "A log(A); B log(A) A | B log(A); A exp(A)",
    "max_of_rising": """max(exp(A), exp(B)); max(softplus(A), softplus(B)) | max(A^2, B^2);
        max(exp(A), softplus(B)); max(exp(A), exp(B), 1)""",
    "logsumexp_of_two": "logsumexp(s) | logsumexp(s) of three",
}


def loss_of(text):
    return text.removesuffix(" of three").replace("A", "(s[0])").replace("B", "(s[1])")


def given(text):
    return problem(loss_of(text) + " on real", 3 if text.endswith("of three") else 2)


def plain_losses(text):
    return in_scores(given(text), (1,) * given(text).classes, Algebra())[0]


def cases(side=None):
    for name, row in CASES.items():
        for part in row.split("|") if side is None else [row.split("|")[side]]:
            yield from ((name, x.strip()) for x in part.split(";") if x.strip())


def possible_hints(node):
    yield from ((), node.args[:2], *permutations(node.args))
    yield from ((x,) for u in node.args for x in u.args)


def fits(name, node, algebra):
    """Each right side that some hints give."""
    atom, identity = IDENTITIES[name]
    for hints in possible_hints(node) if isinstance(node.atom, atom) else ():
        with suppress(TypeError, ValueError):  # too many hints, or too few
            if (found := identity(algebra, node, *hints)) is not None:
                yield hints, found


def rewrite_step(text, name, hints):
    """The plain graph, with one identity named at the top of the first loss."""
    table, losses = _Table(Recorder()), plain_losses(text)
    step = {"rule": "rewrite", "classes": len(losses)} | table.listing(losses)
    return step | {"rewrites": [[name, *map(table.number, (losses[0], *hints))]]}


def refusal(text, step):
    with pytest.raises((Rejected, TypeError, ValueError)) as caught:
        alone(loss_of(text) + " on real", step["classes"], step)
    return str(caught.value)


def test_every_identity_has_cases():
    assert CASES.keys() == IDENTITIES.keys()


@pytest.mark.parametrize(("name", "text"), list(cases(0)))
def test_identity_fits(name, text):
    assert list(fits(name, plain_losses(text)[0], Algebra()))


@pytest.mark.parametrize(("name", "text"), list(cases(1)))
def test_identity_needs_each_hypothesis(name, text):
    node = plain_losses(text)[0]
    assert isinstance(node.atom, IDENTITIES[name][0]) and not list(fits(name, node, Algebra()))
    reasons = [refusal(text, rewrite_step(text, name, hints)) for hints in possible_hints(node)]
    assert f"{name} does not fit its node" in reasons


@pytest.mark.parametrize(
    ("name", "text"),
    [(name, text) for name, text in cases(0) if name.startswith(("product", "logsumexp"))],
)
def test_hints_must_be_the_arguments(name, text):
    node = plain_losses(text)[0]
    (hints, _), *_ = fits(name, node, Algebra())
    extra = [] if name.startswith("logsumexp") else [(*hints, hints[0]), (*hints, variable(1))]
    for wrong in [*extra, (*hints[:-1], variable(5)), *[hints[:-1]] * (len(hints) > 2)]:
        assert "does not fit" in refusal(text, rewrite_step(text, name, wrong))


@pytest.mark.parametrize("name", [x for x in CASES if IDENTITIES[x][0].name == "power"])
def test_identity_of_ordinary_powers_leaves_the_others(name):
    """The standard form writes |u|^3 and (u)_+^2 as powers too."""
    for inner in ("abs(2 A)^3", "max(0, A B)^2", "abs(exp(A) - B)^3", "max(0, -2 A)^3"):
        node = in_scores(given(inner), (1, 1), STANDARD)[0][0]
        for power in (x for x in walk([node]) if x.atom.name == "power" and not x.atom.is_whole):
            assert not list(fits(name, power, Algebra()))


def pool():
    """Every part of every case, as it is written and as the standard form meets it."""
    nodes, recorder = {}, Recorder()
    for _, text in cases():
        nodes |= dict.fromkeys(walk(plain_losses(text)))
        nodes |= dict.fromkeys(
            walk(in_scores(given(text), (1,) * given(text).classes, recorder)[0])
        )
    return [*nodes | dict.fromkeys(recorder.used)]


POOL = pool()


@pytest.mark.parametrize("name", IDENTITIES)
@pytest.mark.parametrize("algebra", [Algebra(), STANDARD], ids=["plain", "standard"])
def test_both_sides_agree_wherever_the_left_is_defined(name, algebra):
    draw, compared = random.Random(name), 0
    for node, found in ((x, found) for x in POOL for _, found in fits(name, x, algebra)):
        for _ in range(16):
            x = [mp.mpf(draw.choice([0, *[draw.uniform(-3, 3)] * 7])) for _ in range(3)]
            try:
                left = node_value(node, x)
            except Undefined:
                continue
            assert abs(left - node_value(found, x)) <= (1 + abs(left)) * 1e-80, (node.key, x)
            compared += 1
    assert compared >= 3
