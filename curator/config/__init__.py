"""The data directory, environment variables and logging."""
