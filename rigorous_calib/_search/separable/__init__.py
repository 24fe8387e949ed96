"""Bounds for separable losses, at a cost that does not grow with the number of classes."""

from .bounds import add_separable_witness, admit_separable, enclose_separable, floor_separable

__all__ = ["admit_separable", "enclose_separable", "floor_separable", "add_separable_witness"]
