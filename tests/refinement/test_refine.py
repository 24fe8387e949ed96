"""What a refinement knows of earlier steps, and what a cover may forget."""

import json
import random
from functools import reduce

import pytest
from gmpy2 import mpq
from proofs import derived, example, facts, problem, refused, rejected, step, upgraded
from steps import refine

from rigorous_calib._trusted.checker.checker import Checker
from rigorous_calib._trusted.cover.cells import Cover
from rigorous_calib._trusted.cover.clearance import Leaf
from rigorous_calib._trusted.errors import Rejected
from rigorous_calib._trusted.intervals.ends import INF, NEG_INF
from rigorous_calib._trusted.refinement.leaves import forgetting, with_leaves
from rigorous_calib._trusted.refinement.tables import joined

HINGE = "ww(hinge)"
GRAPH = step(example(), "graph")
COVER = step(example(), "cover")
(ROOT,) = COVER["roots"]
UNCUT = COVER | {"roots": [ROOT | {"cells": [{}]}]}  # it lists vertices that it has no use for
SHARED = {"shared": True}


def lower(*steps):
    return facts(HINGE, 3, GRAPH, *steps).lower(mpq(1))


def test_refinement_raises_the_floor_only_once_every_weak_leaf_is_replaced():
    cover = step(example(), "cover")
    cells = cover["roots"][0]["cells"]
    good, cells[2:] = cells[2:], [{}, {}, {}]
    assert facts(HINGE, 3, GRAPH, cover, refine([2, 0], good[::-2])).lower(mpq(1)) == 0
    whole = [cover, refine([2, 0], good[::-2]), refine([1], good[1:2])]
    assert facts(HINGE, 3, GRAPH, *whole).lower(mpq(1)) == mpq(1, 10)
    assert facts(HINGE, 3, GRAPH, *whole, refine([5], [{}])).lower(mpq(1)) == mpq(1, 10)


def test_damaged_refinement():
    cover = step(example(), "cover")
    refused("no cover", HINGE, 3, refine([0], [{}]))
    refused("not covered", HINGE, 3, GRAPH, cover, refine([0, 1], [{}]))
    for leaves in ([], [0, 0], [3]):
        refused("distinct leaves", HINGE, 3, GRAPH, cover, refine(leaves, [{}] * len(leaves)))
    refused("distinct leaves", HINGE, 3, GRAPH, cover, refine([0], [{}]), refine([0], [{}]))


def test_refinement_cannot_lend_the_vertices_of_one_prediction_to_another():
    document = upgraded("weights")
    leaves = derived(document).every(Cover)[0].leaves
    other = next(n for n in leaves if leaves[n].predicted != leaves[0].predicted)
    document["proof"].append(
        refine([0, other], [{}, {}]) | {"view": step(document, "cover")["view"]}
    )
    rejected(document, "different classes")


def test_earlier_vertices_inside_a_leaf_are_known_only_if_they_are_shared():
    assert lower(UNCUT, refine([0], ROOT["cells"])) < mpq(1, 10)
    assert lower(UNCUT, refine([0], ROOT["cells"]) | SHARED) == mpq(1, 10)
    assert lower(UNCUT, refine([0], ROOT["cells"], ROOT["vertices"])) == mpq(1, 10)


def test_vertices_are_shared_until_a_step_that_does_not_share():
    bare = COVER | {"roots": [{"cells": [{}], "vertices": []}]}
    listing, last = refine([0], [{}], ROOT["vertices"]), refine([2], ROOT["cells"]) | SHARED
    assert lower(bare, listing | SHARED, refine([1], [{}]) | SHARED, last) == mpq(1, 10)
    assert lower(bare, listing | SHARED, refine([1], [{}]), last) < mpq(1, 10)


