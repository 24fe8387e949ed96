"""The rules that respell a loss: each hypothesis has a step that breaks only it."""

import json

import pytest
from proofs import problem

import rigorous_calib as rc
from rigorous_calib._trusted.checker.facts import Facts
from rigorous_calib._trusted.checker.steps import after
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas import tree
from rigorous_calib._trusted.paper.readings import readings_of
from rigorous_calib._trusted.problem.problem import Problem
from rigorous_calib._trusted.problem.scores import ScoreSet

STABLE = "log(sum(exp(s - max(s)))) + max(s) - s[y]"


def loss(text):
    return tree.to_json(problem(text).loss)


def pieces(new, *cuts, along=(), at=(), **more):
    hints = {"along": list(along), "cuts": list(cuts)}
    return {"rule": "respell_pieces", "at": list(at), "loss": loss(new)} | hints | more


def sums(new, sharpness="1", at=()):
    return {"rule": "respell_sums", "at": list(at), "loss": loss(new), "sharpness": sharpness}


def applied(old, step, scores=None):
    return after(Facts(Problem(problem(old).loss, ScoreSet.from_json(scores or {}), 3)), step)


@pytest.mark.parametrize(
    ("old", "step"),
    [
        ("max(s[y], 0) + log(1 + exp(-abs(s[y])))", pieces("softplus(s[y])", "0")),
        ("sqrt(s[y]) if s[y] > 0 else 0", pieces("sqrt(max(s[y], 0))", "0")),
        ("1/(1 - s[y]) if s[y] < 0 else 1", pieces("1/(1 - min(s[y], 0))", "0")),
        ("-log(q[y]) if q[y] < 1/2 else log(2)", pieces("-log(min(q[y], 1/2))", "1/2")),
        ("(s[0] - s[1])*[s[0] > s[1]]", pieces("max(s[0] - s[1], 0)", "0", along=["-1"])),
        (STABLE, sums("logsumexp(s) - s[y]")),
        ("softmax + mae", sums("1 - q[y] - log(q[y])")),
        ("log(sum(exp(2*s - max(s)))) + max(s)", sums("logsumexp(2*s)", "2")),
    ],
)
def test_an_equal_formula_replaces_the_loss(old, step):
    known = applied(old, step)
    assert tree.to_json(known.problem.loss) == step["loss"]
    assert known.problem.as_stated.loss == problem(old).loss


@pytest.mark.parametrize(
    ("reason", "old", "step"),
    [
        ("equal from 0 to inf", "abs(s[y])", pieces("-s[y]", "0")),
        ("equal from 0 to 0", "[s[y] >= 0]", pieces("[s[y] > 0]", "0")),
        ("kink may lie", "abs(s[y])", pieces("s[y]")),
        ("step may jump", "[s[y] >= 2]", pieces("[s[y] >= 1]")),
        ("may be undefined", "exp(log(s[y]))", pieces("s[y]", "0")),
        ("may be undefined", "s[y]", pieces("exp(log(s[y]))", "0")),
        ("may be undefined", "(1/(s[y] + 1))^0 + s[y]", pieces("1 + s[y]", "-1")),
        ("may be undefined", "sqrt(s[y]) if s[y] > -1 else 0", pieces("sqrt(s[y]_+)", "-1", "0")),
        ("do not rise", "abs(s[y])", pieces("abs(s[y])", "1", "0")),
        ("do not rise", "q[y]", pieces("q[y]", "2")),
        ("leaf that the old", "s[y]", pieces("q[y]")),
        ("leaf is missing", "[s[y] > s[y]]*sum(log(s)) + s[y]", pieces("s[y]", along=["0"])),
        ("no exact form", "abs(s[0] - s[1])", pieces("s[0] - s[1]", "0", along=["1"])),
        ("differ outside", "s[y] + q[y]", pieces("s[y] + 2*q[y]", at=[0])),
        ("only . and . have", "max(s[y], q[y])", pieces("s[y]", group=[0])),
        ("repeats an operand", "s[y] + q[y]", pieces("s[y] + q[y]", group=[0, 0])),
        ("not shown to be equal", STABLE + " + max(s)", sums("logsumexp(s) - s[y]")),
        ("not shown to be equal", "logsumexp(s) - 2*s[y]", sums("-log(q[y]) - s[y]/2")),
        ("not shown to be equal", "max(s) + s[y]", sums("max(s[k] for k != y) + s[y]")),
        ("not shown to be equal", "max(s) + s[y]", sums("max(2*s) + s[y]")),
        ("not shown to be equal", "sum(1 + q[k] for k) + q[y]", sums("4 + q[y]")),
        ("not shown to be defined", "exp(log(s[y]))", sums("s[y]")),
        ("not shown to be defined", "s[y]", sums("exp(log(s[y]))")),
        ("another class", "sum(s[k] for k)", sums("sum(s[y] for k)", at=[0])),
        ("two classes", "sum(s[k] + s[y] for k)", sums("sum(2*s[k] for k)", at=[0])),
        ("relates two", "sum(max(s[j] - s[k] for j) for k)", sums("K*max(s) - sum(s)")),
        ("skips another", "sum(max(s[j] for j != k) for k)", sums("K*max(s)")),
        ("not positive", STABLE, sums("logsumexp(s) - s[y]", "0")),
    ],
)
def test_each_hypothesis_is_checked(reason, old, step):
    with pytest.raises(Rejected, match=reason):
        applied(old, step)


