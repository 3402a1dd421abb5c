"""Importing inventories, corpora, vocabularies and vector files."""
