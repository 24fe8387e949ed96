"""Printed mathematics means what the formula does."""

from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from rigorous_calib._explain import markup, numerals
from rigorous_calib._explain.notation import in_latex, math
from rigorous_calib._language import read_loss, read_shape
from rigorous_calib._trusted.expansion.expansion import Expansion
from rigorous_calib._trusted.formulas.graph import constant
from rigorous_calib._trusted.rewrites.standard import STANDARD


@pytest.mark.parametrize(
    "loss, latex",
    [
        ("llw(exp)", r"\sum_{k \neq y} e^{s_k}"),
        ("sum(s[k]^2 for k)*s[y]", r"\left(\sum_k s_k^{2}\right)\,s_y"),
        ("sum(s[k] + 1 for k != y)/K", r"\frac{1}{K} \sum_{k \neq y} (s_k + 1)"),
        ("(s[y]^2)^3 - (s[y] - 1)", r"(s_y^{2})^{3} - (s_y - 1)"),
        ("exp(s[y])^2", r"(e^{s_y})^{2}"),
        ("logsumexp(s)^2", r"\left(\log \sum_k e^{s_k}\right)^{2}"),
    ],
)
def test_brackets(loss, latex):
    assert in_latex(read_loss(loss).formula) == latex


numbers = st.fractions(-3, 3, max_denominator=4).map(lambda x: mpq(str(x)))
formulas = st.recursive(
    numbers | st.sampled_from(["eps", "K"]),
    lambda x: (
        st.tuples(st.sampled_from("+*"), x, x)
        | st.tuples(st.just("^"), x, st.sampled_from([mpq(2), mpq(3)]))
        | st.tuples(st.just("^"), st.just(("+", "K", "eps")), st.sampled_from([mpq(-1), mpq(-2)]))
    ),
    max_leaves=6,
)


@given(formulas)
def test_plain_text_reads_back_as_the_same_number(formula):
    def value(x):
        return Expansion(STANDARD, {"eps": constant(mpq(2, 7)), "K": constant(5)}).node(x).rational

    text = markup.as_text(f"${math(formula)}$")
    assert value(read_shape(f"eps + ({text})")) == mpq(2, 7) + value(formula), text


@given(st.fractions(), st.integers(-30, 30))
def test_numbers_are_rounded_outward(x, power):
    def read(text):
        return Fraction(text.replace(" * 10^(", "e").rstrip(")"))

    x *= Fraction(10) ** power
    assert read(numerals.below(mpq(x))) <= x <= read(numerals.above(mpq(x)))
    assert read(numerals.exact(mpq(x))) == x


def test_foreign_text_stays_text():
    words = markup.literal(r"\input{x} 5% <script> a_b $y$")
    assert r"\textbackslash{}input\{x\} 5\%" in markup.as_latex(words)
    assert "<script>" not in markup.as_html(words) and "$" not in markup.as_html(words)
    assert in_latex(("parameter", "input_1")) == r"\mathit{input\_1}"
