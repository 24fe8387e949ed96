"""The leaves of a cover, as a value that costs little to change."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from ..checker.checker import Checker, _with
from ..cover.cells import Cover
from ..cover.clearance import Leaf
from ..intervals.ends import INF, End


class _Node(NamedTuple):
    """`leaf` has the number 0. Number n of branch r stands for 2n + r + 1."""

    leaf: Leaf | None
    branches: tuple["_Node | None", ...]
    least: End  # of the clearances here and below


def _changed(node: _Node | None, changes: Mapping[int, Leaf | None]) -> _Node | None:
    """None removes a leaf. Only the nodes over a change are made anew."""
    if not changes:
        return node
    leaf, old = (node.leaf, node.branches) if node else (None, (None, None))
    leaf = changes.get(0, leaf)
    branches = tuple(
        _changed(old[r], {(n - 1) // 2: x for n, x in changes.items() if n and (n - 1) % 2 == r})
        for r in (0, 1)
    )
    clearances = [x.least for x in branches if x] + ([leaf.clearance] if leaf else [])
    return _Node(leaf, branches, min(clearances)) if clearances else None


def _numbers(node: _Node | None) -> list[int]:
    if node is None:
        return []
    below = [2 * n + r + 1 for r, branch in enumerate(node.branches) for n in _numbers(branch)]
    return [0, *below] if node.leaf else below


@dataclass(frozen=True, eq=False)
class _Leaves(Mapping[int, Leaf]):
    root: _Node | None

    def __getitem__(self, number: int) -> Leaf:
        node, n = self.root, number
        while node and n > 0:
            node, n = node.branches[(n - 1) % 2], (n - 1) // 2
        if n < 0 or node is None or node.leaf is None:
            raise KeyError(number)
        return node.leaf

    def __iter__(self) -> Iterator[int]:
        return iter(sorted(_numbers(self.root)))

    def __len__(self) -> int:
        return len(_numbers(self.root))


def with_leaves(cover: Cover, changes: Mapping[int, Leaf | None], forgotten: End = INF) -> Cover:
    """`forgotten` is the least clearance of the further leaves that it will not hold."""
    old = cover.leaves
    root = _changed(old.root if isinstance(old, _Leaves) else _changed(None, old), changes)
    forgotten = min(forgotten, cover.forgotten)
    least = min(forgotten, root.least) if root else forgotten
    return replace(cover, leaves=_Leaves(root), least=least, forgotten=forgotten)


def forgetting(checker: Checker, numbers: Iterable[int]) -> Checker:
    """These leaves still count for the floor, but can no longer be refined."""
    (cover,) = checker.facts.every(Cover)
    gone = {n: cover.leaves[n].clearance for n in numbers}
    cover = with_leaves(cover, dict.fromkeys(gone), min(gone.values(), default=INF))
    return _with(checker, facts=checker.facts.adding([cover]))