def test_listed_bounds_serve_only_the_class_that_they_were_proved_for():
    """Roots 0 and 5 predict class 1, and the first one's vertices are corners of others too."""
    document = upgraded("weights")
    cover = step(document, "cover")
    for root in cover["roots"]:
        root["cells"] = [{}]
    for root in cover["roots"][1:]:
        root["vertices"] = []
    listing = [
        *cover["roots"][0]["vertices"],
        *step(upgraded("weights"), "cover")["roots"][5]["vertices"],
    ]
    cover["roots"][0]["vertices"] = listing
    proof = document["proof"][: document["proof"].index(cover) + 1]
    shared = [refine([n], [{}]) | {"view": cover["view"]} | SHARED for n in range(6)]
    for steps in (proof, proof + shared):
        (known,) = derived(document | {"proof": steps}).every(Cover)
        told = [max(leaf.wrong) > NEG_INF for leaf in known.leaves.values()]
        assert told == [True, False, False, False, False, True]


def test_second_cover_starts_afresh():
    bare = COVER | {"floor": [["0", "7"]], "roots": [{"cells": [{}], "vertices": []}]}
    checker = checker_after(COVER, bare, refine([0], [{}]) | SHARED)
    (cover,) = checker.facts.every(Cover)
    assert list(cover.leaves) == [1] and set(cover.leaves[1].wrong) == {NEG_INF}
    assert checker.facts.lower(mpq(1, 5)) == 0 < checker.facts.lower(mpq(1, 4))


@pytest.mark.parametrize("value", [False, 1, None])
def test_shared_is_true(value):
    refused("'shared' is true", HINGE, 3, GRAPH, COVER, refine([0], [{}]) | {"shared": value})


def checker_after(*steps):
    start = example()["proof"][:2]
    return reduce(Checker.after, map(json.dumps, [*start, *steps]), Checker(problem(HINGE)))


def test_forgotten_leaf_still_holds_the_floor_down_and_cannot_be_refined():
    weak = COVER | {"roots": [ROOT | {"cells": [*ROOT["cells"][:2], {}, {}, {}]}]}
    checker = forgetting(checker_after(weak), [1])
    checker = checker.after(json.dumps(refine([0, 2], ROOT["cells"][2::2])))
    assert checker.facts.lower(mpq(1)) == 0
    with pytest.raises(Rejected, match="distinct leaves"):
        checker.after(json.dumps(refine([1], ROOT["cells"][3:4])))


def test_weakest_of_the_forgotten_leaves_counts():
    weak = COVER | {"roots": [ROOT | {"cells": [*ROOT["cells"][:-1], {}]}]}
    (cover,) = forgetting(checker_after(weak), [0, 1, 2]).facts.every(Cover)
    assert cover.proved().knots[0][1] == 0


def test_checker_without_texts_concludes_but_writes_no_file():
    document = example()
    checker = checker_after(COVER).without_texts().after(json.dumps(step(document, "witness")))
    assert checker.conclude(document["statement"]).statement == document["statement"]
    with pytest.raises(Rejected, match="not kept"):
        checker.certify(json.dumps(document["statement"]))


@pytest.mark.parametrize("seed", range(5))
def test_leaves_act_as_a_dictionary_and_never_change(seed):
    draw = random.Random(seed)
    cover, expected, history = Cover((), {}, 0, INF, INF, {}), {}, []
    for _ in range(40):
        changes = {draw.randrange(70): Leaf(None, 0, 1, mpq(draw.randrange(999))) for _ in range(3)}
        changes |= dict.fromkeys(draw.sample(range(70), 5))
        cover = with_leaves(cover, changes)
        expected = {n: leaf for n, leaf in (expected | changes).items() if leaf}
        history.append((cover, expected))
    for cover, expected in history:
        assert dict(cover.leaves) == expected and len(cover.leaves) == len(expected)
        assert cover.least == min([INF, *(leaf.clearance for leaf in expected.values())])
        assert -1 not in cover.leaves and 70 not in cover.leaves


def test_table_keeps_the_best_bound_at_each_point_in_few_layers():
    draw, table, best = random.Random(0), joined([]), {}
    for _ in range(200):
        p, bound = (mpq(draw.randrange(12), 11), mpq(draw.randrange(12))), mpq(draw.random()) - 1
        table = joined([table, {p: bound, (mpq(-1), mpq(0)): NEG_INF}])
        best[p] = max(best.get(p, bound), bound)
    assert all(table.get(p, NEG_INF) == bound for p, bound in best.items())
    assert table.get((mpq(-1), mpq(0)), NEG_INF) is NEG_INF and len(table.layers) <= 8
