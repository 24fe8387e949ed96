"""The theorem that a statement becomes, as conjuncts with their proofs."""
