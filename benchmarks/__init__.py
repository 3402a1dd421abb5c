"""Speed and quality benchmarks. Run each from the repository root with `python -m`."""
