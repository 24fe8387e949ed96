"""Writes the parts of a certificate, and upgrades older ones. Nothing here is trusted."""
