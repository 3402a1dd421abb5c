"""Pages of `curator.reports`."""
