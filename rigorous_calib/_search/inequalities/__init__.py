"""Finds proofs of inequalities in a few variables."""
