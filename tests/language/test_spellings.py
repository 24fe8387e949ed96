"""Each spelling means what a mathematician takes it to mean, or is refused with a way out."""

import math
from decimal import Decimal
from fractions import Fraction
from math import exp, log

import numpy as np
import pytest
from formula_values import softmax, value
from gmpy2 import mpq

from rigorous_calib._language import (
    read_claim,
    read_classes,
    read_distribution,
    read_eps,
    read_eps_range,
    read_loss,
    read_number,
    read_scores,
)
from rigorous_calib._trusted.errors import InputError
from rigorous_calib._trusted.words.formulas import show

PHIS = [
    (lambda t: t * t, ["t^2", "t**2", "t²", "t^{2}", "t·t", "t t", r"t \cdot t", "lambda t: t*t"]),
    (lambda t: -(t * t), ["-t^2", "−t²", "-t**2"]),
    (exp, ["e^t", "exp(t)", "exp", "EXP", r"\exp{t}", "e^{t}", "np.exp(t)", "exp t"]),
    (lambda t: exp(-t), ["e^-t", "e^{-t}", "1/e^t", "(e^t)⁻¹"]),
    (lambda t: exp(-t * t), ["e^-t^2"]),
    (lambda t: exp(t) / 2, ["e^t/2", r"\frac{e^t}{2}", "0.5e^t"]),
    (lambda t: 2**t, ["2^t"]),
    (lambda t: abs(t) ** 2**0.5, ["|t|^√2", "|t|^2^(1/2)"]),
    (lambda t: log(1 + exp(t)), ["ln(1+e^t)", "log1p(exp(t))", "softplus", "logsumexp(0, t)"]),
    (lambda t: math.log2(4 + t), ["log2(4+t)", "log_2(4+t)", r"\log_{2}\left(4+t\right)"]),
    (lambda t: math.log10(4 + t), ["log10(4+t)", "log_{10}(4+t)"]),
    (lambda t: (4 + t) ** 0.5, ["√(4+t)", r"\sqrt{4+t}", "sqrt(4+t)", "(4+t)^.5"]),
    (lambda t: 2 * t, ["2t", "2 t", "2×t", "(2)(t)"]),
    (lambda t: 2 * (1 + t) ** 2, ["2(1+t)^2", "2*squared(t)"]),
    (lambda t: 3 * (1 + t) ** 2, ["K(1+t)^2"]),
    (lambda t: t * t * (1 + t), ["t^2(1+t)"]),
    (lambda t: (4 + t) * log(4 + t), ["(4+t)ln(4+t)"]),
    (lambda t: max(0, 1 + t), ["(1+t)_+", "[1+t]_+", "relu(1+t)", r"\max\{0,1+t\}", "Hinge"]),
    (lambda t: max(0, 1 + t) ** 2, ["(1+t)_+^2", "(1+t)^2_+", "(1+t)^{2}_{+}", "(1+t)₊²"]),
    (lambda t: 2 * abs(abs(t) - 1), ["2||t|-1|", "2abs(abs(t)-1)", r"2\left||t|-1\right|"]),
    (lambda t: abs(t) * abs(1 + t), ["|t||1+t|", "|t| |1+t|"]),
    (lambda t: min(1, max(0, t)), ["clip(t,0,1)", "0 if t<0 else t if t<=1 else 1"]),
    (lambda t: 2 if t < 1 else t, ["2 if t<1 else t", "t if (t ≥ 1) else 2", "2 if 1>t else t"]),
    (lambda t: t >= 0, ["zero_one", "[t>=0]", "1{t ≥ 0}", "step"]),
    (lambda t: 0 < t <= 1, ["[0 < t <= 1]"]),
    (lambda t: t == 1, ["[t == 1]", "[t = 1]", "1 - [t != 1]"]),
    (math.tanh, ["tanh"]),
    (math.cosh, ["cosh(t)", "sinh(t) + expm1(-t) + 1"]),
    (lambda t: max(0, 1 + t) + max(0, t - 0.5), ["kink(1/2)", "kink(tau=0.5)", "kink(1/2, t)"]),
]


@pytest.mark.parametrize("phi, text", [(phi, text) for phi, texts in PHIS for text in texts])
def test_spellings_of_phi(phi, text):
    formula = read_loss(f"llw({text})").phi
    for t in (-2.5, -0.5, 0.25, 1, 3):
        assert value(formula, [0] * 3, 0, t=t) == pytest.approx(float(phi(t)))


