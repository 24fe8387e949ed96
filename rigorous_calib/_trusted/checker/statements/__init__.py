"""One file per kind of statement: `conclude` derives it from the facts, and words it."""
