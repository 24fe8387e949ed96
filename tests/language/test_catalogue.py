"""Every catalogue entry against its definition, written directly in Python."""

import random
from math import exp, log

import pytest
from formula_values import entmax, softmax, sparsemax, value

from language.test_targets import DEFINITIONS, IN_OTHER_WORDS
from rigorous_calib._language import catalogue, read_loss


def hinge(t):
    return max(0, 1 + t)


def logistic(t):
    return log(1 + exp(t))


def huber(t):
    return max(0, 1 + t) ** 2 if t < 1 else 4 * t


def ova(phi, a, rest):
    return phi(-a) + sum(map(phi, rest))


PHIS = {
    "zero_one": lambda t: t >= 0,
    "identity": lambda t: t,
    "linear": lambda t: 1 + t,
    "hinge": hinge,
    "modulus": lambda t: abs(1 + t),
    "squared": lambda t: (1 + t) ** 2,
    "squared_hinge": lambda t: hinge(t) ** 2,
    "exp": exp,
    "logistic": logistic,
    "sigmoid": lambda t: 1 / (1 + exp(-t)),
    "kink(1/2)": lambda t: hinge(t) + max(0, t - 0.5),
    "ramp": lambda t: min(1, hinge(t)),
    "modified_huber": huber,
}

# Of the true class's score a and the others' r.
OF_SCORES = {
    "ww(exp)": lambda a, r: sum(exp(x - a) for x in r),
    "cs(exp)": lambda a, r: exp(max(r) - a),
    "llw(exp)": lambda a, r: sum(map(exp, r)),
    "ova(exp)": lambda a, r: ova(exp, a, r),
    "zzh(exp)": lambda a, r: exp(-a),
    "zhang(psi=-t, phi=exp)": lambda a, r: sum(map(exp, [a, *r])) - a,
    "zhang(-t, exp, F=log)": lambda a, r: log(sum(map(exp, [a, *r]))) - a,
    "bskv(phi=hinge, F=log(1+t))": lambda a, r: log(1 + sum(hinge(x - a) for x in r)),
    "liu": lambda a, r: max(0, len(r) - 1 - a),
    "liu(K-1)": lambda a, r: max(0, len(r) - a),
    "sparsemax": lambda a, r: sparsemax([a, *r]) - a,
    "entmax(alpha=2)": lambda a, r: sparsemax([a, *r]) - a,
    "entmax(4/3)": lambda a, r: entmax([a, *r], 4 / 3) - a,
    "entmax.Entmax15Loss": lambda a, r: entmax([a, *r], 1.5) - a,
    "entmax.SparsemaxLoss": lambda a, r: sparsemax([a, *r]) - a,
    "torch.MultiMarginLoss": lambda a, r: sum(hinge(x - a) for x in r) / (len(r) + 1),
    "torch.nn.MultiMarginLoss(margin=0.5, p=2)": lambda a, r: (
        sum(max(0, 0.5 - a + x) ** 2 for x in r) / (len(r) + 1)
    ),
    "torch.MultiLabelSoftMarginLoss()": lambda a, r: ova(logistic, a, r) / (len(r) + 1),
    "sklearn.LinearSVC": lambda a, r: ova(PHIS["squared_hinge"], a, r),
    'LinearSVC(loss="hinge", C=3)': lambda a, r: 3 * ova(hinge, a, r),
    "sklearn.svm.LinearSVC(multi_class='crammer_singer')": lambda a, r: hinge(max(r) - a),
    "sklearn.crammer_singer(C=2)": lambda a, r: 2 * hinge(max(r) - a),
    "sklearn.SGDClassifier": lambda a, r: ova(hinge, a, r),
    "sklearn.SGDClassifier(loss='log_loss')": lambda a, r: ova(logistic, a, r),
    "sklearn.SGDClassifier(loss='modified_huber')": lambda a, r: ova(huber, a, r),
    "sklearn.modified_huber": lambda a, r: ova(huber, a, r),
    "keras.CategoricalHinge": lambda a, r: hinge(max(0, *r) - a),
    "tf.keras.losses.CategoricalHinge": lambda a, r: hinge(max(0, *r) - a),
    "keras.SquaredHinge": lambda a, r: ova(PHIS["squared_hinge"], a, r) / (len(r) + 1),
    "keras.Hinge": lambda a, r: ova(hinge, a, r) / (len(r) + 1),
    "keras.BinaryCrossentropy": lambda a, r: ova(logistic, a, r) / (len(r) + 1),
    "torch.BCEWithLogitsLoss": lambda a, r: ova(logistic, a, r) / (len(r) + 1),
    "sklearn.SGDClassifier(loss='perceptron')": lambda a, r: ova(lambda t: max(0, t), a, r),
    "LogisticRegression(multi_class='ovr', C=2)": lambda a, r: 2 * ova(logistic, a, r),
    "LGBMClassifier(objective='ova', sigmoid=2)": lambda a, r: ova(lambda t: logistic(2 * t), a, r),
    "lightgbm.multiclassova(sigmoid=2)": lambda a, r: ova(lambda t: logistic(2 * t), a, r),
}


