"""One module per export format, each listed in `export.EXPORT_FORMATS`."""
