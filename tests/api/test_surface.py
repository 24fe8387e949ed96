"""The names that released programs rely on. A release may add to these tables, and never takes
anything out. The tests ask for equality, so that no name becomes public by accident either.
"""

import argparse
import inspect
import json
import shlex

import pytest

import rigorous_calib as rc
from rigorous_calib import symbolic
from rigorous_calib._cli import arguments, outcome
from rigorous_calib._cli.main import main

TARGET = "scores=None target=None decode=None dim=None"
WORKERS = "jobs=None executor=None scheduler=None"
EFFORT = f"output=None timeout=300 {WORKERS} progress=None trust_workers=False"
RUN = f"resume=None {EFFORT}"
LOOK = "path=None * labels=None xlabel=None ylabel=None title=None log=None"

# Before the star the order counts. A slash marks an argument that goes only by position.
CALLS = {
    "delta_max": f"loss classes eps tol=1e-9 * at=None {TARGET} {RUN}",
    "delta_binary": f"loss eps tol=1e-9 * scores=None {RUN}",
    "prove": f"claim loss classes=None eps=None * parameters=None {TARGET} {RUN}",
    "rate": f"loss classes shape=None tol=1/10 * parameters=None {TARGET} {RUN}",
    "curve": f"losses classes tol=1e-3 * claim=None {TARGET} {RUN}",
    "sweep": f"losses over classes=None * eps=None shape=None tol=None {TARGET} {EFFORT}",
    "risk_bound": f"loss classes excess noise=None * {TARGET} {RUN}",
    "conditions": f"loss scores=None * classes=all eps=1/4 at=None {EFFORT}",
    "verify": f"source arithmetic=arb * {WORKERS}",
    "explain": "source latex=None",
    "export": "source coq",
    "allow_work": "factor",
}
SYMBOLIC = {
    **dict.fromkeys(["exp", "log", "sqrt", "softplus", "sigmoid", "relu"], "x"),
    **dict.fromkeys(["maximum", "minimum"], "x other *more"),
    **dict.fromkeys(["sum", "max", "logsumexp"], "terms * skip=None"),
    "where": "comparison a b",
    "softmax": "vector",
    "per_class": "values",
    "family": "name/ *arguments **keywords",
}
METHODS = {
    "Certificate.save": "path",
    "Curves.plot": LOOK,
    "Sweep.plot": LOOK,
    **dict.fromkeys(["Curve.lower", "Curve.upper", "Curve.minorant"], "eps"),
}

RESULT = "certificate to_json"
WITNESS = "classes p scores predicted direction counts better regret to_json best"
ATTRIBUTES = {
    "Certificate": "statement proof checked save",
    "Checked": "statement conclusion verdict loss scores rules read_as tiers trusted_workers",
    "Enclosure": f"{RESULT} lower upper positive witness stopped shortfall",
    "Witness": WITNESS,
    "Verdict": f"""{RESULT} verdict claim counterexample reason instead unchecked advice holds_on
        read_as""",
    "Counterexample": f"{WITNESS} eps risk excess claimed relies_on values of",
    "Overshoot": "eps classes lower claimed to_json",
    "Rate": f"{RESULT} lower upper shape eps values witness instead shortfall",
    "Curves": f"{RESULT} certificates shortfall plot to_csv to_latex",
    "Curve": f"{RESULT} name lower upper minorant shortfall",
    "Sweep": f"{RESULT} certificates shortfall plot to_csv over values series",
    "Series": "name results",
    "RiskBound": f"{RESULT} upper shortfall",
    "Conditions": f"{RESULT} rows values eps at read_as",
    "Condition": "title verdict reason consequence count index",
    "Explanation": "checked to_json to_latex",
}

SEARCH = "--scores -o --output --timeout --jobs --scheduler --trust-workers"
PROBLEM = f"-K --classes --target --decode --dim {SEARCH}"
FIGURE = "--plot --label --xlabel --ylabel --title --log --csv"
FLAGS = {
    "bound": f"{PROBLEM} --resume --allow-work --eps --tol --at",
    "binary": f"{SEARCH} --resume --allow-work --eps --tol",
    "prove": f"{PROBLEM} --resume --allow-work --loss --eps --for",
    "rate": f"{PROBLEM} --resume --allow-work --shape --tol --for",
    "curve": f"{PROBLEM} {FIGURE} --resume --allow-work --tol --claim --latex",
    "sweep": f"{PROBLEM} {FIGURE} --over --eps --shape --tol",
    "risk": f"{PROBLEM} --resume --allow-work --excess --noise",
    "conditions": f"{SEARCH} -K --classes --eps --at",
    "verify": "--arithmetic --expect --jobs --scheduler --allow-work",
    "explain": "--latex --allow-work",
    "export": "--coq --allow-work",
    "regenerate": "--check --timeout --jobs --allow-work",
    "losses": "",
}


