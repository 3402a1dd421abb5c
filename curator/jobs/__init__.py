"""Background jobs. `registry.py` maps each step to its handler in a feature's `job_handlers`."""
