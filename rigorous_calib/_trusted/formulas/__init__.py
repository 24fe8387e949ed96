"""Formulas as stated (trees), and as computed with (graphs of primitives)."""
