"""Lemmas that bound delta_max and delta_binary, from the steps of a certificate."""
