"""The atom that stands for a whole function of one variable."""
