"""Upper bounds whose classes are in groups, at a cost that does not grow with K."""
