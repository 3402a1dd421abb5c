"""API operations of `curator.projects`."""
