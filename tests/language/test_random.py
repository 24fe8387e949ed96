"""Random trees survive printing and reading, and random text raises nothing but InputError."""

import math
import random
from contextlib import suppress

import pytest
from formula_values import value
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from rigorous_calib import _language as language
from rigorous_calib._trusted.errors import InputError
from rigorous_calib._trusted.formulas import tree
from rigorous_calib._trusted.words.formulas import show

NUMBERS = [mpq(x) for x in ("0", "1", "-1", "2", "-3", "1/2", "-1/2", "3/4")]


def random_tree(rng, depth, bound):
    """Not in any normal form, and with indices whose letters mean something else elsewhere."""

    def index():
        return rng.choice([*bound, *bound, 0, 2])

    def operands(count):
        return [random_tree(rng, depth - 1, bound) for _ in range(count)]

    if depth == 0 or rng.random() < 0.15:
        leaves = [("s", index()), ("q", index()), ("same", index(), index()), "K"]
        return rng.choice([*leaves, *rng.sample(NUMBERS, 3)])
    op = rng.choice(["+", "*", "+", "*", "^", "^", "max", "min", "entry", "function", "reduction"])
    if op == "^":
        return (op, *operands(1), rng.choice([*NUMBERS, mpq(-1), "K", ("*", mpq(-1), "K")]))
    if op == "entry":
        return (op, index(), *operands(3))
    if op == "function":
        return (rng.choice([f for f in tree.FUNCTIONS if f != "step"]), *operands(1))
    if op == "reduction":
        name = rng.choice([n for n in ("k", "j", "s", "q", "e", "t", "a1") if n not in bound])
        body = random_tree(rng, depth - 1, [*bound, name])
        head = rng.choice(tree.REDUCTIONS)
        return (head, name, rng.choice([None, index()]), body, *[mpq(3, 2)] * (head == "entmax"))
    return (op, *operands(rng.randint(1, 3)))


def test_a_printed_formula_reads_back_with_the_same_value():
    rng, compared = random.Random(0), 0
    for _ in range(1500):
        formula = random_tree(rng, 4, ["y"])
        s, y = [rng.uniform(-1, 2) for _ in range(3)], rng.randrange(3)
        try:
            expected = value(formula, s, y)
        except (ValueError, ArithmeticError):
            continue
        if math.isfinite(expected):
            again = language.read_loss(show(formula)).formula
            assert value(again, s, y) == pytest.approx(expected, abs=1e-9), show(formula)
            compared += 1
    assert compared > 1000


PIECES = (
    r"( ) ( ) [ ] { } | , + - * / ^ _+ ² = >= < == 0 1 2 .5 1e9 t t K e eps y k s q s[y] s_k q[0] "
    r"exp log √ max sum sum_k max_{k!=y} \frac hinge kink llw zhang softmax focal phi= F= entry "
    r"delta_max delta_binary LinearSVC loss= 'hinge' if else .. inf"
)
ATOMS = "0 1 2 .5 999 t t K e eps y k s s[y] q_k hinge exp softmax"
FORMS = (
    "@+@;@-@;@*@;@/@;@ @;@@;@^@;@^-@;-@;(@);[@];|@|;@_+;@²;[@<@];[@==@];@ if @<@ else @;log @;"
    "exp(@);max(@);max(@,@);sum(@ for k != y);sum_k @;llw(@);kink(@);focal(@);zhang(@,F=@,phi=@);"
    "entry(@,@,@);clip(@,@,@);delta_binary(@);LinearSVC(@);exp(p=@);\\frac{@}{@}"
)


def filled(form, parts):
    return "".join(a + b for a, b in zip(["", *parts], form.split("@"), strict=False))


TEXTS = st.one_of(
    st.text(max_size=12),
    st.lists(st.sampled_from([*PIECES.split(), " ", " for k"]), max_size=10).map("".join),
    st.recursive(
        st.sampled_from(ATOMS.split()),
        lambda x: st.builds(filled, st.sampled_from(FORMS.split(";")), st.tuples(x, x, x, x)),
    ),
)


@settings(max_examples=400)
@given(TEXTS)
def test_any_text_is_read_or_refused(text):
    for loss in (text, f"ww({text})"):
        with suppress(InputError):
            formula = language.read_loss(loss).formula
            assert tree.from_json(tree.to_json(formula), "K y") == formula
    with suppress(InputError):
        bound = language.read_claim(f"delta_max >= {text}").bound
        assert tree.from_json(tree.to_json(bound), "K eps delta_binary") == bound
    for name in ("claim", "classes", "eps_range", "distribution", "scores"):
        with suppress(InputError):
            getattr(language, f"read_{name}")(text)
