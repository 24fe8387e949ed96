"""Claims files as people write them, and as an earlier release stored them."""

import pytest

from rigorous_calib._api.claims_file import read_claims
from rigorous_calib._api.regenerate import regenerate
from rigorous_calib._trusted.errors import InputError

ENTRY = """\
[[entry]]
name = "{name}"
kind = "delta_max"
loss = '{loss}'
classes = 2
eps = {eps}
expect = {eps}
source = "Table 2"
note = ""
"""


def written(folder, *entries):
    path = folder / "claims.toml"
    path.write_text("".join(ENTRY.format(**entry) for entry in entries), "utf-8")
    return path


def test_a_plus_sign_and_an_empty_note(tmp_path):
    [entry] = read_claims(written(tmp_path, {"name": "a", "loss": "llw(hinge)", "eps": "+0.25"}))
    assert (entry.subject["eps"], entry.expect, entry.note) == ("1/4", (0.25, 0.25), "")


@pytest.mark.parametrize(
    "key, text",
    [
        ("loss", r"llw(2\frac{1}{2} (1+t)_+)"),
        ("loss", r"\log{q_y}^2"),
        ("loss", "llw(|2|t|-1|)"),
        ("loss", r"\sum_{k=1}^K s_k^2 - s_1"),
        ("loss", "tf.losses.MAE"),
        ("loss", "nn.Softmax"),
        ("eps", r"'1\frac{1}{4}'"),
    ],
)
def test_a_spelling_that_is_no_longer_read_fails_its_entry_alone(tmp_path, key, text):
    good = {"name": "good", "loss": "llw(hinge)", "eps": "0.25"}
    path = written(tmp_path, good | {"name": "old", key: text}, good)
    old, new = regenerate(path, check=False)
    assert len(old.faults) == 1 and f"key '{key}'" in old.faults[0]
    assert new.faults == [] and "1/4" in new.conclusion


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("'mae'", r'"-\log q_y"', "single quotes"),
        ("'mae'", r'"\frac12 (1 - q_y)"', "single quotes"),
        ("classes =", "classes\u00a0=", "no-break"),
        ("[[entry]]", "```toml\n[[entry]]", "backticks"),
        ("\n", "\r", "line ends"),
        ('"Table 2"', "“Table 2”", "straight quotes"),
        ('"a"', '"é"', "A-Z"),
    ],
)
def test_a_slip_in_pasting_is_named(tmp_path, old, new, cause):
    path = tmp_path / "claims.toml"
    path.write_bytes(ENTRY.format(name="a", loss="mae", eps=1).replace(old, new).encode())
    with pytest.raises(InputError, match=cause):
        read_claims(path)
