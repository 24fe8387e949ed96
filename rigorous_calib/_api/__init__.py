"""The Python calls. Each hands a search's proposal to the checker before it returns."""
