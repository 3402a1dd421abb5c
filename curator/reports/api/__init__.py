"""API operations of `curator.reports`."""
