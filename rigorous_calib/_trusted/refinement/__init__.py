"""Long proofs: a cover is refined step by step, and forgets the leaves that are done with."""
