"""The two-class move: the losses that it proves calibrated, and each of its hypotheses."""

import pytest
from proofs import alone, facts, problem, refused

from rigorous_calib._search.budget import Budget
from rigorous_calib._search.draft import Draft
from rigorous_calib._search.inequalities.boxes import Unproved, prove
from rigorous_calib._search.theorems.move.method import calibrate
from rigorous_calib._search.theorems.move.readings import admissible_coupled
from rigorous_calib._trusted.claims.statements.claim import is_calibrated
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.theorems.move.coupled import coupled
from rigorous_calib._trusted.theorems.rules import coupled as admissibility
from rigorous_calib._trusted.theorems.rules import move, pairwise_move

NCE = "log(q[y])/sum(log(q[k]) for k)"
PENALISED = "logsumexp(s) - s[y] + sum(s[k]^2 for k != y)/(K-1)"
RESCALED = "sum(max(0, 1/(K-1) + s[k]) for k != y) on sum-zero"
Q = {"sharpness": "1"}


def searched(loss, classes):
    draft = Draft.of(problem(loss, classes))
    draft.add(admissible_coupled(draft.problem))
    return draft, calibrate(draft, Budget())


@pytest.mark.parametrize(
    ("loss", "classes"),
    [
        ("focal(1/2)", "all"),
        ("label_smoothing(1/10)", "all"),
        ("softmax - mae", "all"),
        ("-log(clip(q[y], 1e-7, 1 - 1e-7))", 1000),
        ("logsumexp(30*(s[k] - 0.35*[k==y]) for k) - 30*s[y]", "all"),
        ("-log(exp(s[y]-1)/(exp(s[y]-1) + sum(exp(s[k]) for k != y)))", "all"),
        ("focal(2) + logsumexp(s)^2/10000", "all"),
        ("focal(2) + sum(s[k]^2 for k)/100", "all"),
        ("1 - q[y]/sqrt(sum(q[k]^2 for k))", "all"),
        ("1 - 2*s[y]/(1 + sum(s[k]^2 for k)) on simplex", "all"),
        (f"{NCE} + mae", "all"),
        (PENALISED, 1000),
        (RESCALED, "all"),
        ("15*(s[y] - 30)^2 + sum(s[k]^2 for k != y)", "all"),
        ("liu(K-1)", 100),
        ("ova(sigmoid(t)^2*softplus(t))/K", "all"),
        ("-(1-s[y])^2*log(s[y]) - sum(s[k]^2*log(1-s[k]) for k != y) on (0,1)", 10),
        ("ww(squared_hinge)/K", "all"),
        ("ww(modified_huber)", "all"),
        ("ww(sigmoid) + softmax", "all"),
        ("bskv(exp, (t/(1+t))^2)", 3),
    ],
)
def test_calibrated_loss_is_proved(loss, classes):
    draft, reason = searched(loss, classes)
    assert reason is None
    known = alone(loss, classes, *draft.steps)
    assert is_calibrated(known) and known.is_admissible(classes)


@pytest.mark.parametrize(
    ("loss", "classes", "reason"),
    [
        ("ww(hinge)", 3, "kink at -1"),
        ("cs(logistic)", 3, "max over the classes couples"),
        ("softmax + max(q)/10", 3, "max over the classes couples"),
        ("softmax + sqrt(sum(s[k]^2 for k))/10", 3, "finite slope"),
        ("softmax on [-1,1]", 10, "leave the score set"),
        ("sum(q[k]^2 for k) - (q[y] - 1/3)^3", 3, r"falls strictly.*q\[y\] = 0.333"),
        ("q[y]*(q[y] - 3/5)^2", 3, "never costs.*seems to fail"),
        (NCE, 3, "falls strictly"),
        ("ova(sigmoid)", 3, "to grow as a wrong score rises"),
        ("liu(1/4)", 3, "not shown"),
        ("zzh(exp)", 3, "to grow as a wrong score rises"),
        ("entry(y,1,2,5)*softmax", 3, "constants for each class"),
        ("softmax + s[0]^2", 3, "names a class"),
        ("softmax + [q[y] >= 1/2]", 3, "may jump"),
        ("-log(min(q[y], 0.3))", 3, "falls strictly"),
        ("-log(max(q[y], 1/100))", "all", "no kink"),
    ],
)
def test_loss_that_is_not_calibrated_is_not_proved(loss, classes, reason):
    draft, found = searched(loss, classes)
    assert not is_calibrated(draft.known)
    with pytest.raises(Rejected, match=reason):
        raise Rejected(found)


