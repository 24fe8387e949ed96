"""Covers: a damaged step for each hypothesis."""

import random
from itertools import combinations, pairwise

import pytest
from flint import fmpq_mat
from gmpy2 import mpq
from proofs import (
    alone,
    example,
    facts,
    problem,
    refused,
    rejected,
    step,
    upgraded,
)

from rigorous_calib._trusted.checker.knots import interpolate, lower_hull
from rigorous_calib._trusted.cover.polytopes import HalfSpace, Polytope, root
from rigorous_calib._trusted.errors import Rejected

HINGE = "ww(hinge)"
GRAPH = step(example(), "graph")


def corners(size, cuts):
    """By solving every choice of constraints."""
    rows = [([int(i == k) for i in range(size)], 0) for k in range(size)] + cuts
    for chosen in combinations(rows, size - 1):
        matrix = fmpq_mat([[1] * size, *(normal for normal, _ in chosen)])
        if matrix.det():
            p = matrix.solve(fmpq_mat([[1], *([level] for _, level in chosen)])).entries()
            if all(sum(a * x for a, x in zip(n, p, strict=True)) >= c for n, c in rows):
                yield tuple(mpq(str(x)) for x in p)


@pytest.mark.parametrize("seed", range(25))
def test_derived_vertices_are_all_the_vertices(seed):
    draw, size = random.Random(seed), 3 + seed % 3
    cuts = [([draw.randint(-3, 4) for _ in range(size)], draw.randint(-1, 1)) for _ in range(4)]
    units = tuple(tuple(mpq(int(i == k)) for i in range(size)) for k in range(size))
    cell = Polytope(units, tuple(2**size - 1 - 2**k for k in range(size)), size)
    for normal, level in cuts:
        cell = cell.split(HalfSpace(normal, mpq(level)))[1]
    assert sorted(cell.vertices) == sorted(set(corners(size, cuts)))


@pytest.mark.parametrize("symmetric", [True, False])
def test_root(symmetric):
    cuts = [
        ([4, -4, 0, 0], 1),
        ([1, 0, -1, 0], 0),
        ([0, 0, 1, -1] if symmetric else [1, 0, 0, -1], 0),
    ]
    given = problem(HINGE if symmetric else "exp(s[0] - s[y])", 4)
    assert set(root(given, 4, given.cases(4)[0], mpq(1, 4)).vertices) == set(corners(4, cuts))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda cover, part: part["cells"].pop(), "not covered"),
        (lambda cover, part: part["cells"].append({}), "goes on after"),
        (lambda cover, part: part["cells"][0].update(at="5"), "misses its cell"),
        (lambda cover, part: part["vertices"].pop(0), "no finite bound"),
        (lambda cover, part: part["cells"].__setitem__(2, {}), "does not reach"),
        (lambda cover, part: part["cells"][3].update(scores=["0", "0", "0"]), "does not reach"),
        (lambda cover, part: cover.update(roots=[]), "1 are needed"),
        (lambda cover, part: cover.update(floor=[]), "leaves"),
        (lambda cover, part: cover.update(floor=[["-1/4", "0"]]), "leaves"),
        (lambda cover, part: cover["floor"].append(["2", "1"]), "leaves"),
        (lambda cover, part: cover["floor"].append(["1", "0"]), "not decrease"),
        (lambda cover, part: cover["floor"].append(["1/4", "1"]), "not decrease"),
    ],
)
def test_damaged_cover(damage, reason):
    document = example()
    cover = step(document, "cover")
    damage(cover, cover["roots"][0])
    rejected(document, reason)


def test_floor_is_shifted_to_what_the_cells_prove():
    cover = step(example(), "cover")
    assert facts(HINGE, 3, GRAPH, cover | {"floor": [["1/4", "7"]]}).lower(mpq(1)) == mpq(1, 10)
    peak = facts(HINGE, 3, GRAPH, cover | {"floor": [["1/4", "0"], ["1/3", "1/2"], ["1", "1/2"]]})
    assert peak.lower(mpq(1, 3)) == mpq(1, 5)
    assert peak.lower(mpq(1, 5)) == 0


def test_unsymmetric_loss_needs_every_pair():
    document = upgraded("weights")
    assert len(step(document, "cover")["roots"]) == 6
    del step(document, "cover")["roots"][1:]
    rejected(document, "6 are needed")


@pytest.mark.parametrize(
    ("name", "rule"), [("cover", "cover"), ("cover", "witness"), ("at", "at"), ("binary", "binary")]
)
def test_rule_needs_admissibility(name, rule):
    refused("bounded below", "llw(exp)", 3, step(upgraded(name), rule), admissible=[4])


def test_cover_is_for_one_class_count():
    with pytest.raises(Rejected, match="for one K"):
        alone(HINGE, "all", step(example(), "cover"))


@pytest.mark.parametrize("seed", range(10))
def test_lower_hull_lies_under_its_points(seed):
    draw = random.Random(seed)
    points = [(mpq(draw.randint(1, 20)), mpq(draw.randint(-9, 9))) for _ in range(8)]
    hull = lower_hull(points)
    slopes = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in pairwise(hull)]
    assert all(interpolate(hull, x) <= y for x, y in points) and slopes == sorted(slopes)


@pytest.mark.parametrize(
    ("limit", "value", "reason"),
    [
        ("limits.CELL_VERTICES", 3, "too many vertices"),
        ("limits.TREE_DEPTH", 5, "cuts deep"),
        ("limits.KNOTS", 0, "knots"),
        ("expansion.expansion.GRAPH_WORK", 5, "too large"),
    ],
)
def test_limit(monkeypatch, limit, value, reason):
    monkeypatch.setattr(f"rigorous_calib._trusted.{limit}", value)
    rejected(example(), reason)


@pytest.mark.parametrize("eps", ["0", "-1", "2"])
def test_eps_of_an_enclosure_lies_in_its_range(eps):
    rejected(upgraded("cover", eps=eps, lower="0", upper=None), "not in")


def test_repeated_cut_makes_no_edge_of_a_diagonal():
    cuts = [([1, 1, -1, -1], 0)] * 2 + [([3, 0, 1, -2], 0)]
    units = tuple(tuple(mpq(int(i == k)) for i in range(4)) for k in range(4))
    cell = Polytope(units, tuple(15 - 2**k for k in range(4)), 4)
    for normal, level in cuts:
        cell = cell.split(HalfSpace(normal, mpq(level)))[1]
    assert sorted(cell.vertices) == sorted(set(corners(4, cuts)))
