"""API operations of `curator.imports`."""