def forged(step, hypotheses):
    """The step with every proof that can be found, and the names of those that cannot."""
    proofs, failed = {}, []
    for name, _, goal in hypotheses:
        if all(goal.cases):
            try:
                proofs[name] = prove(goal, Budget(), 60)
            except Unproved:
                proofs[name] = [0]
                failed.append(name)
    return step | {"proofs": proofs}, failed


def move_step(loss, classes, **keys):
    step = {"rule": "move", "band": [None, None]} | keys
    return forged(step, move.hypotheses(coupled(problem(loss, classes), step), step))


@pytest.mark.parametrize(
    ("name", "reason", "loss", "classes", "keys"),
    [
        ("defined", "is defined", "mae + 0*log(q[y] - 1/2)", 3, Q),
        ("defined", "is defined", "ova(exp)", "all", {"origin": ["*", "0", ["log", "-1"]]}),
        (
            "lipschitz",
            "finite slope",
            "mae + sqrt(abs(q[y] - 9/10))/99",
            3,
            Q | {"band": [None, "3/5"]},
        ),
        ("smooth", "no kink", "mae + 3*max(0, 1/3 - q[y])", 3, Q),
        ("smooth", "no kink", "softmax + sum(abs(q[k] - 1/3) for k)", 3, Q),
        ("falls", "falls strictly", "sum(q[k]^2 for k) - (q[y] - 1/3)^3", 3, Q),
        ("falls", "falls strictly", NCE, 3, Q),
        ("above", "never costs", "mae + 99*max(0, q[y] - 3/5)", 3, Q | {"band": [None, "3/5"]}),
        ("below", "never costs", "mae - 99*max(0, 1/5 - q[y])", 3, Q | {"band": ["1/5", None]}),
        ("bends", "curvature", "mae + exp(logsumexp(s) - q[y]*exp(logsumexp(s)))", 3, Q),
        ("steady", "in each sum", "mae + exp(logsumexp(s))*sum(q[k]^2 for k)", 3, Q),
        ("ties", "equal scores", "-log(max(q[y], 2/5))", 3, Q | {"band": ["2/5", None]}),
        ("ties", "equal scores", "-log(max(q[y], 1/9))", "all", Q | {"band": ["1/9", None]}),
        ("ties", "equal scores", "llw(kink(0))", 3, {"band": ["0", None]}),
        ("floor", "rise of a low", "ova(hinge)", 3, {"band": ["1", None], "floor": "2"}),
        ("floor", "rise of a low", PENALISED, 3, {"band": ["-1", None], "floor": "-1/3"}),
        ("low", "very low", "sigmoid(-s[y]) + sum(exp(s[k]) for k != y)", 3, {"low": "-9"}),
        ("high", "very high", "exp(-s[y])", 3, {"high": "9"}),
        (
            "high",
            "very high",
            "softplus(-s[y]) + sum(sigmoid(s[k]) for k != y)/2",
            3,
            {"high": "9"},
        ),
    ],
)
def test_each_inequality_of_move_is_needed(name, reason, loss, classes, keys):
    step, failed = move_step(loss, classes, **keys)
    assert failed == [name]
    refused(reason, loss, classes, step)


@pytest.mark.parametrize(
    ("reason", "loss", "classes", "keys"),
    [
        ("top of the band", "-log(min(q[y], 2/5))", 3, Q | {"band": [None, "2/5"]}),
        ("top of the band", "-log(min(q[y], 1/2))", 2, Q | {"band": [None, "1/2"]}),
        ("top of the band", "ova(exp)", 3, {"band": [None, "0"]}),
        ("top of the band", "ova(exp)", 3, {"band": [None, "1"], "high": "1"}),
        ("bottom of the band", "ova(exp)", 3, {"band": ["0", None]}),
        ("bottom of the band", "ova(squared)", 3, {"band": ["-2", None], "floor": "-2"}),
        ("among the scores", "mae", 3, Q | {"band": ["-1", None]}),
        ("among the scores", "ova(exp) on [-1,1]", 3, {"high": "1"}),
        ("leave the score set", "ova(exp) on [-1,1]", 3, {}),
        ("as a wrong score rises", "zzh(exp)", 3, {}),
        ("as a wrong score rises", "exp(-s[y]) + sum(sigmoid(s[k]) for k != y)", 3, {}),
        ("as all scores fall", "sigmoid(-s[y]) + sum(exp(s[k]) for k != y)", 3, {}),
        ("as all scores fall", "ova(exp) on [-1,inf]", 3, {}),
        ("no score move alone", "zzh(exp)", 3, {"high": "1"}),
        ("no score move alone", "llw(exp)", 3, {"floor": "1"}),
        ("depends on the others", "softmax", 3, {"high": "1"}),
        ("no finite end", "softmax on [-1,1]", 10, Q),
        ("depend on K", "llw(exp) on sum-zero,[-1,inf]", "all", {"origin": "K"}),
        ("ties the shift", "mae + logsumexp(s)^2 on sum-zero", 3, Q),
        ("ties the shift", "mae + sum(s[k]^2 for k) on sum-zero", 3, Q),
        ("common shift", "mae + sum(softplus(s[k]) for k)", 3, Q),
        ("common shift", "mae + sum(softplus(-s[k]) for k)", 3, Q),
        ("not positive", "-log(1 - q[y])", 2, {"sharpness": "-1"}),
        ("no room", 'mae on {"min": "1/4", "sum": "1"}', "all", {}),
    ],
)
def test_each_other_hypothesis_of_move_is_needed(reason, loss, classes, keys):
    step = {"rule": "move", "band": [None, None], "proofs": {}} | keys
    refused(reason, loss, classes, step)


