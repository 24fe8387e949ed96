"""All that each atom declares, and its floats, against its definition in node_values.py."""

import random
from contextlib import suppress
from importlib import import_module
from itertools import combinations_with_replacement, permutations, product
from pathlib import Path

import numpy as np
import pytest
from gmpy2 import mpq
from mpmath import mp
from node_values import Undefined, node_value
from proofs import conjugate, function, holds, real

from rigorous_calib import _trusted
from rigorous_calib._search.formulas.evaluation import floats_of
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.formulas.graph import ATOMS, make, variable
from rigorous_calib._trusted.formulas.ranges import Limits, Ranges
from rigorous_calib._trusted.formulas.unary import Unary
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF, is_finite
from rigorous_calib._trusted.intervals.interval import Interval

for file in Path(_trusted.__file__).parent.glob("*/atoms/[a-z]*.py"):
    import_module(f"{_trusted.__name__}.{file.parts[-3]}.atoms.{file.stem}")

# For the atoms that take any.
PARAMETERS = {
    "curve": [[function(x)] for x in ("max(0, 1 + T)^2 - T", "sigmoid(T) + T^2/20")],
    "entmax": [[mpq(3, 2)]],
    "norm": [[mpq(p)] for p in ("2", "3", "3/2")],
    "power": list(product(map(mpq, (2, 3, "3/2", "1/2", -1, -2, "-2/3")), (-1, 0, 1))),
}
PLACES = [mpq(x) for x in ("-7", "-2", "-2/3", "-1/9", "0", "1/50", "1/3", "1", "7/5", "5")]
NOISE = mp.mpf(10) ** -90


def nodes():
    # This leaves out variables, sums and the symbol delta_binary.
    for name in sorted(name for name, atom in ATOMS.items() if ".atoms." in atom.__module__):
        for parameters in PARAMETERS.get(name, [()]):
            atom = ATOMS[name](*parameters)
            for size in (1,) if floats_of(atom).is_unary else (2, 3):
                yield make(atom, map(variable, range(size)))


def label(node):
    return " ".join([node.atom.name, *map(str, node.atom.parameters), f"of {len(node.args)}"])


each_atom = pytest.mark.parametrize("node", list(nodes()), ids=label)


def value(node, x):
    """None where it has none."""
    with suppress(Undefined):
        return node_value(node, list(map(real, x)))


def points(node, count=40, places=PLACES):
    """Pairs of a point and its value."""
    every = list(product(places, repeat=len(node.args)))
    chosen = random.Random(0).sample(every, min(count, len(every)))
    return [(x, y) for x in chosen if (y := value(node, x)) is not None]


def sides():
    ends = [NEG_INF, *PLACES[::2], PLACES[7], INF]
    pairs = combinations_with_replacement(sorted(ends), 2)
    return [Interval(lo, hi) for lo, hi in pairs if lo < hi or is_finite(lo)]


def inside(node, box, draw):
    """Some corners and inner points of the box, with their values."""
    choices = [[t for t in PLACES if u.lo <= t <= u.hi] for u in box]
    found = {tuple(draw.choice(x) for x in choices) for _ in range(12)}
    found |= set(product(*({x[0], x[-1]} for x in choices)))
    return {x: y for x in sorted(found) if (y := value(node, x)) is not None}


def boxes(node):
    draw = random.Random(0)
    for first in sides():
        box = [first, *draw.choices(sides(), k=len(node.args) - 1)]
        if values := inside(node, box, draw):
            yield box, values


def moved(x, k, t):
    return (*x[:k], t, *x[k + 1 :])


def ordinary_points(node):
    """No entry is 0 and no two tie, so they lie on no kink."""
    places = [mpq(x) for x in ("-17/7", "-3/11", "2/13", "5/9", "29/17")]
    return [(x, y) for x, y in points(node, 15, places) if len(set(x)) == len(x)]


def derivative(node, x, *variables, **options):
    orders = tuple(map(variables.count, range(len(x))))
    with mp.workdps(30):
        return mp.diff(lambda *u: node_value(node, u), list(map(real, x)), orders, **options)


@each_atom
def test_range_holds_every_value(node):
    for box, values in boxes(node):
        found = Ranges(box)[node]
        assert all(holds(found, y) for y in values.values()), box


@each_atom
def test_range_at_a_point_is_tight(node):
    for x, y in points(node):
        found = Limits(x)[node]
        assert holds(found, y) and real(found.hi - found.lo) <= 1e-30 * (1 + abs(y))


