"""Figures. These files alone load matplotlib, which is slow, so they are imported on first use."""
