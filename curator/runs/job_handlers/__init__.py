"""Job handlers of `curator.runs`."""
