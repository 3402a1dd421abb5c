"""Operating a site: migrations, diagnostics, backup and restore."""
