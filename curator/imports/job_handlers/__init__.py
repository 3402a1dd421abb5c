"""Job handlers of `curator.imports`."""
