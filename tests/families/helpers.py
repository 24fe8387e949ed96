"""Problems with parameters, and certificates about them."""

import json
from functools import cache

import rigorous_calib as rc
from rigorous_calib._api.posing import pose
from rigorous_calib._trusted.checker.facts import Admissible, Facts


def family(loss, classes=3, scores=None, **ranges):
    return pose(loss, classes, scores, parameters=ranges).problem


def granted(problem):
    """Admissibility is granted, so that it hides no other hypothesis."""
    return Facts(problem, (Admissible("all"),))


@cache
def _bytes(claim, loss, classes, ranges):
    return bytes(rc.prove(claim, loss, classes, parameters=ranges).certificate)


def document(claim, loss, classes, *ranges):
    return json.loads(_bytes(claim, loss, classes, ranges))
