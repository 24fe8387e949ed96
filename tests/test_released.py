"""Files of every released format still open, and rounding errors never help their proofs."""

import json
import zlib

import jsonschema
import pytest
from gmpy2 import mpq
from proofs import NAMES, RELEASED, ROOT, released

import rigorous_calib as rc
from rigorous_calib._api.claims_file import read_claims
from rigorous_calib._trusted.certificate import KINDS, problem_of
from rigorous_calib._trusted.checker.proof import RULES, derive
from rigorous_calib._trusted.intervals.arithmetic import ARITHMETICS, using

each_file = pytest.mark.parametrize("name", NAMES)


@each_file
@pytest.mark.parametrize("arithmetic", ["arb", "mpfr"])
def test_certificate_still_verifies(name, arithmetic):
    assert rc.verify(RELEASED / f"{name}.json", arithmetic).statement == released(name)["statement"]


def test_claims_file_still_opens():
    assert len(read_claims(RELEASED / "claims.toml")) == 98


def test_files_use_every_rule_and_kind_and_fit_the_schema():
    documents = list(map(released, NAMES))
    assert {step["rule"] for x in documents for step in x["proof"]} == set(RULES)
    assert {x["statement"]["kind"] for x in documents} == set(KINDS)
    schema = json.loads((ROOT / "docs/certificate.schema.json").read_bytes())
    validator = jsonschema.Draft202012Validator(schema)
    assert all(map(validator.is_valid, documents))
    assert not validator.is_valid(released("cover", lower=0))


def strengths(known):
    """Numbers that rise as the facts get stronger."""
    yield from (y for floor in known.floors for _, y in floor)
    yield from (-y for ceiling in known.ceilings for _, y in ceiling.knots)
    yield from (-y for _, y in known.binary_points)
    yield from (a + b * e for a, b in known.binary_lines for e in (0, 1))
    yield from (end for x in known.values.values() for end in (x.lo, -x.hi))


@each_file
@pytest.mark.parametrize("side", [0, 1])
def test_wider_enclosures_only_weaken_the_facts(name, side, monkeypatch):
    """A rule that took the wrong end of an interval would gain from the widening."""
    document = released(name)
    problem = problem_of(document["statement"])
    fine = list(strengths(derive(problem, document["proof"])))
    for part in range(3):

        def wider(function, x, part=part):
            ends = list(ARITHMETICS["arb"](function, x))
            if zlib.crc32(str(round(x * 10**6)).encode()) % 3 == part:
                ends[side] += (2 * side - 1) * abs(ends[side]) * mpq(1, 10**34)
            return tuple(ends)

        monkeypatch.setitem(ARITHMETICS, f"wider {side} {part}", wider)
        with using(f"wider {side} {part}"):
            rough = strengths(derive(problem, document["proof"]))
            assert all(a <= b + mpq(1, 10**36) for a, b in zip(rough, fine, strict=True))