def test_move_needs_admissibility_and_every_proof():
    step, failed = move_step("log(1 - q[y])", 3, **Q)
    assert not failed
    refused("bounded below", "log(1 - q[y])", 3, step, admissible=())
    step, _ = move_step("focal(2)", 3, **Q)
    assert is_calibrated(facts("focal(2)", 3, step))
    for name in step["proofs"]:
        rest = {key: proof for key, proof in step["proofs"].items() if key != name}
        refused("is missing", "focal(2)", 3, step | {"proofs": rest})


@pytest.mark.parametrize(
    ("name", "loss", "classes", "keys"),
    [
        ("defined", "1/(2 - sum(sqrt(q[k]) for k))^2", 10, Q),
        ("defined", "mae + 0*log(9 - K)", "all", Q),
        ("bounded", "softmax + sum(log(q[k]) for k)/1000", 3, Q),
        ("bounded", "-1/sum(q[k]^2 for k != y)", 3, Q),
        ("bounded", "log(q[y])^2/sum(log(q[k]) for k)", 3, Q),
        ("bounded", "softmax + logsumexp(s)", 3, Q),
        ("bounded", "sum(exp(s[k]) for k != y) - s[y]", 3, {}),
    ],
)
def test_each_hypothesis_of_admissibility_is_needed(name, loss, classes, keys):
    step = {"rule": "coupled", "classes": classes} | keys
    step, failed = forged(step, admissibility.hypotheses(coupled(problem(loss, classes), step)))
    assert failed == [name]
    refused(f"loss is {name}", loss, classes, step, admissible=())


@pytest.mark.parametrize(
    ("name", "reason", "loss"),
    [
        ("defined", "is defined", "ww(exp) + 0*log(ww(exp) - 1)"),
        ("smooth0", "phi is differentiable", "ww(max(0, 1 + t/K))"),
        ("rises0", "never falls", "ww(squared)"),
        ("tie0", "slope at 0", "ww(max(0, t)^2)"),
        ("bounded0", "phi is bounded", "ww(identity)"),
        ("outer_smooth0", "F is differentiable", "bskv(exp, t + max(0, t - 1))"),
        ("outer_rises0", "F has a positive", "bskv(exp, (t - 2)^2)"),
        ("outer_bounded0", "F is bounded", "bskv(exp, log(t))"),
        ("tie1", "slope at 0", "ww(exp) + ww(max(0, t)^2)"),
    ],
)
def test_each_inequality_of_pairwise_move_is_needed(name, reason, loss):
    hypotheses = pairwise_move.hypotheses(problem(loss, "all"))
    step, failed = forged({"rule": "pairwise_move"}, hypotheses)
    assert failed == [name]
    refused(reason, loss, "all", step)


@pytest.mark.parametrize(
    ("reason", "loss"),
    [
        ("kink at -1", "ww(hinge)"),
        ("never falls", "ww(min(max(0, 1 + t), 2)^2 + 4*max(0, t - 1) - max(0, t - 3)^2)"),
        ("slope at 0", "ww(min(max(0, t), 1)^2 + 2*max(0, t - 1))"),
        ("leave the score set", "ww(exp) on [0,1/10]"),
        ("may jump", "ww(exp(t) + [t >= 1])"),
        ("s_k - s_y alone", "ova(exp)"),
        ("function of one sum", "ww(exp) + s[y]"),
        ("function of one sum", "ww(exp)*ww(logistic)"),
        ("scores alone", "ww(exp) + q[y]"),
        ("skips a class", "logsumexp(s[k] for k != y) - s[y]"),
        ("couples the scores", "cs(exp)"),
        ("no sum", "K + 0*s[y]"),
    ],
)
def test_each_other_hypothesis_of_pairwise_move_is_needed(reason, loss):
    refused(reason, loss, 3, {"rule": "pairwise_move", "proofs": {}})
