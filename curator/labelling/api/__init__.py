"""API operations of `curator.labelling`."""
