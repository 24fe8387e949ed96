"""`delta_max <= ...` and `==`, from the claim to a file that is checked again."""

import json
from functools import cache

import pytest
from jsonschema import Draft202012Validator
from proofs import ROOT, bound, rejected, step

import rigorous_calib as rc
from rigorous_calib._api.regenerate import regenerate

PROVED = [
    ("delta_max == delta_binary", "ww(logistic)", "all", None),
    ("delta_max == 1 - sqrt(1 - eps^2)", "ww(exp)", "all", None),
    ("delta_max == eps/K", "mae", 3, "0..1/2"),
    ("3*eps/2 >= delta_max", "llw(hinge)", 3, None),
    ("delta_max <= sqrt(2)*eps^2/2", "softmax", 100, None),
    ("delta_max <= 2*eps^2", "llw(exp)", 3, None),
    ("delta_max <= 0.03", "llw(exp)", 3, "1/4"),
]
REFUTED = [
    ("delta_max <= eps/K", "mae", 3, None),
    ("delta_max == eps", "llw(hinge)", "all", None),
    ("delta_max <= 100*eps^3", "softmax", 3, None),
    ("delta_max == 3*eps/2", "llw(hinge)", 3, None),
    ("delta_max <= delta_binary", "mae + sum(q[k]^3 for k)", "all", "1/2"),
]
answer = cache(rc.prove)


@pytest.mark.parametrize("question", PROVED + REFUTED, ids=str)
def test_verdict(question):
    verdict = rc.verify(answer(*question), "mpfr").verdict
    assert verdict == ("proved" if question in PROVED else "refuted")


def test_a_claim_for_every_class_count_fails_at_one():
    found = answer(*REFUTED[1])
    shown = found.to_json()["counterexample"]
    assert shown == {"eps": "1", "classes": 3, "lower": "3/2", "claimed": "1"}
    assert found.certificate.statement["classes"] == 3 and "every K" in found.claim


def test_an_equality_that_fails_from_below_has_a_witness():
    found = answer(*REFUTED[3]).counterexample
    assert found.excess < found.claimed and sum(found.p) == 1


def test_without_idle_classes_no_count_stands_for_all():
    found = rc.prove("delta_max <= 3*eps", "llw(hinge)/K", "all", "1/2")
    assert found.verdict == "undecided" and "probability 0" in found.reason


def document(question, **changes):
    found = json.loads(bytes(answer(*question).certificate))
    return found | {"statement": found["statement"] | changes}


def without(found, rule):
    return found | {"proof": [x for x in found["proof"] if x["rule"] != rule]}


def test_a_proof_of_one_side_proves_no_other():
    rejected(document(PROVED[3], claim="equality"), "does not give this bound")
    rejected(document(PROVED[3], claim="bound"), "does not give this bound")
    rejected(document(PROVED[3], bound=bound("eps")), "does not give this upper bound")
    rejected(document(PROVED[6], eps=["1/4", "1/2"]), "does not give this upper bound")
    rejected(without(document(PROVED[0]), "roof"), "does not give this upper bound")
    rejected(without(document(PROVED[0]), "idle"), "does not follow")


@pytest.mark.parametrize(
    ("question", "rule", "lower"),
    [(PROVED[1], "closed_roof", "eps^2/2"), (PROVED[4], "dominating", "eps^2/2")],
)
def test_a_bound_must_lie_over_a_known_roof(question, rule, lower):
    found = document(question)
    rejected(without(found, "idle"), "given bound was not shown")
    step(found, rule)["bound"] = bound(lower)
    rejected(found, "does not follow|fails on")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"lower": "2/3"}, "was not shown"),
        ({"claimed": "1/4"}, "at most 1/4"),
        ({"claimed": "1/2"}, "do not contradict"),
        ({"classes": 4}, "another class count"),
    ],
)
def test_a_damaged_refutation_is_rejected(change, reason):
    failure = answer(*REFUTED[0]).certificate.statement["failure"]
    rejected(document(REFUTED[0], failure=failure | change), reason)


def test_a_failure_refutes_only_its_own_side():
    rejected(document(REFUTED[0], claim="bound"), "'upper' is missing")
    rejected(document(REFUTED[3], claim="upper_bound"), "'lower' is missing")
    rejected(document(REFUTED[0], eps=["0", "1/2"]), "outside the range")


def test_entries_of_a_claims_file(tmp_path):
    entries = [("delta_max == eps", '"all"', "refuted"), ("delta_max <= 3*eps/2", 3, "proved")]
    file = tmp_path / "claims.toml"
    file.write_text(
        "".join(
            f'[[entry]]\nname = "{verdict}"\nsource = "b"\nloss = "llw(hinge)"\n'
            f'claim = "{claim}"\nclasses = {classes}\nexpect = "{verdict}"\n'
            for claim, classes, verdict in entries
        )
    )
    assert [finding.faults for finding in regenerate(file, check=False)] == [[], []]


def test_the_schema_describes_these_files():
    schema = json.loads((ROOT / "docs/certificate.schema.json").read_bytes())
    for question in (PROVED[1], PROVED[4], REFUTED[0]):
        Draft202012Validator(schema).validate(document(question))
