"""Pages of `curator.projects`."""
