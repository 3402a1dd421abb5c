"""Pages of `curator.labelling`."""
