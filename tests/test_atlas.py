"""The atlas says no more than its certificates do."""

import runpy
from dataclasses import replace

import pytest
from proofs import ROOT

ATLAS = runpy.run_path(str(ROOT / "docs/atlas.py"))


@pytest.mark.parametrize(
    ("lower", "upper", "words"),
    [
        ("1/3", "1/3", "1/3"),
        ("2/3", "7/9", "0.6666 to 0.7778"),
        ("1/2", "500001/1000000", "0.5 to 0.5001"),
        ("10", None, "at least 10"),
    ],
)
def test_ends_are_rounded_outward(lower, upper, words):
    assert ATLAS["ends_in_words"](lower, upper) == words


@pytest.mark.parametrize(
    "stated",
    [
        {"kind": "rate", "lower": "0"},
        {"kind": "claim", "claim": "calibrated", "verdict": "undecided"},
        {"kind": "claim", "claim": "bound", "verdict": "refuted"},
    ],
)
def test_an_open_question_gets_no_verdict(stated):
    assert ATLAS["is_calibrated"](stated) is None


def test_a_file_about_another_loss_is_refused():
    first, second = (x.entry for x in ATLAS["results"]()[:2])
    with pytest.raises(ValueError, match="another statement"):
        ATLAS["_result"](replace(first, name=second.name))


def test_each_certificate_is_on_the_atlas_and_not_among_the_papers():
    atlas, paper = ((ROOT / "docs" / x).read_text("utf-8") for x in ("atlas.md", "paper.md"))
    for entry, _ in ATLAS["results"]():
        assert f"/{entry.name}.json" in atlas and f"/{entry.name}.json" not in paper


def test_the_figure_is_current():
    assert ATLAS["is_drawn"](), "run python docs/generate.py"
