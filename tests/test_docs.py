"""The examples of the manual and the notebooks run, and its generated parts are current."""

import doctest
import re
import runpy
import shlex
import shutil

import nbformat
import pytest
from nbclient import NotebookClient
from proofs import ROOT

from rigorous_calib._cli.main import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    for language, text in blocks(page):
        if language == "console":
            # A shown output may stop early, and ... stands for any text.
            for command, shown in re.findall(
                r"^\$ rigorous-calib (.*)\n((?:[^$].*\n)*)", text, re.M
            ):
                assert main(shlex.split(command)) in (0, 1, 3)
                printed = capsys.readouterr().out
                assert doctest.OutputChecker().check_output(
                    f"{shown[:-1]}...", printed, doctest.ELLIPSIS
                )
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
            assert doctest.DocTestRunner().run(test).failed == 0
        elif language == "toml":
            (tmp_path / "claims.toml").write_text(text, "utf-8")
            assert main(["regenerate", "claims.toml"]) == 0
        else:
            (tmp_path / "example.py").write_text(text, "utf-8")
            assert language == "python" and runpy.run_path("example.py")


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in titles]


def test_generated_parts_are_current():
    script = runpy.run_path(str(ROOT / "docs/generate.py"))
    for name in script["GENERATED"]:
        current = script["rewritten"](name) == (ROOT / "docs" / name).read_text("utf-8")
        assert current, f"run python docs/generate.py to rewrite {name}"


@pytest.mark.slow
@pytest.mark.parametrize("file", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda x: x.stem)
def test_notebook(file, tmp_path):
    def outputs(notebook):
        return [x.get("data", {}) for cell in notebook.cells for x in cell.get("outputs", [])]

    def verdicts(notebook):
        texts = (x.get("text/plain", "") for x in outputs(notebook))
        return [x.split(":")[0] for x in texts if x.startswith(("Proved", "Refuted", "Undecided"))]

    stored = nbformat.read(file, 4)
    fresh = NotebookClient(
        nbformat.read(file, 4), resources={"metadata": {"path": tmp_path}}
    ).execute()
    assert verdicts(fresh) == verdicts(stored)
    assert all(any("image/png" in x for x in outputs(notebook)) for notebook in (stored, fresh))
