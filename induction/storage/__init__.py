"""Array files, atomic writes, locks and temporary files."""
