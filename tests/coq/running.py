"""Exports a certificate, and runs coqc on it."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

import rigorous_calib as rc

STORED = Path(rc.__file__).parents[1] / "certificates"
needs_coq = pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is not installed")
STANDARD = {
    "ClassicalDedekindReals.sig_not_dec",
    "ClassicalDedekindReals.sig_forall_dec",
    "FunctionalExtensionality.functional_extensionality_dep",
    "Classical_Prop.classic",
}
PRIMITIVE = ("Uint63.", "PrimInt63.", "Sint63.", "PrimFloat.", "FloatAxioms.")


def exported(source, folder):
    """`source` may be the name of a stored certificate."""
    file = folder / "exported.v"
    rc.export(STORED / f"{source}.json" if isinstance(source, str) else source, coq=file)
    return file.read_text("ascii")


def coqc(text, folder):
    file = folder / "checked.v"
    file.write_text(text, "ascii")
    command = ["coqc", "-noglob", file.name]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)


def require_accepted(text, folder):
    done = coqc(text, folder)
    assert done.returncode == 0 and not done.stderr, done.stderr


def require_standard_axioms(text, folder):
    done = coqc(f"{text}Print Assumptions certified.\n", folder)
    assert done.returncode == 0, done.stderr
    names = set(re.findall(r"^(\S+)", done.stdout, re.M)) - {"Axioms:"}
    assert {name for name in names if not name.startswith(PRIMITIVE)} <= STANDARD
    assert "ClassicalDedekindReals.sig_forall_dec" in names


def theorem(text):
    """Its statement, on one line."""
    return " ".join(text.split("Theorem certified :")[1].split("Proof.")[0].split())


def opening(text):
    """The lines that must be read."""
    return text.split("(* The definitions end here")[0].strip().splitlines()
