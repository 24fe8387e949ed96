"""One file for each kind of statement, which `conclude` derives from the facts and words."""
