"""Pages of `curator.senses`."""