def smoothed(a, r):
    return -0.9 * log(a) - 0.1 * sum(map(log, [a, *r])) / (len(r) + 1)


# The same, of softmax probabilities.
OF_PROBABILITIES = {
    "softmax": lambda a, r: -log(a),
    "gce(0.7)": lambda a, r: (1 - a**0.7) / 0.7,
    "mae": lambda a, r: 1 - a,
    "focal(3)": lambda a, r: -((1 - a) ** 3) * log(a),
    "brier": lambda a, r: (1 - a) ** 2 + sum(x * x for x in r),
    "label_smoothing(1/10)": smoothed,
    "torch.CrossEntropyLoss": lambda a, r: -log(a),
    "torch.CrossEntropyLoss(label_smoothing=0.1)": smoothed,
    "keras.CategoricalCrossentropy(label_smoothing=0.1)": smoothed,
    "keras.CategoricalFocalCrossentropy": lambda a, r: -((1 - a) ** 2) * log(a) / 4,
    "keras.CategoricalFocalCrossentropy(alpha=1, gamma=1)": lambda a, r: (a - 1) * log(a),
    "keras.CategoricalGeneralizedCrossEntropy": lambda a, r: 2 * (1 - a**0.5),
    "keras.CategoricalGeneralizedCrossEntropy(q=0.25)": lambda a, r: 4 * (1 - a**0.25),
    "torch.cross_entropy(label_smoothing=0.1)": smoothed,
    "keras.SparseCategoricalCrossentropy": lambda a, r: -log(a),
    "sklearn.LogisticRegression": lambda a, r: -log(a),
    "sklearn.log_loss": lambda a, r: -log(a),
    "xgboost.XGBClassifier": lambda a, r: -log(a),
    "lightgbm.LGBMClassifier": lambda a, r: -log(a),
    "xgboost.softmax": lambda a, r: -log(a),
    "lightgbm.multiclass": lambda a, r: -log(a),
}


@pytest.mark.parametrize("name", PHIS)
def test_phi(name):
    phi = read_loss(f"ww({name})").phi
    for t in range(-12, 13):
        assert value(phi, [0, 0], 0, t=t / 4) == pytest.approx(float(PHIS[name](t / 4)))


@pytest.mark.parametrize("name", OF_SCORES | OF_PROBABILITIES)
def test_loss(name):
    formula, rng = read_loss(name).formula, random.Random(0)
    for classes in [2, 3, 5] * 8:
        s, y = [rng.uniform(-3, 3) for _ in range(classes)], rng.randrange(classes)
        x = s if name in OF_SCORES else softmax(s)
        expected = (OF_SCORES | OF_PROBABILITIES)[name](x[y], x[:y] + x[y + 1 :])
        assert value(formula, s, y) == pytest.approx(expected, abs=1e-12)


def test_every_entry_is_tested():
    texts = PHIS | OF_SCORES | OF_PROBABILITIES | DEFINITIONS | IN_OTHER_WORDS
    tested = {text.partition("(")[0] for text in texts}
    assert {entry.name for entry in catalogue()} <= tested


def test_default_score_sets():
    special = {
        "llw(exp)": "real, with sum 0",
        "zzh(exp)": "real, with sum 0",
        "liu": "in [-1, inf), with sum 0",
        "liu(K-1)": "in [-1, inf), with sum 0",
    }
    for name in OF_SCORES | OF_PROBABILITIES:
        assert str(read_loss(name).scores) == special.get(name, "real")
    assert str(read_loss("2*llw(exp)").scores) == "real, with sum 0"
    assert str(read_loss("llw(exp)", "[-1,1]").scores) == "in [-1, 1]"
