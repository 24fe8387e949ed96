"""A checked certificate as a theorem and a proof for people. Nothing here is trusted."""