def under(key, keys):
    return " ".join([key, *(f"{key}.{inner}" for inner in keys.split())])


CHECKED = "classes loss scores rules trusted_workers"
ENCLOSURE = f"{CHECKED} statement lower upper positive eps witness stopped shortfall"
VERDICT = f"{CHECKED} statement verdict claim reason instead unchecked advice written"
RATE = f"{CHECKED} statement lower upper shape eps instead shortfall written"
POINT = "classes p scores predicted"
FAILURE = f"{POINT} eps risk excess relies_on"
CURVE = f"{CHECKED} name lower upper minorant shortfall"
ROWS = ["assumption2", *(f"condition{n}" for n in range(1, 9)), "order_preserving"]
TABLE = " ".join(under(row, "title verdict reason consequence") for row in ROWS)
VALUES = f"{under('zeta', 'lower upper')} {under('theorem_3_9', 'lower upper')} theorem_3_10"
VERIFIED = "file verified verdict conclusion statement read_as rules tiers trusted_workers"

# A command, its exit status, and the keys of its JSON. They run in this order, in one folder.
OUTPUTS = [
    (
        "bound ww(hinge) -K 3 --eps 1/4 -o bound.json",
        0,
        f"{ENCLOSURE} written {under('witness', POINT)}",
    ),
    (
        "bound llw(hinge) -K 100 --eps 1/4",
        3,
        f"{ENCLOSURE} written {under('witness', f'{POINT} counts')}",
    ),
    (
        "bound llw(hinge) -K 2 --eps 1/4 --target 0,1;2,0",
        0,
        f"{ENCLOSURE} written target decode dim {under('witness', f'{POINT} better regret')}",
    ),
    ("binary entry(0,1,log(s[y]))*llw(hinge) --eps 1/4", 0, f"{ENCLOSURE} written read_as"),
    ("prove calibrated --loss llw(hinge) -K 3", 0, VERDICT),
    (
        "prove calibrated --loss zzh(exp) -K 3",
        1,
        f"{VERDICT} {under('counterexample', f'{FAILURE} direction')}",
    ),
    (
        "prove delta_max<=eps/2 --loss llw(hinge) -K 2",
        1,
        f"{VERDICT} {under('counterexample', 'eps classes lower claimed')}",
    ),
    (
        "prove delta_max>=a*eps --loss llw(hinge) -K 2 --for 'a in [1,2]'",
        1,
        f"{VERDICT} parameters holds_on {under('counterexample', f'{FAILURE} claimed values')}",
    ),
    ("prove calibrated --loss ww(logistic) -K 4 --timeout 0", 3, VERDICT),
    ("rate llw(hinge) -K 2", 0, f"{RATE} {under('witness', POINT)}"),
    (
        "rate a*llw(hinge) -K 2 --shape eps --for 'a in [1,2]'",
        0,
        f"{RATE} parameters values {under('witness', POINT)}",
    ),
    ("curve llw(hinge) -K 2", 0, f"shortfall written {under('curves', CURVE)}"),
    (
        "sweep llw(hinge) --over K=2 --eps 1/4",
        0,
        "over shortfall written "
        + under("points", f"name value {ENCLOSURE} {under('witness', POINT)}"),
    ),
    (
        "risk llw(hinge) -K 2 --excess 1/10",
        0,
        f"{CHECKED} statement upper excess noise shortfall written",
    ),
    (
        "conditions ova(squared)",
        0,
        f"eps at written {under('conditions', TABLE)} {under('values', VALUES)}",
    ),
    ("verify bound.json", 0, f"verified trusted_workers {under('files', VERIFIED)}"),
    ("verify empty.json", 1, f"verified trusted_workers {under('files', 'file verified error')}"),
    ("explain bound.json", 0, "notation theorem proof undecided latex verdict written"),
    ("explain empty.json", 1, "error written"),
    ("export bound.json --coq bound.v", 0, "conclusion rules written"),
    ("export empty.json --coq bound.v", 1, "error written"),
    ("regenerate claims.toml", 0, f"passed {under('entries', 'name conclusion faults timed_out')}"),
    ("losses", 0, under("losses", "name kind formula scores target decode dim")),
    ("bound no_such_loss -K 3 --eps 1/4", 2, "error"),
    ("--version losses", 0, "version"),
]
CLAIMS = """[[entry]]
name = "hinge"
claim = "calibrated"
loss = "llw(hinge)"
classes = 2
expect = "proved"
source = "Table 2"
"""


