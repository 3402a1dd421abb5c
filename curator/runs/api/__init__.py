"""API operations of `curator.runs`."""
