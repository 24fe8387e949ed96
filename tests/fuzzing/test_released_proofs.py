"""No change to a proof makes a false statement pass, and no file does worse than be rejected.

FUZZ_ROUNDS in the environment makes the run longer.
"""

import copy
import json
import os
import random
import re
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from proofs import NAMES, RELEASED, bound, check, rejected, released, upgraded

from rigorous_calib._trusted.errors import Rejected

from .files import places

pytestmark = pytest.mark.slow

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "25"))
OTHER_STEPS = {
    stored: [step for name in NAMES for step in stored(name)["proof"]]
    for stored in (released, upgraded)
}
FALSE_CLAIMS = {
    "claim": {"bound": bound("delta_binary + 1")},
    "refuted": {"bound": bound("delta_binary/2")},
    "subgradient": {"failure": {"eps": "51/100", "classes": 3}},
    "ray": {"classes": 2, "failure": {"eps": "1/3", "classes": 2}},
    "calibrated": {"classes": 2},
    "closed-form": {"bound": bound("(1/2 + 1e-30) eps^2")},
    "margin": {"bound": bound("delta_binary + 1e-30")},
    "power": {"bound": bound("(1 + 1e-30) delta_binary")},
    "harmonic": {"verdicts": {"condition7": "refuted"}},
    "conjecture": {"verdicts": {"condition7": "proved"}},
    "pairs": {"verdicts": {"condition8": "proved"}},
    "unbounded": {"verdicts": {"assumption2": "proved"}},
    "curve": {"lower": [["0", "0"], ["1", "1001/1000"]]},
    "risk": {"upper": "1/100"},
}


def false_statements():
    yield from FALSE_CLAIMS.items()
    for name in NAMES:
        stated, hair = released(name)["statement"], Fraction(1, 10**12)
        if stated["kind"] in ("delta_max", "delta_binary"):
            yield name, {"lower": str(Fraction(stated["upper"]) + hair), "upper": None}
            yield name, {"lower": None, "upper": str(Fraction(stated["lower"]) - hair)}


def mutate(proof, others, draw):
    spots = (
        list(places(draw.choice([proof, draw.choice(proof)]))) if isinstance(proof[0], dict) else []
    )
    if not spots or draw.random() < 0.1:
        proof.insert(draw.randint(0, len(proof)), copy.deepcopy(draw.choice(others)))
        return
    (parent, key), (other, other_key) = draw.choice(spots), draw.choice(spots)
    move = draw.randrange(5)
    if move == 0:
        del parent[key]
    elif move == 1:
        parent[key] = copy.deepcopy(other[other_key])
    elif move == 2:
        parent[key] = draw.choice([None, True, 0, 1, 2, -1, [], {}, "", "all", "9" * 900])
    elif move == 3 and isinstance(parent[key], str) and re.fullmatch(r"-?[\d/]+", parent[key]):
        parent[key] = str(Fraction(parent[key]) * draw.choice([-1, 2, Fraction(999, 1000)]))
    else:
        parent[key] = str(Fraction(draw.randint(-8, 8), draw.choice([1, 4, 10**9])))


@pytest.mark.parametrize(("name", "false"), list(false_statements()))
@pytest.mark.parametrize("stored", [released, upgraded])
def test_no_change_to_the_proof_makes_a_false_statement_pass(stored, name, false):
    draw = random.Random(f"{name} {false}")
    rejected(stored(name, **false))
    for _ in range(ROUNDS):
        document = stored(name, **false)
        for _ in range(draw.randint(1, 3)):
            if document["proof"] and all(isinstance(x, dict) for x in document["proof"]):
                mutate(document["proof"], OTHER_STEPS[stored], draw)
        rejected(document)


def is_true_of_jumps(stated):
    """For the count of classes that reach the true one's score, delta_max(eps) is eps."""
    original = released("jumps")["statement"]
    assert all(stated[key] == original[key] for key in ("kind", "loss", "scores"))
    return Fraction(stated["lower"]) <= Fraction(stated["eps"]) <= Fraction(stated["upper"])


def test_damaged_bytes_never_state_anything_false():
    """Each digit after the loss is dropped, changed or negated, so most files stay valid JSON."""
    data = (RELEASED / "jumps.json").read_bytes()
    passed = set()
    for digit in re.compile(rb"\d").finditer(data, data.index(b'"classes"')):
        for noise in (b"", b"2", b"5", b"-" + digit[0]):
            damaged = data[: digit.start()] + noise + data[digit.end() :]
            try:
                stated = check(damaged).statement
            except Rejected:
                continue
            assert stated == json.loads(damaged)["statement"] and is_true_of_jumps(stated)
            passed.add((stated["lower"], stated["upper"]))
    assert len(passed) > 3  # weaker statements do pass, so the truth was tested


@given(st.integers(0, 800), st.integers(0, 20), st.binary(max_size=6))
def test_random_bytes_are_rejected_or_read_as_they_stand(start, length, noise):
    data = (RELEASED / "jumps.json").read_bytes()
    damaged = data[:start] + noise + data[start + length :]
    with suppress(Rejected):
        assert check(damaged).statement == json.loads(damaged)["statement"]


def nested(operation, depth, *rest):
    formula = ["s", "y"]
    for _ in range(depth):
        formula = [operation, formula, *rest]
    return formula


def sums(depth):
    formula = ["s", "a"]
    for index in "abcdefghijklm"[:depth]:
        formula = ["sum", index, None, formula]
    return formula


def many_cuts():
    """Cells with thousands of vertices, from a short file."""
    unit = [[str(int(i == k)) for i in range(12)] for k in range(12)]
    cuts = [{"cut": unit[k % 11 + 1], "at": f"1/{20 + k}"} for k in range(399)]
    cover = {"rule": "cover", "view": "scores", "floor": [["1/100", "0"]]}
    proof = [
        {"rule": "termwise"},
        cover | {"roots": [{"cells": cuts + [{}] * 400, "vertices": []}]},
    ]
    return released("jumps", classes=12, eps="1/100") | {"proof": proof}


def hostile_files():
    yield b"[" * 10**6
    yield b'{"format": ' + b"9" * 10**6 + b"}"
    yield many_cuts()
    for changes in (
        {"classes": 10**9},
        {"classes": 10**30},
        {"eps": "1/" + "9" * 10**5},
        {"loss": nested("exp", 39)},
        {"loss": nested("exp", 90)},
        {"loss": nested("^", 30, "1000")},
        {"loss": ["^", "9" * 999, "1000"]},
        {"loss": ["^", ["+", "9" * 999, ["s", "y"]], "999/1000"]},
        {"loss": ["+", *[["s", "y"]] * 2000]},
        {"loss": sums(13)},
    ):
        for stored in (released, upgraded):
            yield from (stored(name, **changes) for name in ("cover", "every-k"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
def test_hostile_files_are_rejected_under_a_cap_on_memory_and_time(tmp_path):
    files = list(hostile_files())
    for n, file in enumerate(files):
        data = file if isinstance(file, bytes) else json.dumps(file).encode()
        (tmp_path / f"{n}.json").write_bytes(data)
    capped = 'ulimit -v 1000000 -t 60; exec "$0" -m rigorous_calib verify "$1"'
    run = subprocess.run(
        ["bash", "-c", capped, sys.executable, tmp_path], capture_output=True, text=True
    )
    assert (run.returncode, run.stderr.count("REJECTED")) == (1, len(files))
    assert "MemoryError" not in run.stderr
