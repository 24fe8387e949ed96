"""Times claims, curves and risk bounds. Usage: claims.py [PATTERN for the rows]"""

import re
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product

from measure import measure, rc, table

BINARY = "delta_max >= delta_binary"
PHI = ["hinge", "modulus", "squared", "squared_hinge", "exp", "logistic", "kink(1/2)"]
POWER = "zhang(psi=-t^({0})/({0}), phi=t) on [0,inf]"
ROWS_5_AND_6 = ["zhang(psi=-t, phi=abs(t)^({0})/({0}))", "zhang(psi=-t, phi=max(0,t)^({0})/({0}))"]
TABLE_4 = [
    "zhang(psi=-t, phi=exp(t))",
    "zhang(psi=-log(t), phi=t) on positive",
    *map(POWER.format, ("1/4", "1/2")),
    "zhang(psi=-t, phi=log(1+exp(t)))",
    *(row.format(a) for row in ROWS_5_AND_6 for a in ("2", "5/2", "3")),
    "zhang(psi=-t, phi=(2t-1)^2)",
]
OUT_OF_RANGE = [POWER.format("3/4"), *(row.format("3/2") for row in ROWS_5_AND_6)]
DECOUPLED = ["softmax", *(f"ova({phi})" for phi in PHI[2:6]), *TABLE_4]
LLW = ["llw(squared)", "llw(exp)", "llw(logistic)"]
CONVEX = [f"{family}({phi})" for family in ("ww", "cs", "llw", "ova", "zzh") for phi in PHI]
CONVEX += ["softmax", "liu", "liu(K-1)", *TABLE_4, *OUT_OF_RANGE]
NOT_CALIBRATED = ["ww(hinge)", "ova(hinge)", "cs(hinge)", "cs(exp)", "cs(logistic)", "zzh(exp)"]
AGAINST_7 = ["kink(1)", "(1+t)^2 + (2t-1)_+^2", "(1+t)^2 + 10*t^4", "e^t + e^(10t)/100"]

Case = Callable[[str, int | str, str | None], object]


def claim(text: str, eps: str | None = None) -> Callable[..., str]:
    return lambda loss, classes, scores: rc.prove(text, loss, classes, eps, scores=scores).verdict


def band(loss: str, classes: int, scores: str | None) -> str:
    return "wider" if rc.curve(loss, classes, scores=scores).shortfall else "1e-3 wide"


def risk(excess: str) -> Callable[..., str]:
    def run(loss: str, classes: int, scores: str | None) -> str:
        found = rc.risk_bound(loss, classes, excess, scores=scores)
        return "further" if found.shortfall else "within 1%"

    return run


def width(loss: str, classes: int, scores: str | None) -> str:
    return "wider" if rc.delta_max(loss, classes, "1/4", scores=scores).stopped else "1e-9 wide"


def ratio(loss: str, classes: int) -> tuple[Fraction | float, int]:
    bound = rc.delta_max(loss, classes, "1/4")
    return bound.lower / bound.upper, len(bytes(bound.certificate))


# The title, the call, the losses, the class counts and the result to expect.
ROWS: list[tuple[str, Case, list[str], list[int | str], str]] = [
    (f"`{BINARY}`", claim(BINARY), [*LLW, "ww(squared_hinge)"], [3, 4], "refuted"),
    (f"`{BINARY}` on 0.88..0.99", claim(BINARY, "0.88..0.99"), ["llw(exp)"], [3], "proved"),
    ("`delta_max >= eps`", claim("delta_max >= eps"), ["llw(hinge)"], [3, 4, 5], "proved"),
    (
        f"`{BINARY} - 1e-4`",
        claim(f"{BINARY} - 1e-4"),
        ["ww(exp)", "ww(logistic)", "softmax"],
        [3],
        "proved",
    ),
    ("`calibrated`", claim("calibrated"), [*NOT_CALIBRATED, "llw(kink(1/2))"], [3, 4], "refuted"),
    ("`calibrated`", claim("calibrated"), ["liu"], [2], "refuted"),
    ("`calibrated`", claim("calibrated"), ["liu"], [3], "proved"),
    ("`curve`", band, CONVEX, [3], "1e-3 wide"),
    ("`risk`, excess 0.01", risk("0.01"), CONVEX, [3], "within 1%"),
    ("`risk`, excess 0.2", risk("0.2"), CONVEX, [3], "within 1%"),
    (f"`{BINARY}`", claim(BINARY), [*DECOUPLED, "llw(hinge)"], ["all"], "proved"),
    (f"`{BINARY}`", claim(BINARY), [*OUT_OF_RANGE, *LLW, "ova(hinge)"], ["all"], "refuted"),
    (
        "the corrected Theorem 5.19",
        claim("delta_max >= (2-eps)*delta_binary(eps/(2-eps))"),
        [*LLW, "llw(hinge)"],
        ["all"],
        "proved",
    ),
    ("`delta_max >= eps^2/2`", claim("delta_max >= eps^2/2"), ["softmax"], ["all"], "proved"),
    ("`calibrated`", claim("calibrated"), [*DECOUPLED, *LLW, "llw(hinge)"], ["all"], "proved"),
    ("`condition7`", claim("condition7"), [*LLW, "llw(hinge)"], ["all"], "proved"),
    ("`condition7`", claim("condition7"), [f"llw({phi})" for phi in AGAINST_7], ["all"], "refuted"),
    ("`bound`, eps = 1/4", width, DECOUPLED, [3, 10, 1000], "1e-9 wide"),
]
RATIOS = [*LLW, "gce(1/2)", "focal(2)", "label_smoothing(1/10)", "ww(exp)"]


def _case(row: int, loss: str, classes: int | str) -> object:
    name, _, scores = loss.partition(" on ")
    return ROWS[row][1](name, classes, scores or None)


def _lines(pattern: str) -> Iterator[list[object]]:
    for row, (title, _, losses, counts, expected) in enumerate(ROWS):
        cases = [c for c in product(losses, counts) if re.search(pattern, f"{title} {c[1]} {c[0]}")]
        runs = {case: measure(_case, row, *case) for case in cases}
        if runs:
            missed = [f"`{case[0]}`" for case, run in runs.items() if run.value != expected]
            slowest = max(runs, key=lambda case: runs[case].seconds)
            yield [
                title,
                ", ".join(map(str, counts)),
                f"{expected}: {len(runs) - len(missed)} of {len(runs)}"
                + f", not {', '.join(missed)}" * bool(missed),
                f"{runs[slowest].seconds:.2f} (`{slowest[0]}`)",
                round(max(run.megabytes for run in runs.values())),
            ]


def _ratios(loss: str) -> list[str]:
    runs = [measure(ratio, loss, classes) for classes in (10, 100, 1000)]
    cells = [
        f"{int(x.value[0] * 1000) / 1000}, {x.seconds:.1f} s, {x.value[1] // 1000} kB" for x in runs
    ]
    return [f"`{loss}`", *cells]


def main(pattern: str = "") -> None:
    table(["task", "K", "result", "slowest s", "peak MB"], _lines(pattern))
    losses = [loss for loss in RATIOS if re.search(pattern, f"ratio {loss}")]
    table(["lower/upper at eps = 1/4", "K = 10", "K = 100", "K = 1000"], map(_ratios, losses))


if __name__ == "__main__":
    main(*sys.argv[1:])
