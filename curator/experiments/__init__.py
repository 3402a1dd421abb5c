"""The line-up, sweep and homonym experiments."""
