"""Signs and inequalities in a few variables."""
