"""A band that is wide or open looks so, and a lower curve never falls."""

import csv
import io
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import matplotlib
import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D
from matplotlib.mathtext import MathTextParser

import rigorous_calib as rc
from rigorous_calib._api.band import running_maximum
from rigorous_calib._api.curve import Curve, Curves
from rigorous_calib._api.figures import captions
from rigorous_calib._language import catalogue, read_loss
from rigorous_calib._trusted.checker.knots import interpolate

LINE = [["0", "0"], ["1", "1"]]
HALF = [["0", "0"], ["1", "1/2"]]
ZIGZAG = [["0", "0"], ["1/4", "1/4"], ["1/2", "0"], ["3/4", "1/2"], ["1", "0"]]


@pytest.fixture(scope="module")
def linear():
    """delta_max(eps) = eps."""
    return rc.curve("llw(hinge)", 2)


def weaker(curves, shortfall=None, **sides):
    """The result of a search that was stopped at these true bounds."""
    certificate = curves.certificate
    statement = {k: v for k, v in certificate.statement.items() if k != "upper"} | sides
    checked = replace(certificate.checked, statement=statement)
    return Curves((Curve("hinge", replace(certificate, checked=checked), shortfall),), None)


def key(figure):
    legend = figure.axes[0].get_legend()
    return legend.get_texts()[0].get_text(), legend.legend_handles[0]


def is_shaded(figure, eps, value):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    x, y = map(round, figure.axes[0].transData.transform((eps, value)))
    return bool((np.asarray(canvas.buffer_rgba())[::-1][y, x] < 252).any())


def test_narrow_band_is_a_line(linear):
    figure = linear.plot()
    label, handle = key(figure)
    assert label.startswith(r"llw(hinge): $\Sigma_{k \neq y}") and isinstance(handle, Line2D)
    assert not is_shaded(figure, 0.8, 0.6) and not is_shaded(figure, 0.7, 0.9)


@pytest.mark.parametrize("shortfall", ["time ran out", None])
def test_wide_band_is_shaded_even_if_its_width_was_asked_for(linear, shortfall):
    figure = weaker(linear, shortfall, lower=HALF, upper=LINE).plot(labels=["hinge"])
    label, handle = key(figure)
    assert label == "hinge: band up to 0.5 wide" and not isinstance(handle, Line2D)
    assert is_shaded(figure, 0.8, 0.6) and not is_shaded(figure, 0.7, 0.9)


@pytest.mark.parametrize("lower", [HALF, [["0", "0"], ["1", "0"]]])
def test_open_band_is_hatched_to_the_top(linear, lower):
    figure = weaker(linear, "time ran out", lower=lower).plot(labels=["hinge"])
    label, handle = key(figure)
    assert label == "hinge: no upper bound" and handle.get_hatch()
    assert is_shaded(figure, 0.9, 0.98 * figure.axes[0].get_ylim()[1])


def test_band_is_open_from_where_its_upper_bound_ends(linear):
    figure = weaker(linear, lower=LINE, upper=[["0", "0"], ["1/2", "1/2"]]).plot()
    assert "no upper bound for" in key(figure)[0] and "> 0.5" in key(figure)[0]
    assert is_shaded(figure, 0.6, 0.9) and not is_shaded(figure, 0.4, 0.7)
    assert not is_shaded(figure, 0.8, 0.6)


def test_stopped_search_is_not_drawn_as_an_answer():
    curves = rc.curve("softmax", 3, timeout=0)
    assert curves.shortfall and key(curves.plot())[0].startswith("softmax: ")


