"""The quick, seeded part of benchmarks/fuzz.py."""

import random
from collections import Counter

import pytest

from rigorous_calib._trusted.checker import enclosure

from . import files, options
from .false_statements import FALSIFIERS, false_statements

MOST_BYTES = 2000


def test_no_changed_proof_passes_a_false_statement_or_crashes():
    counts = Counter()
    for seed in range(120):
        files.fuzz(seed, MOST_BYTES, counts)
    assert counts["rejected by verify"] > 50
    assert counts["odd proofs of true statements that pass, and are explained and exported"] > 2


def test_options_are_read_as_meant_or_refused():
    counts = Counter()
    for seed in range(200):
        options.fuzz(seed, counts)
    assert all(counts[f"{name}, read"] > 5 for name in ("targets", "decoders", "ranges"))


def test_a_long_file_may_have_a_parameter_called_cells():
    text = (files.ROOT / "tests/explain/certificates/family.json").read_text("utf-8")
    checked = files.in_pieces(text.replace('"gamma"', '"cells"').encode())
    assert checked.statement["parameters"] == {"cells": ["0", "5"]}


def test_every_falsifier_applies_to_a_stored_statement():
    stated = (document["statement"] for document in files.stored(MOST_BYTES))
    used = {name for x in stated for name, _ in false_statements(x, random.Random(0))}
    assert used == {falsifier.__name__ for falsifier in FALSIFIERS}


def test_a_planted_fault_is_found(monkeypatch):
    monkeypatch.setattr(enclosure, "require", lambda *_: None)
    with pytest.raises(files.Failure, match="FALSE STATEMENT PASSED"):
        for seed in range(300):
            files.fuzz(seed, MOST_BYTES, Counter())
