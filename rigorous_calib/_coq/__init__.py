"""Writes a certificate as a proof that Coq checks. None of it is trusted: see docs/coq.md."""
