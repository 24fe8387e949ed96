"""The nodes of a graph as Coq terms, and bounds on them by the slope rule."""
