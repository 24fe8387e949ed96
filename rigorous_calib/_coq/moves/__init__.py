"""Lower bounds by moving the scores: docs/rules/targets.md."""
