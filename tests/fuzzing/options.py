"""Types targets, decoders and ranges. Each is read as it was meant, or refused as bad input."""

import random
import tempfile
import warnings
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

from gmpy2 import mpq

import rigorous_calib as rc
from rigorous_calib._api.posing import pose, warn_about
from rigorous_calib._trusted.checker.conclusion import problem_of
from rigorous_calib._trusted.errors import InputError
from rigorous_calib._trusted.expansion.algebra import Algebra
from rigorous_calib._trusted.formulas.ranges import Limits
from rigorous_calib._trusted.targets.expansion import in_scores

from .files import Failure

SEARCHED = 0.0  # the share of the problems that a short search is tried on
LOSS = "sum((s[k] - [k == y])^2 for k)"
NOISE = [*"()[]{},;:.|^/*-+= \n\t\"'\\_0123456789aykKsqe∈−²½٣\0\ud800", "..", "1e999", "1/0", "nan"]
NOISE += ["inf", " in ", " for k", "!=", "<", "max", "log", "sqrt", "9" * 1200, "^999", "(" * 300]
NOISE += ["sum(", "entry(", "bit(", "kth(", "topsum(", "s[9]", "q", "argmax", "top", "-1", "\r"]
TARGETS = ["abstain(1/4)", "top(2)", "hamming", "defer", "abs(a - y)", "[a != y]*(1 + [y == 0])"]
TARGETS += [
    "entry(y, 1, 2, 3, 4)*[a < y]",
    "sum([k <= a]*[k > y] for k)",
    "[bit(a, 0) != bit(y, 0)]",
]
DECODERS = ["argmax(s)", "argmax(q, 3/4)", "bayes", "count", "signs", "thresholds(1/2, 3/2)"]
DECODERS += ["argmin(abs(s[0] - k) for k)", "argmax(s[k] - max(s[j] for j != k) for k)"]
DECODERS += [
    "argmax(kth(1, s), topsum(2, s), 0)",
    "argmax(log(q), -1)",
    "argmax(entry(k,1,2,3)*q[k] for k)",
]
FAMILIES = ["w*softmax", "focal(w)", "gce(w)", "(1 - q[y])^w/w", "ww(exp(w*t))", "-log(w + q[y])"]


def _number(draw):
    """A number, and one way to write it."""
    x = Fraction(draw.randint(-20, 40), draw.choice([1, 1, 1, 2, 4, 10, 3, 1000]))
    if draw.random() < 0.02:
        power = draw.choice([-900, -300, -30, 30, 300, 900])
        return x.numerator * Fraction(10) ** power, f"{x.numerator}e{power}"
    spellings = [str(x), f"{x.numerator}/{x.denominator}"]
    if x.denominator % 3:
        spellings += [f"{float(x):.3f}", f"{float(x):g}", f"{x * 1000}e-3"]
    return x, draw.choice(spellings)


def _cells(draw, classes):
    cells = [[_number(draw) for _ in range(classes)] for _ in range(draw.randint(2, 5))]
    return ([[cell[i] for cell in row] for row in cells] for i in (0, 1))


def matrix(draw, classes):
    costs, cells = _cells(draw, classes)
    rows = [draw.choice([",", ", ", " "]).join(row) for row in cells]
    bracketed = "[" + ", ".join(f"[{row}]" for row in rows) + "]"
    return draw.choice([bracketed, draw.choice([";", "; ", "\n"]).join(rows)]), costs


def spreadsheet(draw, classes):
    costs, cells = _cells(draw, classes)
    delimiter, has_labels = draw.choice(",;\t"), draw.random() < 0.5
    if draw.random() < 0.3:
        quote = '"' * (delimiter == ",")
        cells = [[quote + x.replace(".", ",") + quote for x in row] for row in cells]
    name = draw.choice(["act {}", "a{}", "é{}", '"x, {}"'])
    rows = [[name.format(a)] * has_labels + row for a, row in enumerate(cells)]
    if draw.random() < 0.6:
        corner = [draw.choice(["", "action"])] * has_labels
        rows.insert(0, corner + [f"y{y}" for y in range(classes)])
        rows[:0] = [["Costs"]] * draw.randint(0, 1)
    ending = delimiter * draw.choice([0, 0, 2]) + draw.choice(["\n", "\r\n", "\n\n"])
    return "\ufeff" * draw.randint(0, 1) + ending.join(map(delimiter.join, rows)), costs


def _expression(draw, leaves, depth):
    """A formula, and the function of the leaves' values that it means."""
    if depth == 0 or draw.random() < 0.15:
        x, text = _number(draw)
        leaf = draw.choice([*leaves, *leaves, None])
        return (leaf, lambda at: at[leaf]) if leaf else (f"({text})", lambda at: x)
    (a, f), (b, g) = (_expression(draw, leaves, depth - 1) for _ in range(2))
    return draw.choice(
        [
            (f"({a} + {b})", lambda at: f(at) + g(at)),
            (f"({a} - {b})", lambda at: f(at) - g(at)),
            (f"({a}*{b})", lambda at: f(at) * g(at)),
            (f"(-{a}^2)", lambda at: -(f(at) ** 2)),
            (f"({a}/2)", lambda at: Fraction(f(at), 2)),
            (f"abs({a})", lambda at: abs(f(at))),
            (f"max({a}, {b})", lambda at: max(f(at), g(at))),
            (f"min({a}, {b})", lambda at: min(f(at), g(at))),
        ]
    )


