"""Charts of `curator.reports`."""
