"""Exports each stored certificate to Coq, and keeps the outcomes in exports.json.

Usage: exports.py [PATTERN for the names]. The whole takes a few minutes, and does not need Coq.
docs/generate.py counts the outcomes for the manual.
"""

import json
import re
import sys
import tempfile
from pathlib import Path

import rigorous_calib as rc

STORED = Path(__file__).parents[1] / "certificates"
OUTCOMES = Path(__file__).with_name("exports.json")


def outcome(certificate: Path) -> int | str:
    """The kilobytes of the Coq file, or else why there is none."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "exported.v"
        try:
            rc.export(certificate, coq=file)
        except rc.Unexportable as reason:
            return str(reason)
        return file.stat().st_size // 1000


def main(pattern: str = "") -> None:
    earlier = json.loads(OUTCOMES.read_bytes()) if pattern else {}
    found = {}
    for certificate in sorted(STORED.glob("*.json")):
        name = certificate.stem
        if name in earlier and not re.search(pattern, name):
            found[name] = earlier[name]
        else:
            found[name] = outcome(certificate)
            print(f"{name}: {found[name]}", flush=True)
    OUTCOMES.write_text(json.dumps(found, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
