"""Formulas in floats."""