def test_lower_curve_never_falls_anywhere(linear):
    curves = weaker(linear, lower=ZIGZAG, upper=LINE)
    views = [
        [curves[0].lower(Fraction(n, 40)) for n in range(41)],
        [Fraction(y) for _, y in curves.to_json()["curves"][0]["lower"]],
        [Fraction(row["lower"]) for row in csv.DictReader(io.StringIO(curves.to_csv()))],
        [Fraction(part.split(",")[0]) for part in curves.to_latex().split("$[")[1:]],
        [Fraction(part.split(",")[0]) for part in repr(curves).split("  [")[1:]],
        list(next(x for x in curves.plot().axes[0].lines if "hinge" in x.get_label()).get_ydata()),
    ]
    for values in views:
        assert values == sorted(values) and values[-1] == Fraction(1, 2)


@given(st.lists(st.integers(0, 9), min_size=2, max_size=8))
def test_running_maximum_claims_only_what_an_earlier_eps_shows(heights):
    knots = tuple((mpq(n), mpq(y)) for n, y in enumerate(heights))
    raised = running_maximum(knots)
    assert all(a < b for (a, _), (b, _) in pairwise(raised))
    for eps in (mpq(n, 7) for n in range(7 * len(heights) - 6)):
        earlier = [interpolate(knots, eps), *(y for e, y in knots if e <= eps)]
        assert interpolate(raised, eps) == max(earlier)


def test_numbers_beyond_floats_are_not_drawn(linear):
    with pytest.raises(rc.InputError, match="1e300"):
        weaker(linear, lower=LINE, upper=[["0", "1"], ["1", str(10**400)]]).plot()


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_usetex_changes_nothing(linear, tmp_path, kind):
    linear.plot(tmp_path / f"plain.{kind}")
    with matplotlib.rc_context({"text.usetex": True}):
        figure = linear.plot(tmp_path / f"tex.{kind}")
        figure.savefig(tmp_path / f"own.{kind}", bbox_inches="tight")
        assert figure._repr_png_() and matplotlib.rcParams["text.usetex"]
    assert (tmp_path / f"tex.{kind}").read_bytes() == (tmp_path / f"plain.{kind}").read_bytes()


def test_labels_are_the_users(linear):
    axes = linear.plot(labels=[r"$\ell_1$"], xlabel="gap", ylabel="", title="5$ a piece").axes[0]
    assert key(axes.figure)[0] == r"$\ell_1$"
    assert (axes.get_xlabel(), axes.get_ylabel(), axes.get_title()) == ("gap", "", "5$ a piece")


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"labels": ["a", "b"]}, "one label for each"),
        ({"labels": [r"$\input{x}$"]}, "cannot typeset"),
        ({"title": 3}, "is text"),
        ({"log": "z"}, "x, y or xy"),
    ],
)
def test_bad_looks_are_refused(linear, options, cause):
    with pytest.raises(rc.InputError, match=cause):
        linear.plot(**options)


def test_log_axes_draw_the_certified_lines_and_not_their_chords(linear):
    """A straight stroke from (1/100, 1/100) to (1, 1/2) on these axes would be no bound."""
    curves = weaker(linear, lower=HALF, upper=[["0", "1/2"], ["1", "1"]])
    axes = curves.plot(log="xy").axes[0]
    assert axes.get_xscale() == axes.get_yscale() == "log"
    x, y = (np.array(side[1:]) for side in axes.lines[0].get_data())
    places = np.geomspace(0.01, 1, 300)
    drawn = np.exp(np.interp(np.log(places), np.log(x), np.log(y)))
    assert np.allclose(drawn, (1 + places) / 2, rtol=2e-3)


def test_every_loss_of_the_catalogue_has_a_legend_that_matplotlib_sets():
    names = [entry.name for entry in catalogue() if entry.kind in ("loss", "preset")]
    texts = set()
    for name in [*names, "entmax(3/2)", "llw(zero_one)", "abs(s[y])*entry(y,1,2,3)/sqrt(K)"]:
        with suppress(rc.InputError):  # some need an argument
            texts.add(captions.typeset(read_loss(name).formula))
    assert len(texts) > 15
    for text in filter(None, texts):
        assert MathTextParser("path").parse(text).width > 0
