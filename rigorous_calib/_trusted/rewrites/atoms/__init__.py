"""The atoms that the rule `graph` does not take."""
