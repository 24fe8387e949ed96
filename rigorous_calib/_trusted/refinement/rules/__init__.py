"""One file for each rule. docs/rules/ has the proofs."""