def parameters(function):
    """Those that go by position, in their order, and the set of the others."""
    by_position, by_keyword = [], set()
    for name, x in inspect.signature(function).parameters.items():
        stars = {x.VAR_POSITIONAL: "*", x.VAR_KEYWORD: "**"}.get(x.kind, "")
        word = stars + name + ("" if x.default is x.empty else f"={x.default}")
        word += "/" * (x.kind == x.POSITIONAL_ONLY)
        (by_keyword.add if x.kind == x.KEYWORD_ONLY else by_position.append)(word)
    return by_position, by_keyword


def pinned(words):
    by_position, _, by_keyword = words.partition(" * ")
    return by_position.split(), set(by_keyword.split())


def test_names():
    others = {"Certificate", "InputError", "Rejected", "Unexportable", "symbolic"}
    assert set(rc.__all__) == {*CALLS, *others}
    assert all(hasattr(rc, name) for name in rc.__all__)
    assert set(symbolic.__all__) == set(SYMBOLIC)
    assert issubclass(rc.InputError, ValueError)


@pytest.mark.parametrize(("module", "table"), [(rc, CALLS), (symbolic, SYMBOLIC)])
def test_arguments(module, table):
    for name, words in table.items():
        assert parameters(getattr(module, name)) == pinned(words), name


@pytest.fixture(scope="module")
def objects():
    """One of each class that a call returns or a result holds, by the class's name."""
    hinge = "llw(hinge)"
    bound = rc.delta_max(hinge, 2, "1/4")
    below, above = (rc.prove(f"delta_max {x}", hinge, 2) for x in (">= 2*eps", "<= eps/2"))
    curves = rc.curve(hinge, 2)
    sweep = rc.sweep(hinge, "K=2", eps="1/4")
    table = rc.conditions(hinge)
    found = [
        *(bound, bound.witness, bound.certificate, rc.verify(bound), rc.explain(bound)),
        *(below, below.counterexample, above.counterexample),
        *(curves, curves[0], sweep, sweep.series[0], table, table.rows["condition1"]),
        *(rc.rate(hinge, 2), rc.risk_bound(hinge, 2, "1/10")),
    ]
    return {type(x).__name__: x for x in found}


def test_attributes(objects):
    public = {kind: {n for n in dir(x) if not n.startswith("_")} for kind, x in objects.items()}
    assert public == {kind: set(names.split()) for kind, names in ATTRIBUTES.items()}


def test_methods(objects):
    for path, words in METHODS.items():
        kind, name = path.split(".")
        assert parameters(getattr(objects[kind], name)) == pinned(words), path
    assert list(objects["Curves"]) == [objects["Curve"]] and len(objects["Curves"]) == 1
    assert json.loads(bytes(objects["Certificate"]))["proof"] == objects["Certificate"].proof
    assert not objects["Verdict"]


def test_flags():
    actions = arguments._parser()._actions
    (commands,) = (x.choices for x in actions if isinstance(x, argparse._SubParsersAction))
    found = {name: set(parser._option_string_actions) for name, parser in commands.items()}
    assert found == {name: {"-h", "--help", "--json", *x.split()} for name, x in FLAGS.items()}


def test_exit_statuses():
    names = "OK FAILED BAD_INPUT UNDECIDED INTERNAL INTERRUPTED"
    assert [getattr(outcome, name) for name in names.split()] == [0, 1, 2, 3, 70, 130]


def keys_of(value):
    """With dots for nesting. A statement is the format's, and a parameter's name the user's."""
    if isinstance(value, list):
        return {key for entry in value for key in keys_of(entry)}
    found = set()
    for key, inner in value.items() if isinstance(value, dict) else ():
        is_closed = key in ("statement", "parameters", "holds_on")
        is_closed |= key == "values" and "conditions" not in value
        found |= {key, *(f"{key}.{x}" for x in keys_of(None if is_closed else inner))}
    return found


def test_json_keys(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.json").write_text("{}")
    (tmp_path / "claims.toml").write_text(CLAIMS)
    for command, status, keys in OUTPUTS:
        assert main([*shlex.split(command), "--json"]) == status, command
        assert keys_of(json.loads(capsys.readouterr().out)) == set(keys.split()), command
