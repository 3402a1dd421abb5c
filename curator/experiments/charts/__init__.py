"""Charts of `curator.experiments`."""
