"""Cells of the simplex, which carry bounds at their vertices to every distribution."""
