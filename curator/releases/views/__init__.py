"""Pages of `curator.releases`."""
