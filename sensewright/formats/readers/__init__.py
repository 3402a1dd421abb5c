"""One module per input format, each listed in `catalogue.FORMATS`."""
