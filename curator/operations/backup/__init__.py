"""One archive of the database and the data directory, which restores on SQLite or PostgreSQL."""
