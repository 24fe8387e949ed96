"""Reductions of a whole class of losses to signs and inequalities in a few variables."""
