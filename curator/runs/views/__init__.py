"""Pages of `curator.runs`."""
