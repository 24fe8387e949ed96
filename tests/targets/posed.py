"""Problems with a target, and single steps on them."""

import json
import warnings
from functools import cache

import pytest
from proofs import extend

import rigorous_calib as rc
from rigorous_calib._api.posing import pose
from rigorous_calib._trusted.checker.facts import Admissible, Facts
from rigorous_calib._trusted.errors import Rejected

ABSOLUTE = "abs(a - y)"


def problem(loss, classes=3, **options):
    return pose(loss, classes, **options).problem


def granted(posed):
    """Admissibility is granted, so that it hides no other hypothesis."""
    return Facts(posed, (Admissible(posed.classes),))


def refused(reason, posed, *steps):
    with pytest.raises(Rejected, match=reason):
        extend(granted(posed), steps)


@cache
def _file(call, arguments, options):
    with warnings.catch_warnings(action="ignore"):
        return bytes(getattr(rc, call)(*arguments, **dict(options)).certificate)


def document(call, *arguments, **options):
    """A fresh copy of the certificate that a call writes."""
    return json.loads(_file(call, arguments, tuple(options.items())))