S = [0.5, -1.25, 2.0]
Q = softmax(S)
WHOLE = [
    (-log(Q[1]), ["-log(q[y])", "-ln q_y", "log(sum(exp(s))) - s_{y}", "softmax"]),
    (-log(Q[1]), [r"\log\sum_{k=1}^K e^{s_k} - s_y", "lambda s, y: logsumexp(s) - s[y]"]),
    (-((1 - Q[1]) ** 2) * log(Q[1]), ["-(1-q[y])^2*log(q[y])", "−(1 − q_y)² ln q_y"]),
    (exp(0.5) + exp(2), ["sum_{k≠y} e^s_k", r"\sum_{j \neq y} \exp(s_j)", "Σ_{k!=y} exp(s[k])"]),
    (2.5, ["sum(s[k] for k in range(K) if k != y)", "sum([k != y] s_k for k)", "sum(s) - s_y"]),
    (4.25, ["1 + max_{k!=y} s_k - s_y", "max(1 + s[k] - s[y] for k != y)"]),
    (0.5, ["s[0]", "s_0", "min_{k!=y} s_k", "max(s) + min(s) - 1/4", "sum(s_k [k == 0] for k)"]),
    (-2.5, ["entry(y, 1, 2, 3) * s[y]"]),
    (2 * (0.5 * -1.25 + 0.5 * 2 - 1.25 * 2), ["sum_k sum_{j != k} s_j s_k"]),
    (3 * 1.25, ["sum(sum(s[k] for k) for k)", "sum(zhang(psi=0, phi=t) for k)"]),
    (1 - Q[1] - 2 * log(Q[1]), ["mae + 2*softmax"]),
]


@pytest.mark.parametrize("number, text", [(x, text) for x, texts in WHOLE for text in texts])
def test_spellings_of_whole_losses(number, text):
    assert value(read_loss(text).formula, S, 1) == pytest.approx(number)


def test_a_catalogue_loss_typed_out_is_the_same_tree():
    typed = read_loss("sum(max(0, 1 + s[j] - s[y])^2 for j != y)")
    assert typed.formula == read_loss("ww(squared_hinge)").formula


@pytest.mark.parametrize(
    "before, after, advice",
    [
        ("llw(1/2", "t)", "1/(2*t) or (1/2)*t"),
        ("llw(e^2", "t)", "e^(2*t) or e^(2)*t"),
        ("llw(t^2", "K)", "t^(2*K) or t^(2)*K"),
        ("llw(e^t", "(1+t))", "ambiguous"),
        ("llw(ln 2", "t)", "ln(2*t) or ln(2)*t"),
        ("llw(t^1", "/2)", "t^(1/2) or (t^1)/2"),
        ("llw(t^", "(2)_+)", "ambiguous"),
        ("1/sum_k e^s_k ", "* 2", "1/(sum_k e^s_k)* 2"),
        ("llw(1.2", ".3)", "operator is missing"),
        ("llw((1+t)^-", "+ 1)", "(1 + t)_+"),
        (r"llw(\sqrt", "[3]{t})", "t^(1/3)"),
        ("llw(", r"\K(1+t))", "not a function"),
        ("llw(", "hing)", "did you mean hinge?"),
        ("", "sofmax", "did you mean softmax?"),
        ("", "nonesuch(exp)", "rigorous-calib losses"),
        ("", "hinge", "ww(hinge)"),
        ("", "llw", "llw(exp)"),
        ("", "zhang(phi=exp)", "needs psi"),
        ("llw(", "kink)", "kink(1/2"),
        ("llw(2*", "hinge)", "hinge(t)"),
        ("llw(exp, ", "2)", "llw(phi)"),
        ("llw(exp, ", "phi=t)", "twice"),
        ("llw(", "psi=t)", "llw(phi)"),
        ("llw(", "x^2)", "formula in t"),
        ("llw(", "s[y])", "formula in t"),
        ("llw(", "softmax)", "formula in t"),
        ("(1+", "t)^2", "llw((1 + t)^2)"),
        ("gce(", "s[y])", "an argument is a number"),
        ("ova(", "arctan(t))", "arctan is not available"),
        ("llw", "(exp", "closing ')'"),
        ("llw(exp)", ")", "closes nothing"),
        ("llw(exp", "]", "')' is expected"),
        ("llw(1+", ")", "missing"),
        ("s[y] +", "", "missing"),
        ("s[y] ", "; 1", "no meaning"),
        ("s[y] ", ">= 1", "[t >= 0]"),
        ("llw(1 if t<1", ")", "else"),
        ("llw(1 if ", "t else 2)", "comparison"),
        ("sum_k 1 + ", "s_k", "outside any sum"),
        ("sum(s[k] for k ", "in range(3))", "all but one"),
        ("", "sum(s[y] for y)", "true class"),
        ("", "max(s[y])", "of one number"),
        ("exp(", "s)", "is a vector"),
        ("", "s[100]", "from 0 to 99"),
        ("-log(softmax(", "s/2)[y])", "q[y]"),
        ("llw(", "t/0)", "divides by zero"),
        ("llw(t + ", "log(0))", "undefined"),
        ("llw(", "(-8)^(1/3))", "negative"),
        ("llw(", "t^1001)", "up to 1000"),
        ("llw(9^", "9^9^9)", "up to 1000"),
        ("llw(t + ", "1e999999999)", "1000 characters"),
        ("", "gce(0)", "r > 0"),
        ("", "torch.MultiMarginLoss(p=3)", "p = 1 or p = 2"),
        ("", "entmax(1)", "alpha > 1"),
        ("", "entmax(s, 3/2)", "number comes first"),
        ("", "entmax(1.0001)", "at most 1000"),
        ("", "sum(2, s[k] for k)", "one term"),
        ("sklearn.LinearSVC(loss=", "'log')", "squared_hinge, hinge"),
    ],
)
def test_a_caret_stands_between_before_and_after(before, after, advice):
    with pytest.raises(InputError) as refusal:
        read_loss(before + after)
    reason, text, caret = str(refusal.value).split("\n")
    assert advice in reason
    assert (text, caret) == ("    " + before + after, " " * (4 + len(before)) + "^")


