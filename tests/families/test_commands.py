"""A range of a parameter, as a user gives it."""

import json
from fractions import Fraction

import pytest

import rigorous_calib as rc
from rigorous_calib._cli.main import main
from rigorous_calib._language import read_loss, read_parameters
from rigorous_calib._trusted.words.formulas import show


@pytest.mark.parametrize(
    ("claim", "loss", "classes", "ranges"),
    [
        ("calibrated", "focal(gamma)", 10, {"gamma": [0, 5]}),
        ("calibrated", "ww(softplus(a*t + m))", "all", {"a": [0.5, 2], "m": [0, 1]}),
        ("delta_max >= eps^2/(2*K^r)", "gce(r)", "all", {"r": ["1/10", 1]}),
        ("delta_max >= 0.45*a*eps^2", "a*softmax + b*mae", 100, {"a": [0.1, 2], "b": [0, 3]}),
        ("delta_max >= eps^2/(2 + a*eps)", "softmax + a*mae", 5, {"a": [1, 2]}),
        ("calibrated", "torch.cross_entropy(label_smoothing=a)", 10, {"a": [0, 0.5]}),
        ("delta_max >= m*eps", "llw((m + t)_+)", "all", {"m": [0.5, 2]}),
        ("delta_max >= eps^2/2", "logsumexp(s/T) - s[y]/T", "all", {"T": [0.1, 10]}),
    ],
)
def test_true_claims_are_proved(claim, loss, classes, ranges):
    found = rc.prove(claim, loss, classes, parameters=ranges)
    assert found and rc.verify(found, "mpfr").verdict == "proved"


def test_failure_between_the_ends_is_found():
    found = rc.prove("calibrated", "(a - 1/3)^2*softmax", 2, parameters={"a": [0, 1]})
    assert found.verdict == "refuted" and found.counterexample.values == {"a": Fraction(1, 3)}
    (left, right) = (box["a"] for box in found.holds_on)
    assert left[0] == 0 < left[1] < Fraction(1, 3) < right[0] < right[1] == 1


def test_command_line_takes_two_ranges(capsys):
    words = ["prove", "delta_max >= eps", "--loss", "w*ww((m + t)_+)", "-K", "2", "--json"]
    assert main([*words, "--for", "m in [1,2]", "--for", "w in [1,3]"]) == 0
    assert json.loads(capsys.readouterr().out)["parameters"] == {"m": ["1", "2"], "w": ["1", "3"]}
    words[3] = "ww((m + t)_+)"
    assert main([*words, "--for", "m in [1/2,2]"]) == 1
    answer = json.loads(capsys.readouterr().out)
    assert answer["counterexample"]["values"] == {"m": "1/2"}
    assert answer["holds_on"] == [{"m": ["1", "2"]}]


def test_claims_file_has_parameters(tmp_path):
    path = tmp_path / "claims.toml"
    entry = '[[entry]]\nname = "f"\nclaim = "calibrated"\nloss = "focal(g)"\nclasses = 3\n'
    entry += 'expect = "proved"\nsource = "a test"\n'
    path.write_text(entry + "parameters = { g = [0, 2.5] }")
    assert main(["regenerate", str(path)]) == 0
    assert rc.verify(tmp_path / "f.json").statement["parameters"] == {"g": ["0", "5/2"]}
    path.write_text(entry + "parameters = { g = [0, 3] }")
    assert main(["regenerate", str(path), "--check"]) == 1


def test_python_function_gets_the_parameter_by_name():
    def loss(s, y, weight):
        return weight * (rc.symbolic.logsumexp(s) - s[y])

    assert rc.prove("calibrated", loss, 3, parameters={"weight": (1, 2)})


@pytest.mark.parametrize(
    "typed", ["a in [0,1/2]", " a in[0, 0.5] ", "a ∈ [0,.5]", "a=0..0.5", {"a": "[0,1/2]"}]
)
def test_spellings_of_a_range(typed):
    assert read_parameters(typed) == read_parameters({"a": (0, Fraction(1, 2))})


def test_index_hides_a_parameter():
    read = read_loss("k*sum(exp(s[k]) for k) - s[y]", None, read_parameters({"k": [1, 2]}))
    assert show(read.formula) == "k*sum(exp(s[j]) for j) - s[y]"


@pytest.mark.parametrize(
    ("loss", "ranges", "reason"),
    [
        ("focal(gamma)", None, 'give its range: --for "gamma in'),
        ("focal(gamma)", "gamma", "given with its range"),
        ("focal(gamma)", "gamma in (0,5]", "closed and finite"),
        ("focal(gamma)", "gamma in [0,inf]", "closed and finite"),
        ("focal(gamma)", "gamma in [5,0]", "reversed"),
        ("focal(gamma)", "gamma in [2,2]", "one point"),
        ("focal(gamma)", {"gamma": [0, 1, 2]}, "two ends"),
        ("focal(gamma)", ["gamma in [0,1]", "gamma in [1,2]"], "two ranges"),
        ("focal(gamma)", "gamma in [-1,5]", "needs gamma >= 0, which fails at gamma = -1"),
        ("gce(r)", "r in [0,1]", "needs r > 0, which fails at r = 0"),
        ("label_smoothing(a)", "a in [0,2]", "fails at a = 2"),
        ("softmax/a", "a in [-1,2]", "1/a is undefined at a = 0"),
        ("softmax/(a^2 - 2)^2", "a in [1,2]", "near a = 1.414"),
        ("-log(q[y] + a)", "a in [-1/2,1]", "With a = -1/2: log"),
        ("softmax", "a in [0,1]", "neither the loss nor the bound uses it"),
        ("entmax(a)", "a in [3/2,2]", "needs a fraction"),
        *(
            ("softmax", {name: [0, 1]}, "cannot be called")
            for name in ("s", "K", "eps", "exp", "mae")
        ),
    ],
)
def test_bad_input_names_its_cause(loss, ranges, reason):
    with pytest.raises(rc.InputError, match=reason):
        rc.prove("calibrated", loss, 3, parameters=ranges)


@pytest.mark.parametrize(
    ("claim", "options", "reason"),
    [
        ("delta_max >= eps^2/a", {}, "1/a is undefined at a = 0"),
        ("condition7", {}, "on a range of a parameter"),
        ("calibrated", {"target": "abs(a - y)"}, "needs the 0-1 target"),
    ],
)
def test_other_bad_requests(claim, options, reason):
    with pytest.raises(rc.InputError, match=reason):
        rc.prove(claim, "focal(a)", 3, parameters={"a": [0, 1]}, **options)
