"""One module for each command. `curator.cli` lists them."""
