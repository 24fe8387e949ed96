"""Other targets: the regions of a decoder, oracles on them, and moves of the scores."""
