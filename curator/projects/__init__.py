"""Projects, their members and their activity log."""