def test_the_closed_end_of_the_scores_is_checked():
    step = pieces("s[y]")
    assert applied("s[y] + [s[y] <= 0]", step, {"min": "0", "open": True})
    with pytest.raises(Rejected, match="equal from 0 to 0"):
        applied("s[y] + [s[y] <= 0]", step, {"min": "0"})


def test_a_jump_on_the_border_is_not_hidden_in_a_quotient(tmp_path):
    """The scores (0, 1) cost the stated loss nothing, so its delta_max is 0 and not 1/4."""
    hidden, stated = "(1 - s[y])*s[y]/s[y]", "(1 - s[y])*[s[y] > 0]"
    inside = rc.delta_max(hidden, 2, "1/2", scores="simplex", at="3/4,1/4")
    assert inside.lower > 0
    document = json.loads(bytes(inside.certificate))
    document["statement"]["loss"] = loss(stated)
    document["proof"].insert(0, pieces(hidden))
    (tmp_path / "false.json").write_text(json.dumps(document))
    with pytest.raises(Rejected, match="jump on the border"):
        rc.verify(tmp_path / "false.json")


def test_the_last_step_stays_if_a_product_outside_the_part_may_jump():
    old, step = "(s[y] + [s[y] < 0])/s[y]", pieces("s[y]/s[y]", at=[0])
    assert applied(old, step, {"min": "0", "open": True})
    with pytest.raises(Rejected, match="jump on the border"):
        applied(old, step, {"min": "0"})


def test_a_loss_without_a_step_needs_all_its_factors():
    """It is continuous: s/s is 1 on [0, 1], and has no value at 0 to be respelled."""
    with pytest.raises(Rejected, match="factor may be undefined"):
        applied("s[y]/s[y]", pieces("[s[y] > 0]"), {"min": "0", "max": "1"})
    with_a_step = applied("s[y]/s[y]", pieces("(s[y] + [s[y] < 0])/s[y]", at=[0]), {"min": "0"})
    with pytest.raises(Rejected, match="factor may be undefined"):
        after(with_a_step, pieces("[s[y] > 0]"))


def test_a_loss_is_respelled_before_any_other_step():
    known = applied("q[y]", {"rule": "termwise"})
    with pytest.raises(Rejected, match="after another kind"):
        after(known, pieces("q[y]"))


def test_the_papers_conditions_need_the_stated_formula():
    with pytest.raises(Rejected, match="stated formula"):
        readings_of({"condition7"}, applied(STABLE, sums("logsumexp(s) - s[y]")))


@pytest.mark.parametrize(
    ("good", "other"),
    [
        (STABLE, STABLE + "/2"),
        ("ova(1 + t if t > -1 else 0)", "ova(2 + t if t > -1 else 0)"),
    ],
)
def test_a_proof_does_not_serve_another_loss(good, other, tmp_path):
    document = json.loads(bytes(rc.delta_max(good, 3, "1/4", "1e-3").certificate))
    assert document["statement"]["loss"] == loss(good)
    document["statement"]["loss"] = loss(other)
    (tmp_path / "damaged.json").write_text(json.dumps(document))
    with pytest.raises(Rejected, match=r"not shown to be equal|differ outside"):
        rc.verify(tmp_path / "damaged.json")
