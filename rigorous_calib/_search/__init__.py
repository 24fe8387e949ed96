"""Proposes proofs, by any means. Nothing here is trusted."""
