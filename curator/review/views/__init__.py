"""Pages of `curator.review`."""
