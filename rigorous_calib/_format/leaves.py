"""Writes the leaves of a tree of boxes."""

from collections.abc import Mapping, Sequence

from gmpy2 import mpq

from .._trusted.pointwise.model import Model
from .._trusted.pointwise.slopes import Risk
from .._trusted.reading import Json

PLAIN: Json = [{}]  # the tree of one box, bounded by interval evaluation


def named(texts: Sequence[str], spans: Mapping[str, slice], size: int, has_sum: bool) -> Json:
    """A leaf from its slopes, its multipliers of pairs and that of the sum. Zeros are left out."""
    slopes = {name: x for name, span in spans.items() if (x := texts[span]).count("0") < len(x)}
    pairs = texts[size : len(texts) - has_sum]
    leaf: Json = {"slopes": slopes} if slopes else {}
    if pairs.count("0") < len(pairs):
        leaf["pairs"] = pairs
    if has_sum and texts and texts[-1] != "0":
        leaf["sum"] = texts[-1]
    return leaf


def leaf(model: Model, numbers: Sequence[mpq], risk: Risk | None = None) -> Json:
    """For numbers in the order of `Risk.numbers`, of the model's own risk by default."""
    risk = risk or model.risk
    has_sum = model.graph.region.total is not None
    return named(list(map(str, numbers)), risk.spans, risk.size, has_sum)


def cut(a: int, b: int, level: mpq | str) -> Json:
    return {"cut": [a, b], "at": str(level)}
