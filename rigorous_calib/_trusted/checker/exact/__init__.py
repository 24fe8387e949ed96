"""Hypotheses that the rules for claims without slack share. docs/rules/exact.md has the proofs."""
