"""The atoms that only an identity brings in."""
