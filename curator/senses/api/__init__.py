"""API operations of `curator.senses`."""
