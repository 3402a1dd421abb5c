"""Thread pools and memory management."""
