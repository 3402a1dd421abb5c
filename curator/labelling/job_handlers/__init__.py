"""Job handlers of `curator.labelling`."""
