"""A vertex on an edge gets the chord of its ends' bounds on G, and the search lists few others."""

import json
import random

import pytest
from gmpy2 import mpq
from proofs import derived, rejected, step

import rigorous_calib as rc
from rigorous_calib._trusted.cover.cells import Cover
from rigorous_calib._trusted.cover.clearance import Leaf, chord
from rigorous_calib._trusted.cover.polytopes import HalfSpace, Polytope
from rigorous_calib._trusted.intervals.ends import NEG_INF

A, B = (mpq(1), mpq(0)), (mpq(0), mpq(1))
QUARTER = (mpq(3, 4), mpq(1, 4))


def simplex(size):
    corners = tuple(tuple(mpq(int(i == k)) for i in range(size)) for k in range(size))
    return Leaf(Polytope(corners, tuple(2**size - 1 - 2**k for k in range(size)), size), 0, 1)


def bounds(leaf):
    return dict(zip(leaf.cell.vertices, leaf.wrong, strict=True))


def parts(g, normal=(0, 1), level="1/4"):
    return list(map(bounds, simplex(2).told(g).split(HalfSpace(normal, mpq(level)), g)))


def test_chord_weighs_the_nearer_end_more_from_either_side():
    g = {A: mpq(8), B: mpq(0)}
    assert parts(g) == [{A: 8, QUARTER: 6}, {B: 0, QUARTER: 6}]
    assert parts(g, (1, 0), mpq(3, 4)) == [{B: 0, QUARTER: 6}, {A: 8, QUARTER: 6}]


@pytest.mark.parametrize(("listed", "used"), [(mpq(7), 7), (mpq(5), 6), (NEG_INF, 6)])
def test_better_of_the_chord_and_a_listed_bound_is_used(listed, used):
    assert parts({A: mpq(8), B: mpq(0), QUARTER: listed})[0][QUARTER] == used


@pytest.mark.parametrize("end", [A, B])
def test_chord_needs_a_bound_at_both_ends(end):
    assert parts({end: mpq(8)})[0][QUARTER] is NEG_INF


@pytest.mark.parametrize("sign", [1, -1])
def test_long_chord_is_rounded_down(sign):
    x = sign * mpq(3**200 + 1, 3**200)
    assert x - mpq(1, 2**200) < chord(x, x, mpq(1, 3)) < x
    assert chord(mpq(sign, 7), mpq(0), mpq(1, 3)) == mpq(2 * sign, 21)


@pytest.mark.parametrize("seed", range(10))
def test_bounds_stay_under_a_concave_function_and_on_a_linear_one(seed):
    draw, size = random.Random(seed), 3 + seed % 3
    planes = [[draw.randint(-9, 9) for _ in range(size)] for _ in range(1 + seed % 2 * 3)]

    def least(p):
        return min(sum(a * x for a, x in zip(plane, p, strict=True)) for plane in planes)

    leaf = simplex(size)
    leaf = leaf.told({p: least(p) for p in leaf.cell.vertices})
    for _ in range(5):
        cut = HalfSpace([draw.randint(-3, 3) for _ in range(size)], mpq(draw.randint(-2, 2), 5))
        leaf = draw.choice([part for part in leaf.split(cut, {}) if part.cell.vertices])
        errors = {least(p) - g for p, g in bounds(leaf).items()}
        assert min(errors) >= 0 and (len(planes) > 1 or errors == {0})


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    file = tmp_path_factory.mktemp("chords") / "cover.json"
    result = rc.delta_max("llw(squared)", 5, "1/4", "1e-9")
    assert result.stopped is None
    result.certificate.save(file)
    return file.read_text()


def test_search_lists_a_small_share_of_the_vertices(text):
    document = json.loads(text)
    (cover,) = derived(document).every(Cover)
    every = {p for leaf in cover.leaves.values() for p in leaf.cell.vertices}
    assert 0 < len(step(document, "cover")["roots"][0]["vertices"]) < 0.6 * len(every)


def test_chords_alone_do_not_reach_the_floor(text):
    document = json.loads(text)
    del step(document, "cover")["roots"][0]["vertices"][20:]
    rejected(document, "does not reach")
