"""Calibration by moving two scores. docs/rules/move.md has the proofs."""
