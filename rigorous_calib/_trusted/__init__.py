"""Everything that a verdict rests on. Imports neither numpy nor the search."""
