"""One file per rule. docs/rules.md proves each."""
