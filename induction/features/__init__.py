"""Numeric representations of words, terms and contexts, shared by the methods."""
