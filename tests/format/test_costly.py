"""The costliest honest proofs that we know leave room in the allowance of work."""

import pytest
from fuzzing.shares import share_used
from proofs import RELEASED

import rigorous_calib as rc
from rigorous_calib._search.theorems import constants
from rigorous_calib._search.theorems.gain.landscape import Landscape

FILES = sorted(RELEASED.glob("costly/*.json"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_file_of_version_1_uses_under_half(file):
    assert share_used(file.read_bytes()) < 1 / 2


@pytest.mark.slow
def test_search_can_afford_a_floor_of_slow_curves():
    waves = "+".join(f"sigmoid({n + 2}*t + ({(-1) ** n * n}))" for n in range(1, 9))
    assert rc.delta_max(f"ova({waves} + softplus(t))", 10, "1/4").shortfall is None


def test_slow_survey_of_the_gain_leaves_time_for_the_floor(monkeypatch):
    def endless(land):
        while True:
            land._sampled_ties()

    monkeypatch.setattr(Landscape, "_tables", endless)
    monkeypatch.setattr(constants, "_SURVEY_SECONDS", 0.1)
    loss = "ova(sigmoid(t) + softplus(t))"
    assert rc.prove("delta_max >= eps^2/100", loss, 10, "1/4..1/2", timeout=30)
