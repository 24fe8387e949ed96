"""No change to the algebra, or to the order of arguments, spoils a stored file."""

import json
import subprocess
import sys

import jsonschema
import pytest
from proofs import NAMES, RELEASED, ROOT, accepted, example, rejected, upgraded

import rigorous_calib as rc
from rigorous_calib._format.graphs import counts_in, views_in
from rigorous_calib._trusted.checker.conclusion import problem_of
from rigorous_calib._trusted.checker.steps import RULES

pytestmark = pytest.mark.slow

# Those in the subfolders pin the identities and the views.
STORED = NAMES + [
    f"{folder}/{file.stem}"
    for folder in ("rewrites", "views", "counts")
    for file in sorted((RELEASED / folder).glob("*.json"))
]
GRAPH_RULES = {"graph", "rewrite", "simplex", "curves"}
# These see a loss only through a listed graph. The others reason in the standard form.
ON_GRAPHS = GRAPH_RULES | {"admissible", "cover", "refine", "witness", "at", "binary"}

REVERSED = """
from rigorous_calib._trusted.formulas import graph
graph.in_order.__code__ = (lambda nodes: sorted(nodes, key=lambda x: x.key)[::-1]).__code__
assert graph.add(graph.variable(0), graph.variable(1)).args[0].number == 1
"""
NO_REWRITES = """
from rigorous_calib._trusted.rewrites.standard import Standard
Standard.choices = lambda *_: iter(())
"""
NO_REWRITES_IN_THE_SEARCH = """
from rigorous_calib._format.graphs import Recorder
Recorder.choices = lambda *_: iter(())
"""


def run(change, *words):
    """In a new process, since nodes and graphs are cached."""
    script = f"{change}\nfrom rigorous_calib._cli.main import main\nraise SystemExit(main())"
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def assert_all_verify(change, documents, folder):
    for name, document in documents.items():
        (folder / f"{name.replace('/', '-')}.json").write_text(json.dumps(document))
    assert run(change, "verify", str(folder)).count("VERIFIED") == len(documents) > 20


def test_format_2_verifies_with_the_order_reversed(tmp_path):
    assert_all_verify(REVERSED, {name: upgraded(name) for name in STORED}, tmp_path)


def test_format_1_verifies_with_the_order_reversed():
    files = [str(RELEASED / f"{name}.json") for name in STORED]
    assert run(REVERSED, "verify", *files).count("VERIFIED") == len(files)


def test_format_2_verifies_when_the_search_has_no_rewrites(tmp_path):
    assert_all_verify(NO_REWRITES_IN_THE_SEARCH, {name: upgraded(name) for name in NAMES}, tmp_path)


def test_proof_on_graphs_verifies_with_no_standard_form(tmp_path):
    rules = {name: {step["rule"] for step in upgraded(name)["proof"]} for name in STORED}
    documents = {name: upgraded(name) for name in STORED if rules[name] <= ON_GRAPHS}
    assert any(step.get("rewrites") for x in documents.values() for step in x["proof"])
    assert_all_verify(NO_REWRITES, documents, tmp_path)


@pytest.mark.parametrize("change", [REVERSED, NO_REWRITES_IN_THE_SEARCH], ids=["order", "rewrites"])
def test_file_from_another_algebra_verifies_here(change, tmp_path):
    file, question = tmp_path / "c.json", ["ww(squared_hinge)", "-K", "3", "--eps", "1/4"]
    run(change, "bound", *question, "--tol", "1e-2", "-o", str(file))
    ours = rc.delta_max("ww(squared_hinge)", 3, "1/4", tol="1e-2").certificate
    assert json.loads(file.read_bytes())["proof"][0] != ours.proof[0]
    assert rc.verify(file).statement["loss"] == ours.statement["loss"]


def reverse_arguments(step):
    """Returns the numbers of the nodes that have changed."""
    for name, parameters, args in step["nodes"]:
        args.reverse()
        if name == "linear":
            parameters[1:] = parameters[:0:-1]
    return {str(n) for n, (_, _, args) in enumerate(step["nodes"]) if len(args) > 1}


def reverse_slopes(value, changed):
    if type(value) is dict:
        for name in changed & value.get("slopes", {}).keys():
            value["slopes"][name].reverse()
        value = list(value.values())
    for part in value if type(value) is list else ():
        reverse_slopes(part, changed)


def view_of(step):
    return (
        f"{step['of']}, curves"
        if "of" in step
        else {"simplex": "simplex"}.get(step["rule"], "scores")
    )


@pytest.mark.parametrize("name", STORED)
def test_file_may_list_arguments_in_any_order(name):
    document, changed = upgraded(name), {}
    given = problem_of(document["statement"])
    for step in document["proof"]:
        if step["rule"] in GRAPH_RULES:
            changed[counts_in(step, given), view_of(step)] = reverse_arguments(step)
        elif views_in(step):
            reverse_slopes(step, changed[counts_in(step, given), views_in(step)[-1]])
    assert accepted(document).statement == document["statement"]


def test_slopes_follow_the_listed_order():
    document = example()
    reverse_arguments(document["proof"][0])
    rejected(document, "no finite bound")


@pytest.fixture(scope="module")
def schema():
    return json.loads((ROOT / "docs/certificate.schema.json").read_bytes())


def test_schema_describes_format_2(schema):
    validator = jsonschema.Draft202012Validator(schema)
    for document in [example(), *map(upgraded, NAMES)]:
        validator.validate(document)
    damaged = example()
    damaged["proof"][1]["least"] = [[[]]]  # as format 1 has it
    assert not any(map(validator.is_valid, [damaged, upgraded("cover", lower=0)]))


def test_schema_has_every_rule(schema):
    listed = {entry["$ref"].removeprefix("#/$defs/") for entry in schema["$defs"]["step"]["oneOf"]}
    assert listed == {f"rule.{name}" for name in RULES} and listed <= schema["$defs"].keys()
