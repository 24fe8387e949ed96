"""The reader accepts a sound certificate however it was saved, and no forged one."""

import json
from fractions import Fraction
from functools import cache

import pytest
from proofs import check

import rigorous_calib as rc
from rigorous_calib._trusted import limits
from rigorous_calib._trusted.checker import checker
from rigorous_calib._trusted.checker.steps import STATEMENTS

CASES = {
    "smooth": lambda: rc.delta_max("llw(exp)", 3, "1/4", tol="1e-4"),
    "exact": lambda: rc.delta_max("ww(hinge)", 3, "1/4"),
    "at": lambda: rc.delta_max("llw(exp)", 3, "1/4", at="1/2,1/4,1/4"),
    "binary": lambda: rc.delta_binary("llw(exp)", "1/4"),
    "all": lambda: rc.delta_max("softmax", "all", "1/4"),
}
each_case = pytest.mark.parametrize("case", CASES)


@cache
def file(case):
    return bytes(CASES[case]().certificate)


def document(case, **changes):
    value = json.loads(file(case))
    value["statement"] |= changes
    return value


def rejected(value, reason=None):
    with pytest.raises(rc.Rejected, match=reason):
        check(value if isinstance(value, bytes) else json.dumps(value).encode())


@each_case
@pytest.mark.parametrize("arithmetic", ["arb", "mpfr"])
def test_certificate_verifies_in_both_arithmetics(case, arithmetic):
    assert check(file(case), arithmetic).statement == document(case)["statement"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: json.dumps(json.loads(data), indent=4, sort_keys=True).encode(),
        lambda data: data.decode().encode("utf-16"),
    ],
)
def test_resaved_certificate_proves_the_same(resave):
    assert str(check(resave(file("smooth")))) == str(check(file("smooth")))


def test_statement_is_printed_from_the_checked_fields():
    text = str(check(json.dumps(document("exact", lower="0", upper="7/3")).encode()))
    assert text.startswith("0 <= delta_max(1/4) <= 7/3\n")
    assert all(part in text for part in ("s[k] - s[y]", "real", "K = 3", "witness"))


@pytest.mark.parametrize("end, sign", [("lower", 1), ("upper", -1)])
def test_exact_bound_overstated_by_1e_12(end, sign):
    value = Fraction(document("exact")["statement"][end]) + Fraction(sign, 10**12)
    rejected(document("exact", **{end: str(value)}), f"stated {end} bound")


@each_case
def test_ends_cannot_pass_each_other(case):
    stated = document(case)["statement"]
    above = Fraction(stated["upper"]) + Fraction(1, 10**12)
    below = Fraction(stated["lower"]) - Fraction(1, 10**12)
    rejected(document(case, lower=str(above), upper=None), "stated lower bound")
    rejected(document(case, lower="0", upper=str(below)), "stated upper bound")
    rejected(document(case, lower="inf", upper=None), "stated lower bound")


@each_case
@pytest.mark.parametrize("eps", ["1/5", "1/3", "0", "-1/4", "5/4"])
def test_another_eps(case, eps):
    rejected(document(case, eps=eps))


@pytest.mark.parametrize("case", ["smooth", "exact", "at", "binary"])
@pytest.mark.parametrize("classes", [4, "all", 1, True, "3"])
def test_another_class_count(case, classes):
    rejected(document(case, classes=classes))


@each_case
@pytest.mark.parametrize("factor", ["2", "1/2"])
def test_another_loss(case, factor):
    rejected(document(case, loss=["*", factor, document(case)["statement"]["loss"]]))


@each_case
def test_another_kind(case):
    for kind in [*STATEMENTS, "__init__", "..proof", None]:
        if kind != document(case)["statement"]["kind"]:
            rejected(document(case, kind=kind))


@pytest.mark.parametrize(
    "at, reason",
    [
        (["3/4", "1/8", "1/8"], "does not bound"),
        (["1/2", "1/2"], "one entry for each class"),
        (["1/2", "3/4", "-1/4"], "not a distribution"),
        (["1/2", "1/4", "1/8"], "not a distribution"),
    ],
)
def test_another_distribution(at, reason):
    rejected(document("at", at=at), reason)


def test_value_at_one_distribution_is_not_the_infimum():
    value = document("at")
    del value["statement"]["at"]
    rejected(value)


@each_case
def test_empty_proof(case):
    rejected(document(case, lower="0", upper=None) | {"proof": []}, "empty")


def test_admissibility_at_one_class_count_does_not_serve_another():
    proof = document("smooth")["proof"]
    steps = proof[: [step["rule"] for step in proof].index("admissible") + 1]
    value = document("smooth", classes="all", lower="0", upper=None) | {"proof": steps}
    assert "provided that" in check(json.dumps(value).encode()).conclusion
    value = document("binary", lower=None, upper=None) | {"proof": steps}
    rejected(value)


@pytest.mark.parametrize(
    "old, new, reason",
    [
        (b'"format":', b'"extra":1,"format":', "unknown"),
        (b'"kind":', b'"caption":"x","kind":', "unknown"),
        (b'"rule":', b'"extra":1,"rule":', "unknown"),
        (b'"lower":', b'"lower":"1","lower":', "repeats"),
        (b"rigorous-calib/2", b"rigorous-calib/3", "format"),
        (b'"classes":3', b'"classes":3.0', "not an integer"),
        (b'"classes":3', b'"classes":NaN', "not an integer"),
        (b'"classes":3', b'"classes":-Infinity', "not an integer"),
        (b'"classes":3', b'"classes":' + b"9" * 10**5, "JSON"),
        (b'"classes":3', b'"classes":1000000001', "integer from"),
        (b'"eps":"1/4"', b'"eps":"1e999999999"', "not a fraction"),
        (b'"eps":"1/4"', b'"eps":"1/0"', "not a fraction"),
        (b'"eps":"1/4"', b'"eps":"1/' + b"4" * limits.DIGITS + b'"', "not a fraction"),
        (b'"eps":"1/4"', b'"eps":' + b"[" * 200 + b"]" * 200, "nests"),
        (b'"eps":"1/4"', b'"eps":' + b"[" * 10**6, "nests"),
        (b'"eps"', b'"\xff"', "JSON"),
    ],
    ids=lambda part: str(part)[:24],
)
def test_malformed_file(old, new, reason):
    assert old in file("smooth")
    rejected(file("smooth").replace(old, new, 1), reason)


@pytest.mark.parametrize("data", [b"", b"[]", b"null", b"{}", b'"rigorous-calib/1"'])
def test_other_json_is_no_certificate(data):
    rejected(data)


def test_truncated_file():
    data = file("smooth").rstrip()
    for length in [*range(0, len(data), 37), len(data) - 1]:
        rejected(data[:length], "JSON")


def test_file_past_the_size_limit(monkeypatch, tmp_path):
    (tmp_path / "large.json").write_bytes(file("exact") + b" " * 2**21)
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    with pytest.raises(rc.Rejected, match="bytes"):
        rc.verify(tmp_path / "large.json")


@pytest.mark.parametrize("error", [MemoryError, RecursionError, ZeroDivisionError, KeyError])
def test_any_failure_of_a_rule_is_a_rejection(monkeypatch, error):
    def fail(*_):
        raise error

    data = file("exact")
    monkeypatch.setattr(checker, "after", fail)
    rejected(data, error.__name__)