@each_atom
def test_limit_along_a_ray_is_enclosed_or_refused(node):
    far = mpq(10**12)
    for (x, _), d in product(points(node, 4), product(map(mpq, (-1, 0, 1)), repeat=len(node.args))):
        y = value(node, [a + far * b for a, b in zip(x, d, strict=True)])
        with suppress(Rejected):
            if y is not None:
                found = Limits(x, d)[node]
                assert min(real(found.lo), 20) - 1e-5 <= y <= max(real(found.hi), -20) + 1e-5


@each_atom
def test_direction_and_curvature(node):
    draw = random.Random(0)
    for u in sides():
        values = inside(node, [u] * len(node.args), draw)
        direction, curvature = node.atom.direction(u), node.atom.curvature(u)
        pairs = list(permutations(values.items(), 2))
        for (a, first), (b, second) in draw.sample(pairs, min(len(pairs), 25)):
            if all(s <= t for s, t in zip(a, b, strict=True)):
                assert direction * (second - first) >= -NOISE, (u, a, b)
            middle = value(node, [(s + t) / 2 for s, t in zip(a, b, strict=True)])
            assert middle is None or curvature * (first + second - 2 * middle) >= -NOISE, (u, a, b)


@each_atom
def test_signs_and_strict_rise(node):
    atom = node.atom
    for x, y in points(node, 200):
        assert y > 0 or not (atom.is_positive or (atom.keeps_positive and min(x) > 0))
        for k in range(len(x)) if atom.rises_strictly else ():
            assert value(node, moved(x, k, x[k] + mpq(1, 10))) > y


@each_atom
def test_need_says_where_it_is_defined(node):
    if node.atom.name != "power":  # its needs come from the exponent, when a formula is written out
        for x in product(PLACES[3:6], repeat=len(node.args)):
            is_met = {None: True, "positive": x[0] > 0, "non-negative": x[0] >= 0}
            assert (value(node, x) is not None) == is_met[node.atom.need]
    if isinstance(node.atom, Unary):
        assert all(x >= node.atom.domain.lo for (x,), _ in points(node))


@each_atom
def test_order_of_the_arguments_is_of_no_account(node):
    for x, y in points(node, 10):
        assert all(holds(Limits(other)[node], y) for other in permutations(x))


@pytest.mark.parametrize("node", [x for x in nodes() if x.atom.is_smooth], ids=label)
def test_smooth_atom_has_no_kink_at_a_zero_or_a_tie(node):
    for x, _ in points(node, 8, [mpq(-1), mpq(0), mpq(1)]):
        for orders in ((0,), (0, 0)):
            left, right = (derivative(node, x, *orders, direction=way) for way in (-1, 1))
            assert abs(left - right) < 1e-20


@each_atom
def test_partials(node):
    try:
        partials = node.atom.partials(node)
    except Rejected:
        assert not node.atom.is_smooth
        return
    assert len(partials) == len(node.args)
    for (x, _), (k, partial) in product(ordinary_points(node), enumerate(partials)):
        assert abs(value(partial, x) - derivative(node, x, k)) < 1e-20


@each_atom
def test_conjugate_is_a_lower_bound(node):
    draw, slopes = random.Random(0), [mpq(n, 10) for n in (-15, -2, 0, 0, 2, 3, 5, 10, 20)]
    for (box, values), weight, _ in product(boxes(node), map(mpq, (-2, 0, 1)), range(3)):
        a = draw.choices(slopes, k=node.atom.slope_count(node))
        paid = conjugate(node, weight, a, Ranges(box))
        for x, y in values.items():
            tilt = sum(slope * t for slope, t in zip(a, x, strict=False))
            assert real(paid) <= real(weight) * y - real(mpq(tilt)) + NOISE, (box, weight, a, x)


@each_atom
def test_floats(node):
    floats, size = floats_of(node.atom), len(node.args)
    for x, y in ordinary_points(node):
        u = np.array([list(map(float, x))])
        u = u[:, 0] if floats.is_unary else u
        found, slopes, bends = floats.jet(u)
        values = [found[0], floats.values(u)[0], floats.scalar(*map(float, x))]
        assert values == pytest.approx([float(y)] * 3, rel=1e-10, abs=1e-12)
        for order, part in ((1, slopes), (2, bends)):
            true = [float(derivative(node, x, *ks)) for ks in product(range(size), repeat=order)]
            assert list(part.ravel()) == pytest.approx(true, rel=1e-8, abs=1e-10)
