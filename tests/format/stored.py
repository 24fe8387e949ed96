"""What the tests of each released format ask of its stored files."""

import json
import shutil
import tomllib
from fractions import Fraction

from rigorous_calib._api.claims_file import read_claims
from rigorous_calib._cli.main import main


def load(file):
    return json.loads(file.read_bytes())


def tables_of(claims):
    return tomllib.loads(claims.read_text("utf-8"))["entry"]


def assert_opens_whole(claims, certificates, count, keys):
    """Each entry keeps its words, and still means what its stored certificate states."""
    entries = read_claims(claims)
    assert len(entries) == count
    for entry, table in zip(entries, tables_of(claims), strict=True):
        words = table["name"], table["source"], table.get("note", "")
        assert (entry.name, entry.source, entry.note) == words
        stated = load(certificates / f"{entry.name}.json")["statement"]
        assert keys <= entry.subject.keys()
        assert entry.subject == {key: stated.get(key) for key in entry.subject}, entry.name
        if entry.kind in ("prove", "conditions"):
            assert entry.expect == table["expect"]
        else:
            ends = table["expect"] if type(table["expect"]) is list else [table["expect"]] * 2
            assert list(entry.expect) == [Fraction(str(end)) for end in ends]


def assert_check_passes_and_changes_no_file(stored, scratch):
    def contents():
        return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}

    folder = shutil.copytree(stored, scratch / "claims")
    before = contents()
    assert main(["regenerate", str(folder / "claims.toml"), "--check"]) == 0
    assert contents() == before
