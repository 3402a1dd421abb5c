"""API operations of `curator.review`."""
