"""Bounds at many points, kept as text, which is small and quick to send to another process."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple, cast

from gmpy2 import mpq

from ..cover.clearance import Bounds
from ..intervals.ends import End, is_finite
from ..problem.target import Point

Layer = Mapping[str, str]  # from the name of a point to a lower bound there


def name(p: Point) -> str:
    return " ".join(map(str, p))


def written(bounds: Mapping[Point, End]) -> dict[str, str]:
    return {name(p): str(bound) for p, bound in bounds.items() if is_finite(bound)}


def merged(layers: Iterable[Layer]) -> dict[str, str]:
    """The best bound at each point."""
    best: dict[str, str] = {}
    for layer in layers:
        ties = {key: max(best[key], layer[key], key=mpq) for key in layer if key in best}
        best.update(layer.items())
        best.update(ties)
    return best


class Table(NamedTuple):
    layers: tuple[Layer, ...]

    def get(self, p: Point, default: End, /) -> End:
        key = name(p)
        return max([mpq(layer[key]) for layer in self.layers if key in layer], default=default)


def joined(parts: Iterable[Bounds]) -> Table:
    """Each layer is over twice as large as the next, so they are few, and seldom copied."""
    layers: list[Layer] = []
    for part in parts:
        new = part.layers if isinstance(part, Table) else [written(cast(Mapping, part))]
        for layer in new:
            while layers and len(layers[-1]) <= 2 * len(layer):
                layer = merged([layers.pop(), layer])
            layers.append(MappingProxyType(layer) if type(layer) is dict else layer)
    return Table(tuple(layers))
