"""Pages of `curator.accounts`."""
