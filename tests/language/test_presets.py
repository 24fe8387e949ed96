"""Library losses, called as their users call them."""

import pytest

from rigorous_calib._language import Withdrawn, read_loss
from rigorous_calib._trusted.errors import InputError

SAME = {
    "softmax": [
        "cross_entropy",
        "F.cross_entropy(weight=None, reduction='mean')",
        "torch.nn.functional.cross_entropy(logits, target, ignore_index=-100)",
        "sklearn.linear_model.LogisticRegression",
        "LogisticRegression(penalty='l2', solver='lbfgs', max_iter=1000, n_jobs=-1,)",
        "sklearn.metrics.log_loss(y_true, y_pred)",
        "multi:softprob",
        'objective="multi:softmax"',
        "xgb.XGBClassifier(objective='multi:softprob', num_class=3, max_depth=4)",
        "lgb.LGBMClassifier(objective='multiclass', n_estimators=100, class_weight=None)",
    ],
    "-log(q[y])": [
        "criterion = nn.CrossEntropyLoss(reduction='sum')",
        "keras.CategoricalCrossentropy(True)",
        "keras.CategoricalCrossentropy(False)",
        "keras.losses.SparseCategoricalCrossentropy(from_logits=True, name='my loss')",
        "tf.keras.losses.CategoricalCrossentropy(reduction=tf.keras.losses.Reduction.NONE)",
        "keras.losses.categorical_crossentropy(y_true, y_pred, from_logits=True, axis=-1)",
        "'sparse_categorical_crossentropy'",
        "tf.nn.sparse_softmax_cross_entropy_with_logits",
    ],
    "label_smoothing(0.1)": [
        "torch.CrossEntropyLoss(0.1)",
        "keras.CategoricalCrossentropy(0.1)",
        "keras.CategoricalCrossentropy(True, 0.1)",
        "cross_entropy(label_smoothing=0.1)",
    ],
    "entry(y, 1, 2, 5)*-log(q[y])": [
        "torch.nn.CrossEntropyLoss(weight=[1, 2, 5])",
        "nn.CrossEntropyLoss(weight=torch.tensor([1., 2., 5.]).to(device), reduction='mean')",
        "nn.CrossEntropyLoss(weight=(1, 2, 5), reduction='sum')",
    ],
    "entry(y, 1, 2, 5)*softmax": ["LogisticRegression(class_weight={1: 2, 0: 1, 2: 5})"],
    "entry(y, 1, 2)*torch.MultiMarginLoss(2)": ["F.multi_margin_loss(p=2, weight=[1, 2])"],
    "entry(y, 1, 2)*focal(2)": ["keras.CategoricalFocalCrossentropy(alpha=[1, 2])"],
    "keras.SquaredHinge": ["tf.losses.squared_hinge", "keras.losses.squared_hinge"],
    "keras.Hinge": ["tf.losses.Hinge()"],
    "lightgbm.multiclassova": ["multiclass_ova", "lightgbm.ova"],
    "ww(relu(t) + sigmoid(t))": ["ww(tf.nn.relu(t) + torch.sigmoid(t))"],
}


@pytest.mark.parametrize("plain, text", [(p, text) for p in SAME for text in SAME[p]])
def test_same_tree_as_the_plain_spelling(plain, text):
    assert read_loss(text).formula == read_loss(plain).formula


@pytest.mark.parametrize(
    "text, advice",
    [
        ("tf.losses.MAE", "2*mae/K"),
        ("keras.losses.mean_absolute_error", "2*mae/K"),
        ("nn.Softmax", "a layer"),
        ("nn.Softmax()", "a layer"),
        ("2*tf.nn.softmax", "a layer"),
        ("tf.losses.log_loss", "ova(logistic)/K"),
        ("nn.NLLLoss()", "-s[y]"),
        ("ww(tf.losses.hinge)", "not a phi"),
        ("tf.losses.squared_hinge(s[y])", "not a phi"),
    ],
)
def test_a_library_name_is_not_taken_for_its_namesake(text, advice):
    with pytest.raises(Withdrawn) as refusal:
        read_loss(text)
    assert advice in str(refusal.value)


@pytest.mark.parametrize(
    "text, advice",
    [
        ("nn.CrossEntropyLoss([1, 2, 5])", "by keyword"),
        ("nn.CrossEntropyLoss(weight=2)", "for each class"),
        ("nn.CrossEntropyLoss(weight=[1, -2])", "at least 0"),
        ("nn.CrossEntropyLoss(weight=[1, 2], label_smoothing=0.1)", "weights each log"),
        ("nn.MultiLabelSoftMarginLoss(weight=[1, 2])", "weights each score"),
        ("nn.CrossEntropyLoss(ignore_index=0)", "only as -100"),
        ("nn.CrossEntropyLoss(reduction='median')", "only as mean or sum or none"),
        ("nn.BCEWithLogitsLoss(reduction='sum')", "only as mean"),
        ("F.cross_entropy(q, y)", "too many"),
        ("keras.CategoricalCrossentropy(True, from_logits=True)", "twice"),
        ("keras.CategoricalHinge(from_logits=False)", "only as true"),
        ("keras.CategoricalFocalCrossentropy(label_smoothing=0.1)", "only as 0"),
        ("LogisticRegression(solver='liblinear')", "only as lbfgs"),
        ("LogisticRegression(class_weight='balanced')", "for each class"),
        ("LogisticRegression(class_weight={1: 2, 2: 5})", "every class"),
        ("LinearSVC(class_weight={0: 1, 1: 2})", "only as none"),
        ("focal(2, reduction='mean')", "no keyword"),
    ],
)
def test_an_argument_that_would_change_the_loss_is_never_dropped(text, advice):
    with pytest.raises(InputError, match=advice):
        read_loss(text)


@pytest.mark.parametrize(
    "text, meant",
    [
        ("nn.CrossEntropyLos", "torch.CrossEntropyLoss"),
        ("focal_loss", "focal"),
        ("breir", "brier"),
        ("mse", None),
        ("softmin", None),
        ("nn.MultiLabelMarginLoss", None),
        ("nn.HingeEmbeddingLoss", None),
        ("keras.losses.BinaryFocalCrossentropy", None),
        ("keras.losses.KLDivergence", None),
    ],
)
def test_only_a_misspelt_name_gets_a_suggestion(text, meant):
    with pytest.raises(InputError, match="unknown name") as refusal:
        read_loss(text)
    assert str(refusal.value).partition("did you mean ")[2].partition("?")[0] == (meant or "")