@pytest.mark.parametrize(
    "text, cause",
    [
        ("s[y]" + " " * 10_000, "longer than"),
        ("(" * 3000 + "1" + ")" * 3000, "nests over"),
        ("-" * 5000 + "1", "nests over"),
        ("exp(" * 41 + "s[y]" + ")" * 41, "nests over"),
        ("relu(" * 150 + "s[y]" + ")" * 150, "nests over"),
        ("+".join(["s[y]"] * 1001), "1000 parts"),
        ("llw(" + "cosh(" * 30 + "t" + ")" * 31, "1000 parts"),
        ("(10^999)^999", "1000 characters"),
        ("9" * 5000, "1000 characters"),
        ("", "a loss is"),
        (None, "a loss is"),
        ("llw(exp) + softmax", "score sets"),
    ],
    ids=range(12),
)
def test_limits(text, cause):
    with pytest.raises(InputError, match=cause):
        read_loss(text)


def test_a_factor_of_zero_does_not_hide_an_undefined_part():
    assert show(read_loss("0*log(s[y])").formula) == "0*log(s[y])"


def test_a_decreasing_phi_is_kept_and_warned_about():
    loss = read_loss("llw((1-t)_+)")
    assert show(loss.phi) == "max(0, 1 - t)"
    assert "decreases at 0" in loss.warnings[0] and "write max(0, 1 + t)" in loss.warnings[0]


@pytest.mark.parametrize(
    "text", ["llw(exp)", "llw(t^2)", "llw(log(t))", "llw(1/t)", "zhang(psi=-t, phi=(2t-1)^2)"]
)
def test_no_other_phi_is_warned_about(text):
    assert read_loss(text).warnings == []


TENTHS = ["0.1", ".1", "1e-1", "1/10", r"\frac{1}{10}", "10^-1", " 1E-1 ", 0.1, Fraction(1, 10)]


@pytest.mark.parametrize(
    "tenth", [*TENTHS, Decimal("0.1"), np.float64(0.1), np.float32(0.1), mpq(1, 10)]
)
def test_numbers_are_exact(tenth):
    number = read_number(tenth, "x")
    assert type(number) is mpq and number == mpq(1, 10)


@pytest.mark.parametrize(
    "bad",
    [
        math.nan,
        math.inf,
        True,
        None,
        1j,
        "",
        "1/0",
        "e",
        "K",
        "1,5",
        Decimal("1e999999999"),
        9**9999,
    ],
    ids=range(12),
)
def test_what_is_not_a_rational_number(bad):
    with pytest.raises(InputError):
        read_number(bad, "x")