def formula(draw, classes):
    text, cost = _expression(draw, ["a", "y", "K", "[a < y]", "[a != y]"], 3)

    def at(a, y):
        return {"a": a, "y": y, "K": classes, "[a < y]": int(a < y), "[a != y]": int(a != y)}

    return text, [[cost(at(a, y)) for y in range(classes)] for a in range(classes)]


def _damaged(text, draw):
    for _ in range(draw.randint(1, 3)):
        i, j = sorted(draw.randint(0, len(text)) for _ in range(2))
        piece = draw.choice([draw.choice(NOISE), draw.choice(NOISE), "", text[i:j]])
        text = text[:i] + piece + text[i + draw.choice([0, 1, 1, 3]) :]
    return text


def _posed(draw, counts, name, loss, classes, **options):
    """The problem as a certificate would state it, or None."""
    try:
        with warnings.catch_warnings(action="ignore"):
            warn_about(posed := pose(loss, classes, **options))
        assert problem_of(posed.problem.to_json() | {"kind": "claim"}) == posed.problem
        if draw.random() < SEARCHED:
            counts["also searched"] += 1
            with warnings.catch_warnings(action="ignore"), suppress(TimeoutError):
                rc.prove("calibrated", loss, classes, timeout=0.3, **options)
    except InputError:
        counts[f"{name}, refused"] += 1
        return None
    except Exception as crash:
        shown = {key: x.read_bytes() if isinstance(x, Path) else x for key, x in options.items()}
        raise Failure(f"a crash: {crash!r}", ascii((loss, classes, shown))) from crash
    counts[f"{name}, read"] += 1
    return posed.problem


def _require_equal(read, meant, typed):
    if read != meant:
        raise Failure(f"MISREAD as {read}, not {meant}", ascii(typed))


def target_round(draw, folder, counts):
    classes, kind = draw.randint(2, 4), draw.choice([matrix, spreadsheet, formula])
    text, costs = kind(draw, classes)
    if is_damaged := draw.random() < 0.6:
        text = _damaged(
            draw.choice([text, draw.choice(TARGETS)]) if kind is formula else text, draw
        )
    target = text
    if kind is spreadsheet:
        (target := folder / "costs.csv").write_bytes(text.encode(errors="surrogatepass"))
    name = "damaged " * is_damaged + "targets"
    problem = _posed(draw, counts, name, "softmax", classes, target=target, decode="bayes")
    if problem and not is_damaged and not problem.is_zero_one:
        _require_equal(list(map(list, problem.target.rows)), costs, (text, classes))


def decoder_round(draw, folder, counts):
    classes = draw.randint(2, 4)
    scores = {f"s[{k}]": _number(draw)[0] for k in range(classes)}
    texts, functions = zip(*(_expression(draw, [*scores], 2) for _ in range(classes)), strict=True)
    word, sign = draw.choice([("argmax", 1), ("argmin", -1)])
    text, options = f"{word}({', '.join(texts)})", {}
    if is_damaged := draw.random() < 0.6:
        text = draw.choice([text, *DECODERS])
        text = draw.choice([text, _damaged(text, draw), _damaged(text, draw)])
        options["target"] = draw.choice([None, None, *TARGETS])
        options["dim"] = draw.choice([None, None, 1, "K-1", _damaged("K+1", draw)])
    name = "damaged " * is_damaged + "decoders"
    problem = _posed(draw, counts, name, LOSS, classes, decode=text, **options)
    if problem and not is_damaged and not problem.is_zero_one:
        at = Limits(list(map(mpq, scores.values())))
        nodes = in_scores(problem, (1,) * classes, Algebra())[0][classes:]
        _require_equal([at[x].lo for x in nodes], [sign * f(scores) for f in functions], text)


def range_round(draw, folder, counts):
    (lo, first), (hi, last) = sorted(_number(draw) for _ in range(2))
    ends = draw.choice([f"[{first},{last}]", f"[ {first} , {last} ]", f"{first}..{last}"])
    text = "w" + draw.choice([" in ", "=", " ∈ ", r" \in ", ": "]) + ends
    if is_damaged := draw.random() < 0.6:
        text = _damaged(text, draw)
    name = "damaged " * is_damaged + "ranges"
    problem = _posed(
        draw, counts, name, draw.choice(FAMILIES), draw.choice([3, "all"]), parameters=text
    )
    if problem and not is_damaged:
        _require_equal(problem.parameters, (("w", lo, hi),), text)


def fuzz(seed, counts: Counter):
    draw = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        play = draw.choice([target_round, target_round, decoder_round, range_round])
        play(draw, Path(folder), counts)
