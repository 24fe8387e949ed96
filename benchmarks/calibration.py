"""Asks whether losses in use today are calibrated, at K = 10, at K = 1000 and for every K."""

from collections.abc import Iterator

from measure import measure, rc, table

LOSSES = [
    "focal(2)",
    "gce(7/10)",
    "label_smoothing(1/10)",
    "softmax + 2*mae",
    "(1 - q[y]) + (1 - q[y])^2/2",
    "ova(sigmoid(t)^2*softplus(t))",
    "ww(squared_hinge)",
    "entmax(3/2)",
    "1 - q[y]/sqrt(sum(q[k]^2 for k))",
    "log(q[y])/sum(log(q[k]) for k) + 4*mae",
    "ww(hinge)",
    "ova(sigmoid)",
]


def verdict(loss: str, classes: int | str) -> str:
    return rc.prove("calibrated", loss, classes, timeout=30).verdict


def rows() -> Iterator[list[object]]:
    for loss in LOSSES:
        runs = [measure(verdict, loss, classes) for classes in (10, 1000, "all")]
        cells = [f"{run.value}, {run.seconds:.2f} s" for run in runs]
        yield [f"`{loss}`", *cells, f"{max(run.megabytes for run in runs):.0f}"]


if __name__ == "__main__":
    table(["loss", "K = 10", "K = 1000", "every K", "peak MB"], rows())
