"""A request that stops short of its width is no wider than any looser one."""

from dataclasses import replace
from fractions import Fraction

import pytest

import rigorous_calib as rc
from rigorous_calib._search import methods
from rigorous_calib._search.cover.method import COVER


@pytest.mark.parametrize("least", ["1e-2", "1e-4"])
def test_a_search_that_fails_at_tight_widths_falls_back(least, monkeypatch):
    def brittle(draft, width, budget):
        if width.tol >= Fraction(least):
            return COVER.enclosure(draft, width, budget)
        COVER.enclosure(draft, replace(width, tol=width.tol + 1), budget)
        return "too tight"

    monkeypatch.setattr(methods, "METHODS", (replace(COVER, enclosure=brittle),))
    tight = rc.delta_max("llw(exp)", 3, "1/4", "1e-6")
    assert tight.stopped == "stalled"
    assert rc.verify(tight)
    for digits in range(6):
        loose = rc.delta_max("llw(exp)", 3, "1/4", Fraction(1, 10**digits))
        assert loose.lower <= tight.lower <= tight.upper <= loose.upper
    assert tight.upper - tight.lower <= Fraction(least)


def test_a_width_beyond_floats_loses_nothing():
    tight, loose = (rc.delta_max("llw(exp)", 2, "1/4", tol) for tol in ("1e-30", "1e-12"))
    assert loose.lower <= tight.lower <= tight.upper <= loose.upper
