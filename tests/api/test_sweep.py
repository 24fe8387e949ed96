"""A sweep certifies each of its points, and says nothing between them."""

import csv
import io
from fractions import Fraction
from importlib import import_module

import pytest

import rigorous_calib as rc
from rigorous_calib._cli.main import main


@pytest.fixture(scope="module")
def scaled():
    """delta_max(eps) = a eps."""
    return rc.sweep("a*llw(hinge)", {"a": [2, "1/2", 1]}, 2, eps="1/4", tol=0)


def test_each_point_is_its_own_certificate(scaled):
    (series,) = scaled.series
    assert list(series.results) == [Fraction(1, 2), 1, 2]
    for a, result in series.results.items():
        assert result.lower == result.upper == a / 4
        assert Fraction(rc.verify(result).statement["lower"]) == a / 4
    rows = csv.DictReader(io.StringIO(scaled.to_csv()))
    assert all(Fraction(x["lower"]) <= Fraction(x["a"]) / 4 <= Fraction(x["upper"]) for x in rows)


def test_no_stroke_joins_two_values(scaled):
    figure = scaled.plot()
    lines = figure.axes[0].lines
    assert all(len(set(line.get_xdata())) == 1 for line in lines)
    assert {tuple(line.get_xydata()[0]) for line in lines} == {(a, a / 4) for a in (0.5, 1, 2)}
    assert figure.legends[0].get_texts()[0].get_text().startswith(r"$a\,\Sigma")


def test_zero_is_not_drawn_as_a_positive_value_on_a_log_axis():
    figure = rc.sweep("cs(hinge)", "K=2..3", eps="1/4").plot(log="y")
    assert {line.get_xdata()[0] for line in figure.axes[0].lines} == {2}
    assert "left out" in figure.legends[0].get_texts()[0].get_text()


def test_a_keyword_is_not_taken_for_the_parameter():
    loss = "torch.MultiMarginLoss(margin=margin)"
    (series,) = rc.sweep(loss, "margin=1,3", 2, eps="1/2").series
    assert series.results[3].upper == 3 * series.results[1].upper > 0


def test_a_point_that_runs_out_of_time_costs_no_other(monkeypatch, tmp_path, capsys):
    def slow_at_two(loss, classes, *rest, **options):
        if classes == "2":
            raise TimeoutError
        return rc.delta_max(loss, classes, *rest, **options)

    monkeypatch.setattr(import_module("rigorous_calib._api.sweep"), "delta_max", slow_at_two)
    words = ["sweep", "llw(hinge)", "--over", "K=2,3", "--eps", "1/4"]
    assert main([*words, "-o", str(tmp_path / "c.json"), "--plot", str(tmp_path / "f.svg")]) == 3
    assert "K = 2: nothing was certified" in capsys.readouterr().out
    assert sorted(x.name for x in tmp_path.iterdir()) == ["c-2.json", "f.svg"]
    assert rc.verify(tmp_path / "c-2.json").statement["classes"] == 3


def test_best_constant_against_k():
    (series,) = rc.sweep("llw(hinge)", {"K": [2, 3]}, shape="eps").series
    assert all(0.9 <= x.lower <= 1 <= x.upper for x in series.results.values())


@pytest.mark.parametrize(
    "words, cause",
    [
        ("softmax --over K=2,3", "either eps"),
        ("softmax --over K=2,3 -K 3 --eps 1/4", "no other number"),
        ("softmax --over K=1,3 --eps 1/4", "at least 2"),
        ("softmax --over K=2..9999 --eps 1/4", "1 to 200"),
        ("softmax --over gamma=1,2 -K 3 --eps 1/4", "no loss mentions"),
        ("focal(a) --over a=1,2 --eps 1/4", "number of classes"),
        ("focal(a) --over a=[0,5] -K 3 --eps 1/4", "single values"),
        ("focal(s) --over s=1,2 -K 3 --eps 1/4", "cannot be called"),
        ("focal(a) --over a=0,1 -K 3 --eps 1/4 --log x", "log axis"),
        ("softmax --over K=2 --eps 1/4 --title T", "--plot"),
    ],
)
def test_bad_input(words, cause, capsys):
    assert main(["sweep", *words.split()]) == 2
    assert cause in capsys.readouterr().err


def test_output_numbers_the_certificates(tmp_path):
    swept = rc.sweep("llw(hinge)", "K=2,3", eps="1/4", output=tmp_path / "c.json")
    written = [(tmp_path / f"c-{n}.json").read_bytes() for n in (1, 2)]
    assert written == list(map(bytes, swept.certificates))
    with pytest.raises(rc.InputError, match="cannot write"):
        rc.sweep("llw(hinge)", "K=2,3", eps="1/4", output=tmp_path / "missing/c.json")
