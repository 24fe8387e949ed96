"""The work of a check is bounded by the size of its file, and is the same each time."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from proofs import ROOT, problem

import rigorous_calib as rc
from rigorous_calib._format.allowance import spare
from rigorous_calib._format.files import examine
from rigorous_calib._search.draft import Draft
from rigorous_calib._trusted import limits
from rigorous_calib._trusted.calculus.prices import priced
from rigorous_calib._trusted.checker.checker import Checker
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.graph import variable
from rigorous_calib._trusted.theorems.move.hypotheses import non_zero
from rigorous_calib._trusted.work import Exhausted, metered, spend

from .crafted import CRAFTED

TERMWISE = '{"rule":"termwise"}'
FILES = [
    ROOT / "tests" / f"{name}.json"
    for name in (
        *(f"explain/certificates/{x}" for x in ("gain", "family", "dominating", "shift", "pieces")),
        *(f"released/1/{x}" for x in ("refine", "claim", "fences")),
    )
]
COUNT = """
import sys
from rigorous_calib._format.files import examine
print([examine(open(name, "rb").read())[1].balance for name in sys.argv[1:]])
"""
REFUSE = """
import json, resource
from fuzzing.crafted import CRAFTED, file
from rigorous_calib._format import allowance
from rigorous_calib._format.files import examine
from rigorous_calib._trusted import limits
from rigorous_calib._trusted.errors import Rejected

resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
limits.WORK, limits.WORK_PER_BYTE = 20_000, 1
limits.CURVE_WORK, limits.CURVE_WORK_PER_BYTE = 1000, 1
allowance.UPGRADE_WORK = 10_000
reasons = {}
for name in CRAFTED:
    try:
        examine(file(name, 20_000))
    except Rejected as reason:
        reasons[name] = str(reason)
print(json.dumps(reasons))
"""


def printed(script, *arguments):
    command = [sys.executable, "-c", script, *arguments]
    folder = Path(__file__).parents[1]
    return json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
def test_crafted_files_are_refused_under_a_cap_on_memory_and_time():
    """The allowance is cut down here. benchmarks/crafted.py gives each file its whole one."""
    reasons = printed(REFUSE)
    assert reasons.keys() == CRAFTED.keys()
    assert {name for name, reason in reasons.items() if "more work" not in reason} == set()


def test_count_does_not_depend_on_the_process_or_on_what_it_checked_before():
    fresh = printed(COUNT, *FILES)
    for order in (-1, 1):
        assert [examine(file.read_bytes())[1].balance for file in FILES[::order]] == fresh[::order]
    assert min(fresh) > limits.WORK * 9 // 10


def test_search_counts_as_verify_does(monkeypatch):
    written, certify = [], Checker.certify
    monkeypatch.setattr(Checker, "certify", lambda *args: written.append(args[0]) or certify(*args))
    result = rc.delta_max("ova(exp)", 3, "1/4", tol="1e-2")
    read = examine(data := bytes(result.certificate))[1]
    assert (read.balance - spare(len(data)), read.credit) == (
        written[-1].balance,
        written[-1].credit,
    )


def test_each_step_earns_by_its_bytes_and_pays_for_its_work(monkeypatch):
    start = Checker(problem("llw(hinge)"))
    cost = start.balance + limits.WORK_PER_BYTE * len(TERMWISE) - start.after(TERMWISE).balance
    monkeypatch.setattr(limits, "WORK_PER_BYTE", 1)
    monkeypatch.setattr(limits, "WORK", cost - len(TERMWISE))
    draft = Draft(Checker(problem("llw(hinge)")).after(TERMWISE))
    assert draft.checker.balance == 0
    with pytest.raises(Rejected, match="more work than the size of the file allows"):
        draft.checker.after(TERMWISE)


def test_a_rule_that_tries_another_way_is_stopped_too():
    with pytest.raises(Exhausted), metered(10), suppress(Rejected):
        spend(11)


def test_a_part_is_bounded_by_the_whole_and_charged_to_it():
    with metered(10) as whole, pytest.raises(Exhausted), metered(100):
        spend(11)
    assert whole.used == 11


def test_a_price_is_paid_once_in_each_proof():
    calls = []
    costly = priced(lambda x: calls.append(x) or spend(7))
    for _ in range(2):
        with metered(100) as meter:
            costly(1), costly(1)
        assert meter.used == 7
    assert calls == [1]


def test_the_credit_of_a_step_pays_for_costly_results_alone():
    costly = priced(lambda x: spend(70))
    with metered(50) as meter:
        meter.credit = 100
        costly(1), costly(2)
        assert (meter.used, meter.credit) == (40, 0)
    with metered(50) as meter, pytest.raises(Exhausted):
        meter.credit = 100
        spend(70)


def test_a_step_that_is_thrown_away_pays_for_no_curve_of_another():
    start = Checker(problem("ova(sigmoid)"))
    step = '{"rule":"separable","classes":3,"least":{"multiplier":"0","points":[[],[]]}}'
    first, second = start.after(step), start.after(step)
    earned = limits.CURVE_WORK_PER_BYTE * len(step)
    assert first.credit == second.credit and not start.paid
    assert start.credit + earned - first.credit > 300 * len(step)
    again = first.credit + earned - first.after(step).credit
    assert 10 * again < start.credit + earned - first.credit


def test_the_inequalities_of_a_case_have_a_fixed_order():
    nodes = list(map(variable, range(5)))
    assert non_zero(nodes) == non_zero(nodes[::-1])
