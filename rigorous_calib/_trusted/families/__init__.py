"""Claims for every value of a parameter. docs/rules/families.md has the proofs."""
