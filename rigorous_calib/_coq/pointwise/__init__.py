"""The risk at one distribution, and admissibility: docs/rules/boxes.md."""
