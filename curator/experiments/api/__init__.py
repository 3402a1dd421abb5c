"""API operations of `curator.experiments`."""
