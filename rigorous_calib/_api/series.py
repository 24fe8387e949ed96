"""Certified enclosures at a few values of K or of a parameter."""

from dataclasses import dataclass, field
from fractions import Fraction

from .._trusted.formulas.tree import Formula
from .enclosure import Enclosure
from .rate import Rate


@dataclass(frozen=True)
class Series:
    """One loss. Nothing is known between the values."""

    name: str
    results: dict[Fraction, Enclosure | Rate]  # by value; one that ran out of time is missing
    _formula: Formula | None = field(repr=False)  # for the legend, with the parameter left open