def test_classes_ranges_and_distributions():
    assert [read_classes(x) for x in ("3", np.int64(4), "1e6", "All")] == [3, 4, 10**6, "all"]
    assert read_eps_range(None) == read_eps_range("0..1") == (0, 1)
    assert read_eps_range("0.25..0.5") == (mpq(1, 4), mpq(1, 2))
    assert read_eps_range((0.25, "1/2")) == (mpq(1, 4), mpq(1, 2))
    assert read_eps_range(0.25) == (mpq(1, 4), mpq(1, 4))
    for p in ("1/2,1/4,1/4", "(1/2, 1/4, 1/4)", np.array([0.5, 0.25, 0.25])):
        assert read_distribution(p, 3) == (mpq(1, 2), mpq(1, 4), mpq(1, 4))


@pytest.mark.parametrize(
    "text, words",
    [
        ("real", "real"),
        ("Sum-Zero", "real, with sum 0"),
        ("simplex", "in [0, 1], with sum 1"),
        ("positive", "in (0, inf)"),
        ("(0, inf)", "in (0, inf)"),
        ("[0,inf]", "in [0, inf)"),
        ("[-inf, +∞]", "real"),
        ("sum-zero, [−1, 1/2]", "in [-1, 1/2], with sum 0"),
    ],
)
def test_score_sets(text, words):
    assert str(read_scores(text)) == words


@pytest.mark.parametrize(
    "read, bad, cause",
    [
        (read_classes, 1, "at least 2"),
        (read_classes, "2.5", "integer"),
        (read_classes, "every", "'all'"),
        (read_classes, 10**10, "at most"),
        (read_eps, "0", r"\(0, 1\]"),
        (read_eps, "0..1", "not a range"),
        (read_eps_range, 0, r"\(0, 1\]"),
        (read_eps_range, "1/2..2", r"\(0, 1\]"),
        (read_eps_range, "-1..1", r"\(0, 1\]"),
        (read_eps_range, "1/2..1/4", "reversed"),
        (read_eps_range, "0...5", "two dots"),
        (read_eps_range, (0, 0.5, 1), "two ends"),
        (read_distribution, "0.33,0.33,0.33", "sum is 99/100"),
        (read_distribution, "3/2,-1/2", "negative"),
        (read_distribution, 1, "list"),
        (read_distribution, np.array(1.0), "list"),
        (lambda p: read_distribution(p, 3), "1/2,1/2", "2 entries"),
        (read_scores, "box", "unknown score set"),
        (read_scores, "[1,-1]", "lower end"),
        (read_scores, "(0,1]", "both ends or neither"),
        (read_scores, "sum-zero,[0,1]", "0 inside"),
        (read_claim, "delta_max > 0", "strict"),
        (read_claim, "delta_max < eps", "a strict bound"),
        (read_claim, "delta_max != eps", "a claim is"),
        (read_claim, "2*delta_max >= eps", "stands alone"),
        (read_claim, "delta_max(1/4) >= 0", "--eps"),
        (read_claim, "delta_max >= eps^2/2K", r"eps\^2/\(2\*K\) or \(eps\^2/2\)\*K"),
        (read_claim, "delta_max >= t", "formula in eps and K"),
        (read_claim, "delta_max >= eps/k", "capital K"),
        (read_claim, "delta_max >= 2*delta_max", "delta_max' has no meaning"),
        (read_claim, "delta_max >= delta_binary eps", r"write \*"),
        (read_claim, "calibarted", "did you mean calibrated"),
        (read_claim, "eps^2", "a claim is"),
    ],
)
def test_the_message_names_the_cause(read, bad, cause):
    with pytest.raises(InputError, match=cause):
        read(bad)


@pytest.mark.parametrize(
    "text, bound",
    [
        ("delta_max >= delta_binary - 1e-4", "delta_binary(eps) - 1/10000"),
        ("delta_max(eps) ≥ ε²/2", "eps^2/2"),
        ("K epsilon <= δ_max(ϵ)", "K*eps"),
        (r"$\delta_{\max}(\varepsilon) \geq \delta_{\mathrm{binary}}$", "delta_binary(eps)"),
        ("delta_max >= (2-eps)delta_binary(eps/2)", "(2 - eps)*delta_binary(eps/2)"),
    ],
)
def test_bounds(text, bound):
    claim = read_claim(text)
    assert (claim.name, show(claim.bound)) == ("bound", bound)


def test_properties():
    names = [read_claim(text).name for text in ("Calibrated", "condition7", "condition 8")]
    assert names == ["calibrated", "condition7", "condition8"]
