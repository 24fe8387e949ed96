"""Certified enclosures at a few values of K or of a parameter."""

from fractions import Fraction
from typing import NamedTuple

from .._trusted.formulas.tree import Formula
from .enclosure import Enclosure
from .rate import Rate


class Series(NamedTuple):
    """One loss. Nothing is known between the values."""

    name: str
    results: dict[Fraction, Enclosure | Rate]  # by value; one that ran out of time is missing
    formula: Formula | None = None  # for the legend, with the parameter left open
