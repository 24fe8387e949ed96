"""Dependencies point one way, and the checker stands alone."""

import ast
import json
import runpy
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest
from proofs import upgraded

import rigorous_calib as rc

ROOT = Path(rc.__file__).parent
GENERATE = runpy.run_path(str(ROOT.parent / "docs/generate.py"))
MAY_IMPORT = {
    "_trusted/intervals": ["_trusted.intervals", "_trusted.errors", "_trusted.limits"],
    "_trusted": ["_trusted"],
    "_format": ["_trusted", "_format"],
    "_language": ["_trusted", "_language"],
    "_search": ["_trusted", "_format", "_search"],
    "_coq": ["_trusted", "_format", "_coq"],
    "_explain": ["_trusted", "_format", "_explain"],
    "_api": ["_trusted", "_format", "_language", "_search", "_coq", "_explain", "_api"],
}


def imports_of(file):
    package = ".".join(file.relative_to(ROOT.parent).parts[:-1])
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def module_of(file):
    return ".".join(file.relative_to(ROOT.parent).with_suffix("").parts)


def imports(folder):
    return [name for file in (ROOT / folder).rglob("*.py") for name in imports_of(file)]


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_dependencies_point_one_way(folder):
    allowed = tuple(f"rigorous_calib.{layer}" for layer in MAY_IMPORT[folder])
    own = {name for name in imports(folder) if name.startswith("rigorous_calib")}
    assert own and not {name for name in own if not name.startswith(allowed)}


def test_results_and_figures_import_in_no_circle():
    """Imports inside functions and for types count too."""
    graph = {}
    files = {module_of(file): file for file in (ROOT / "_api").rglob("*.py")}
    for module, file in files.items():
        names = [x if x in files else x.rpartition(".")[0] for x in imports_of(file)]
        graph[module.split(".")[-1]] = {x.split(".")[-1] for x in names if x in files}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("band") < order.index("bands") < order.index("curve")


def test_trusted_code_needs_only_the_two_arithmetics():
    libraries = {name.split(".")[0] for name in imports("_trusted")} - sys.stdlib_module_names
    for_mypy = {"typing_extensions"}  # under TYPE_CHECKING, and so never loaded
    assert libraries - for_mypy == {"rigorous_calib", "gmpy2", "flint"}


def test_trusted_code_has_no_assert_and_no_float_literal():
    for file in (ROOT / "_trusted").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            is_float = isinstance(node, ast.Constant) and isinstance(node.value, float)
            assert not (is_float or isinstance(node, ast.Assert)), f"{file}, line {node.lineno}"


def modules_after(*words):
    script = (
        "import atexit, sys; from rigorous_calib._cli.main import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); sys.exit(main())"
    )
    command = [sys.executable, "-c", script, *words]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())


def test_verify_loads_no_search(tmp_path):
    rc.delta_max("llw(exp)", 3, "1/4", tol="1e-3", output=tmp_path / "llw.json")
    loaded = modules_after("verify", str(tmp_path))
    assert "gmpy2" in loaded
    assert not loaded & {"numpy", "lark", "rigorous_calib._search", "rigorous_calib._language"}
    assert "rigorous_calib._coq" not in loaded


def tiers_in(modules):
    """Those other than the core."""
    prefix = "rigorous_calib._trusted."
    return {x.split(".")[2] for x in modules if x.startswith(prefix)} & set(GENERATE["TIERS"])


def test_core_imports_no_other_tier():
    for file in (ROOT / "_trusted").rglob("*.py"):
        if file.relative_to(ROOT / "_trusted").parts[0] not in GENERATE["TIERS"]:
            assert not tiers_in(imports_of(file)), file


def test_cover_and_witness_load_just_the_core_the_expansion_and_the_words():
    loaded = modules_after("verify", str(ROOT.parent / "docs/example.json"))
    assert tiers_in(loaded) == {"expansion", "words"}


def test_core_stays_small():
    assert GENERATE["tier_lines"]()["core"] <= 2000


@pytest.mark.parametrize("name", ["cover", "binary", "pivot", "closed-form"])
def test_verify_names_each_tier_that_it_loads(name, tmp_path):
    file = tmp_path / "file.json"
    file.write_text(json.dumps(upgraded(name)))
    assert {"core", *tiers_in(modules_after("verify", str(file)))} == set(rc.verify(file).tiers)


def test_table_of_tiers_is_current():
    stored = (ROOT / "_format/tiers.json").read_text("utf-8")
    assert stored == GENERATE["tiers_file"](), "run python docs/generate.py"


def test_help_loads_no_library():
    assert not modules_after("--help") & {"numpy", "lark", "gmpy2", "flint", "tqdm"}


def test_every_public_name_exists():
    assert all(getattr(rc, name) for name in rc.__all__)
    assert not hasattr(rc, "enclose")
