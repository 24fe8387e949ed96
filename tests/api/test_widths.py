"""A request that stops short of its width is no wider than any looser one."""

from dataclasses import replace
from fractions import Fraction

import rigorous_calib as rc
from rigorous_calib._search import methods
from rigorous_calib._search.cover.method import COVER


def test_a_search_that_fails_at_tight_widths_falls_back(monkeypatch):
    def brittle(draft, width, budget):
        if width.tol >= Fraction("1e-2"):
            return COVER.enclosure(draft, width, budget)
        COVER.enclosure(draft, replace(width, tol=width.tol + 1), budget)
        return "too tight"

    monkeypatch.setattr(methods, "METHODS", (replace(COVER, enclosure=brittle),))
    tight = rc.delta_max("llw(exp)", 3, "1/4", "1e-4")
    assert tight.stopped == "stalled"
    assert rc.verify(tight)
    for digits in range(4):
        loose = rc.delta_max("llw(exp)", 3, "1/4", Fraction(1, 10**digits))
        assert loose.lower <= tight.lower <= tight.upper <= loose.upper
    assert tight.upper - tight.lower <= Fraction("1e-2")
