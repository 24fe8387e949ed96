"""Bounds for separable losses, at a cost that does not grow with the number of classes."""

from .bounds import admissible_separable, enclose_separable, floor_separable, witness_separable

__all__ = ["admissible_separable", "enclose_separable", "floor_separable", "witness_separable"]
