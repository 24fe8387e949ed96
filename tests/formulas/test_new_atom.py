"""Adding an atom means one trusted file and one file of floats."""

import json
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

import rigorous_calib as rc

# e^-t, which falls. No atom of the package does so everywhere.
TRUSTED = """
from ...intervals.elementary import exp, log
from ...intervals.ends import INF, NEG_INF, ZERO
from ..graph import scale
from ..unary import Unary

class Decay(Unary):
    name = "decay"
    is_typed = is_smooth = is_positive = True

    def at(self, t):
        return exp(-t)

    def critical(self, r):
        return [(-log(-r), log(-r) * r - r)] if r < 0 else []

    def asymptote(self, end):
        return ZERO if end is INF else NEG_INF

    def direction(self, u):
        return -1

    def curvature(self, u):
        return 1

    def partials(self, node):
        return [scale(-1, node)]
"""
FLOATS = """
import numpy as np
from ..floats import Floats

class FLOATS(Floats):
    def jet(self, u):
        value = np.exp(-u)
        return value, -value, value
"""


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """Runs the command line of a copy of the package that has the atom."""
    folder = tmp_path_factory.mktemp("extended")
    package = shutil.copytree(Path(rc.__file__).parent, folder / "rigorous_calib")
    (package / "_trusted/formulas/atoms/decay.py").write_text(TRUSTED)
    (package / "_search/formulas/atoms/decay.py").write_text(FLOATS)

    def run(*words):
        command = [sys.executable, "-m", "rigorous_calib", *words]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize(
    ("loss", "same", "classes"),
    [
        ("ww(decay(min(-t, 1)))", "ww(exp(max(t, -1)))", 3),  # a cover, through a falling atom
        ("llw(decay(-t))", "llw(exp)", 30),  # the rules for separable losses
        ("cs(decay(-t))", "cs(exp)", 30),  # convexity, so that equal classes share a score
    ],
)
def test_bounds_agree_with_those_of_the_same_loss_without_it(extended, loss, same, classes):
    words = "bound", loss, "-K", str(classes), "--eps", "1/4", "--tol", "1e-3"
    found = json.loads(extended(*words, "--json", "-o", "proof.json"))
    lower, upper = Fraction(found["lower"]), Fraction(found["upper"])
    known = rc.delta_max(same, classes, "1/4", "1e-3")
    assert upper - lower <= Fraction("1e-3")
    assert lower <= known.upper and known.lower <= upper
    assert "decay(" in extended("verify", "proof.json")
