"""Minimises a risk over the scores, and proposes the slopes that prove the minimum."""
